package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.cli.tensorfile.TestFiles;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DroppedMetadataTest {
    @Test
    void theCommandSaysSoAndQuotesNoneOfIt(@TempDir Path directory) throws IOException {
        Site site = Site.in(directory);
        String header = "{\"__metadata__\":{\"by\":\"Annabel\"}," + TestFiles.entry("a", "U8", "1", 0, 1) + "}";

        Run run = site.release(site.input(TestFiles.safetensors(header, new byte[1])), "--json");

        run.assertExited(0);
        assertThat(run.err()).contains("dropped __metadata__").doesNotContain("Annabel");
        assertThat(Path.of(run.json().getFirst().get("path").asText()))
                .content(ISO_8859_1)
                .doesNotContain("Annabel");
    }
}
