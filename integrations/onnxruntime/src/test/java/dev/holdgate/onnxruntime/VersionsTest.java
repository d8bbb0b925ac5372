package dev.holdgate.onnxruntime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import ai.onnxruntime.OrtEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VersionsTest {
    @Test
    void theTestsRunOnTheNewestSupportedVersionOrOnTheOneThatTheBuildNames() {
        assertThat(OrtEnvironment.getEnvironment().getVersion())
                .startsWith(System.getProperty("holdgate.onnxruntime", "1.29."));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.15.1", "1.30.0", "1.160.0", "2.20.0", "1.20", ""})
    void anUntestedVersionIsRefusedByName(String version) {
        assertThatIllegalStateException()
                .isThrownBy(() -> JavaHandles.requireSupported(version))
                .withMessage("Holdgate supports ONNX Runtime 1.16 to 1.29, not " + version);
    }
}
