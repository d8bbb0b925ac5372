package dev.holdgate.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.DocExamples;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamsPageTest {
    private static final String PAGE = "docs/text.md";

    @Test
    void theWriterRedactsAnAddressThatIsSplitOverTokens(@TempDir Path directory) throws Exception {
        assertThat(DocExamples.run(PAGE, directory)).isEqualTo("Write to [REDACTED] today.\n");
    }

    @Test
    void theSubscriberIsToldOfTheCut(@TempDir Path directory) throws Exception {
        String relay = DocExamples.blocks(PAGE, "java").get(1);

        assertThat(DocExamples.run(relay, DocExamples.blocks(PAGE, "yaml").getFirst(), directory))
                .startsWith("It is cut short after 6 bytes: EF-012: The policy does not allow this.");
    }
}
