package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.cli.tensorfile.TestFiles;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.platform.Platform;
import dev.holdgate.testkit.DocExamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on a log of four acts, all in its one closed segment. */
class LogCommandTest {
    private Site site;
    private Path archive;

    @BeforeEach
    void closeASegment(@TempDir Path root) throws IOException {
        site = Site.in(root);
        archive = Files.createDirectory(site.root().resolve("old segments"));
        site.release(site.input(TestFiles.safetensors(64, "a", "b", "c", "d"))).assertExited(0);
        StateOptions small = StateOptions.defaults().withSegmentBytes(StateOptions.MIN_SEGMENT_BYTES);
        DirectoryState.open(site.state(), Platform.system(), Disk.system(), small)
                .close();
    }

    private Run log(String command, Object... more) {
        return Run.holdgate(Stream.concat(Stream.of("log", command, "--state", site.state()), Stream.of(more))
                .toArray());
    }

    @Test
    void auditsFindTheArchiveByTheSettingAndMissNoDeletion() throws IOException {
        assertThat(log("settings").out()).contains("archive: none", "nothing is deleted");
        log("settings", "--archive", archive, "--retention", "400d").assertExited(0);
        log("compact").assertExited(0);
        log("settings", "--no-archive").assertExited(0);

        Path moved = Evidence.tree(archive).getLast();
        assertThat(moved).hasFileName("000000000001.seg");
        assertThat(log("settings").out()).contains("earlier archive: " + moved.getParent(), "retention: 400 days");
        assertThat(Evidence.audit(site, "verify").out()).contains("4 released");
        Files.delete(moved);
        Evidence.audit(site, "verify").assertFailed(3, "retention did not delete them");
    }

    @Test
    void badSettingsChangeNothing() {
        log("settings", "--retention", "6m").assertFailed(2, "whole number of days");
        log("settings", "--retention", "0d", "--archive", archive).assertFailed(2, "from 1 to 36500 days");
        log("settings", "--retention", "9d", "--no-retention").assertFailed(2, "cannot both");
        log("settings", "--archive", site.root().resolve("typo")).assertFailed(2, "no such directory");
        log("settings", "--archive", site.state().resolve("log")).assertFailed(2, "inside the state directory");

        assertThat(log("settings").out()).contains("archive: none", "nothing is deleted");
        assertThat(archive).isEmptyDirectory();
    }

    @Test
    void theManualsCommandsRunAsPrinted() throws IOException {

        for (String block : DocExamples.blocks("docs/backup.md", "sh")) {
            for (String line : block.lines().toList()) {
                if (line.startsWith("mkdir -p ")) {
                    Files.createDirectory(site.root().resolve(line.substring("mkdir -p ".length())));
                    continue;
                }
                List<Object> words = new ArrayList<>();
                for (String word : line.replaceFirst("^holdgate ", "").split(" ", -1)) {
                    words.add(word.matches("state|archive|.*/.*") ? site.root().resolve(word) : word);
                }
                Run.holdgate(words.toArray()).assertExited(0);
            }
        }

        assertThat(log("settings").out()).contains("retention: 400 days");
        assertThat(Run.holdgate("audit", "verify", "--state", site.root().resolve("restored/state"))
                        .out())
                .contains("4 released");
    }
}
