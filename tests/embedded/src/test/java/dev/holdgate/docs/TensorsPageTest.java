package dev.holdgate.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.DocExamples;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TensorsPageTest {
    private static final String PAGE = "docs/tensors.md";
    private static final String FIRST = "Hold and release";

    @TempDir
    private Path directory;

    @Test
    void theFirstExampleReleasesAFile() throws Exception {
        String printed = DocExamples.run(PAGE, directory).strip();

        assertThat(directory.resolve(printed)).isRegularFile().hasExtension("safetensors");
    }

    @Test
    void theReductionPrintsWhatThePageSays() throws Exception {
        assertThat(run(block("Reduction", "java"), "Reduction")).isEqualTo(block("Reduction", "text"));
    }

    @Test
    void theBatchPrintsWhatThePageSays() throws Exception {
        assertThat(run(block("Batches", "java"), FIRST)).isEqualTo(block("Batches", "text"));
    }

    @Test
    void theExamplesOfSlotsParkingAndViewsRun() throws Exception {
        String given = "long address = 0, stream = 0, batch = 2, positions = 3, vocabulary = 5;";
        String view = given + block("Views", "java") + "IO.println(view);";

        String printed = run(block("Landing slots", "java") + block("Parking", "java") + view, FIRST);

        assertThat(printed).isEqualTo("true\ntrue\nF32[2, 5]\n");
    }

    private String run(String statements, String policySection) throws Exception {
        return DocExamples.run(GpuPageTest.inController("cpu()", statements), block(policySection, "yaml"), directory);
    }

    private static String block(String section, String language) throws IOException {
        return DocExamples.blocks(PAGE + "#" + section, language).getFirst();
    }
}
