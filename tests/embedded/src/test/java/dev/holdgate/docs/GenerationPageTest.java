package dev.holdgate.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.DocExamples;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GenerationPageTest {
    @Test
    void theExampleRedactsAnAddressThatIsSplitOverTokens(@TempDir Path directory) throws Exception {
        assertThat(DocExamples.run("docs/generation.md", directory)).isEqualTo("Write to [REDACTED] today.");
    }
}
