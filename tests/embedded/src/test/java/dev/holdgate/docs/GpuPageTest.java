package dev.holdgate.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testkit.DocExamples;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("double")
class GpuPageTest {
    private static final String MODEL = """
            long address = dev.holdgate.testing.Framework.upload(new byte[8 * 384 * 4]);
            long stream = 0;
            """;

    private static final String POLICY = """
            version: 1
            destinations: {%s}
            rules: [{name: all, effect: allow, class: ACCELERATOR_EGRESS, to: %s}]
            """;

    @Test
    void theExampleReleasesAGpuOutputWithoutJCuda(@TempDir Path directory) throws Exception {
        DriverDouble.reset();
        assertThatExceptionOfType(ClassNotFoundException.class).isThrownBy(() -> Class.forName("jcuda.Pointer"));

        String printed = DocExamples.run(
                MODEL + DocExamples.blocks("docs/gpu.md", "java").getFirst(),
                DocExamples.blocks("docs/gpu.md", "yaml").getFirst(),
                directory);

        assertThat(printed).isEqualTo("true\n");
        assertThat(directory.resolve("out")).isNotEmptyDirectory();
    }

    @Test
    void aLargeOutputGoesIntoARegisteredBuffer(@TempDir Path directory) throws Exception {
        DriverDouble.reset();

        String printed = DocExamples.run(
                MODEL.replace("8 * 384", "512 * 512")
                        + inController(
                                "cuda(0)",
                                DocExamples.blocks("docs/gpu.md", "java").get(2)),
                POLICY.formatted("client: {type: caller}", "client"),
                directory);

        assertThat(printed).isEqualTo("true\n");
    }

    @Test
    void aDLPackTensorIsReleased(@TempDir Path directory) throws Exception {
        String exported = """
                Arena arena = Arena.global();
                long data = arena.allocate(12).address();
                long shape = arena.allocateFrom(ValueLayout.JAVA_LONG, 3).address();
                long pointer = arena.allocateFrom(ValueLayout.JAVA_LONG, 1, 0, 0, 0, data, 1, 0x1_2002_0000_0001L, shape, 0, 0).address();
                """;

        String printed = DocExamples.run(
                exported
                        + inController(
                                "cpu()",
                                DocExamples.blocks("docs/gpu.md", "java").get(1)),
                POLICY.formatted("partner: {type: directory, path: out}", "partner"),
                directory);

        assertThat(printed).isEqualTo("true\n");
    }

    static String inController(String backend, String statements) {
        return """
                try (Egress egress = Egress.builder().backend(Backends.%s)
                        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state"))).build()) {
                %s}
                """.formatted(backend, statements);
    }
}
