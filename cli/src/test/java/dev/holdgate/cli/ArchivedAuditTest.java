package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.cli.tensorfile.TestFiles;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.platform.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on a log of twelve acts in four segments, of which the first two have been moved to an archive. */
class ArchivedAuditTest {
    private Site site;
    private Path archive;
    private Path early;

    @BeforeEach
    void archiveTwoSegments(@TempDir Path root) throws IOException {
        site = Site.in(root);
        Path input = site.input(TestFiles.safetensors(64, "a", "b", "c", "d"));
        StateOptions small = StateOptions.defaults().withSegmentBytes(StateOptions.MIN_SEGMENT_BYTES);
        for (int round = 0; round < 3; round++) {
            site.release(input).assertExited(0);
            if (round == 0) {
                early = Files.write(
                        root.resolve("early"),
                        Evidence.audit(site, "checkpoint").outBytes());
            }
            DirectoryState.open(site.state(), Platform.system(), Disk.system(), small)
                    .close();
        }
        archive = Files.createDirectory(root.resolve("old segments"));
        LogFiles log = new LogFiles(Disk.system(), site.state());
        for (int number = 1; number <= 2; number++) {
            Files.move(log.segment(number), archive.resolve(log.segment(number).getFileName()));
        }
    }

    @Test
    void anAuditReadsTheArchiveOrSaysWhatItHasMissed() throws IOException {
        Evidence.released(site);

        JsonNode part = verified("--json");
        JsonNode whole = verified("--json", "--archive", archive, "--checkpoint", early);

        assertThat(part.get("released").asInt()).isEqualTo(5);
        assertThat(part.get("archived_records").asInt()).isPositive();
        assertThat(whole.get("released").asInt()).isEqualTo(13);
        assertThat(whole.get("archived_records").asInt()).isZero();
        assertThat(Evidence.audit(site, "verify").out()).contains("are missing, and nothing in the log explains it");
        Evidence.audit(site, "list", "--cursor-file", site.root().resolve("cursor"))
                .assertFailed(3, "are missing");
        assertThat(Evidence.audit(site, "list").err()).contains("--archive");
        assertThat(Evidence.audit(site, "list", "--archive", archive).out()).hasLineCount(13);
        Evidence.audit(site, "verify", "--checkpoint", early).assertFailed(3, "EF-032", "cannot be ruled out");
    }

    @Test
    void aReceiptThatIsNotFoundSaysThatRecordsAreMissing() {
        Run listed = Evidence.audit(site, "list", "--json", "--archive", archive);
        String first = listed.json().getFirst().get("act").asText();
        Path receipt = site.root().resolve("receipt");

        Evidence.audit(site, "receipt", first, "--out", receipt).assertFailed(3, "no signed release", "--archive");
        Evidence.audit(site, "receipt", first, "--out", receipt, "--archive", archive)
                .assertExited(0);
    }

    @Test
    void damageOrAGapInTheArchiveFails() throws IOException {
        Path second = archive.resolve("000000000002.seg");
        byte[] bytes = Files.readAllBytes(second);
        bytes[bytes.length / 2] ^= 1;
        Files.write(second, bytes);
        Evidence.audit(site, "verify", "--archive", archive).assertFailed(3, second.toString(), "record");

        Files.delete(second);
        Evidence.audit(site, "verify", "--archive", archive).assertFailed(3, "000000000002.seg");
        Evidence.audit(site, "verify", "--archive", second).assertFailed(2, "no such directory");
    }

    private JsonNode verified(Object... options) {
        Run run = Evidence.audit(site, "verify", options);
        run.assertExited(0);
        return run.json().getFirst();
    }
}
