package dev.holdgate.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.DocExamples;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuidesTest {
    @TempDir
    private Path directory;

    @Test
    void theReviewIsApproved() throws Exception {
        assertThat(DocExamples.run("docs/review.md", directory)).isEqualTo("[large-exports] 4096\ntrue\n");
    }

    @Test
    void onlyTheTrustedSourceIsReleased() throws Exception {
        String section = "docs/policy.md#Provenance and delegation";

        assertThat(DocExamples.run(section, directory)).isEqualTo("released\nEF-053\n");
    }

    @Test
    void onlyTheSmallRefundIsMade() throws Exception {
        assertThat(DocExamples.run("docs/calls.md", directory))
                .startsWith("refunded {\"amount\":50}\nEF-012 (small-refunds)");
    }

    @Test
    void theListenerHears() throws Exception {
        String example = DocExamples.blocks("docs/monitoring.md", "java").getFirst();

        assertThat(DocExamples.run(example, "version: 1", directory)).isEqualTo("nowhere: 0\n");
    }
}
