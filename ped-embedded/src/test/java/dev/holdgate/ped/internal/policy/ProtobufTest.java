package dev.holdgate.ped.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.RuntimeVersion;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProtobufTest {
    @Test
    void theBomSetsTheVersionThatCelBrings() throws Exception {
        String version = RuntimeVersion.MAJOR + "." + RuntimeVersion.MINOR + "." + RuntimeVersion.PATCH;

        assertThat(Files.readString(Path.of(System.getProperty("holdgate.root"), "bom/pom.xml")))
                .containsIgnoringWhitespaces(
                        "<artifactId>protobuf-java</artifactId><version>" + version + "</version>");
    }

    @Test
    void aConditionThatCannotBeLinkedIsAProblemThatNamesTheBom(@TempDir Path directory) throws Exception {
        Path policy = Files.writeString(
                directory.resolve("policy.yaml"), "version: 1\nrules: [{name: r, effect: deny, when: act.bytes > 1}]");
        List<URL> others = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.contains("protobuf-java")) {
                others.add(Path.of(entry).toUri().toURL());
            }
        }

        try (URLClassLoader loader =
                new URLClassLoader(others.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThatThrownBy(() -> loader.loadClass(Policy.class.getName())
                            .getMethod("load", Path.class)
                            .invoke(null, policy))
                    .cause()
                    .hasMessageContainingAll("policy.yaml:2:", "protobuf-java", "holdgate-bom");
        }
    }
}
