package dev.holdgate.docs;


class GenerationPageTest {
    @Test
    void theExampleRedactsAnAddressThatIsSplitOverTokens(@TempDir Path directory) throws Exception {
        assertThat(DocExamples.run("docs/generation.md", directory)).isEqualTo("Write to [REDACTED] today.");
    }
}
