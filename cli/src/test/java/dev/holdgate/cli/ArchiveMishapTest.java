package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Refusal;
import dev.holdgate.ped.internal.state.StateOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A log whose first segments are in an archive, which is then moved, lost or shared with a restored copy. */
class ArchiveMishapTest {
    private static final StateOptions SMALL = StateOptions.defaults().withSegmentBytes(StateOptions.MIN_SEGMENT_BYTES);

    private Site site;
    private Path archive;
    private Path backup;
    private Path copy;

    @BeforeEach
    void archiveAndBackUp(@TempDir Path root) throws Exception {
        site = Site.in(root);
        archive = Files.createDirectory(site.root().resolve("cold"));
        backup = site.root().resolve("backup");
        copy = site.root().resolve("rehearsal/state");
        closeASegment();
        settings(site.state(), "--archive", archive).assertExited(0);
        compact(site.state(), 0);
        Run.holdgate("backup", "--state", site.state(), backup).assertExited(0);
    }

    private void closeASegment() throws Refusal {
        try (History log = new History(site.state())) {
            for (int act = 0; act < 8; act++) {
                log.release(Evidence.ALLOWED, 1);
            }
        }
        new History(site.state(), SMALL).close();
    }

    private static void compact(Path state, int afterDays) {
        try (History log = new History(state)) {
            log.at(Duration.ofDays(afterDays));
            assertThat(log.state.compact()).isEmpty();
        }
    }

    private static Run settings(Path state, Object... more) {
        return Run.holdgate(Stream.concat(Stream.of("log", "settings", "--state", state), Stream.of(more))
                .toArray());
    }

    private Path moveArchive() throws IOException {
        return Files.move(archive, site.root().resolve("elsewhere"));
    }

    @Test
    void retentionOnARestoredCopyChangesNothingInTheOriginalsArchive() throws IOException {
        List<Path> before = Evidence.tree(archive);
        Run.holdgate("restore", backup, "--state", copy).assertExited(0);
        settings(copy, "--retention", "1d").assertExited(0);

        compact(copy, 3);

        assertThat(copy.resolve("log/deleted")).exists();
        assertThat(Evidence.tree(archive)).isEqualTo(before);
        assertThat(Evidence.audit(site, "verify").out()).contains("8 released");
    }

    @Test
    void anOlderBackupKnowsWhatTheOriginalsRetentionHasDeletedSince() throws Exception {
        closeASegment();
        compact(site.state(), 0);
        settings(site.state(), "--retention", "1d").assertExited(0);
        compact(site.state(), 3);
        assertThat(Evidence.audit(site, "verify").out()).contains("segments 1 to 2");

        assertThat(Run.holdgate("restore", backup, "--state", copy).out()).doesNotContain("warning");

        assertThat(Run.holdgate("audit", "verify", "--state", copy).out()).contains("intact", "segments 1 to 1");
    }

    @Test
    void anArchiveThatWasMovedIsFoundByAnAuditAndByTheSettings() throws IOException {
        Path moved = moveArchive();
        List<Path> before = Evidence.tree(moved);
        assertThat(Evidence.audit(site, "verify", "--archive", moved).out()).contains("8 released");

        assertThat(settings(site.state(), "--archive", moved).out()).doesNotContain(archive.toString());

        assertThat(Evidence.tree(moved)).isEqualTo(before);
        assertThat(Evidence.audit(site, "verify").out()).contains("8 released");
    }

    @Test
    void aLostArchiveStopsOnlyWhatNeedsItAndCanBeGivenUp() throws Exception {
        Path cursor = site.root().resolve("cursor");
        try (History log = new History(site.state())) {
            log.doubt(Evidence.ALLOWED, 1, "lost");
        }
        String act = Evidence.audit(site, "list", "--json")
                .json()
                .getLast()
                .get("act")
                .asText();
        moveArchive();

        Evidence.audit(site, "verify").assertFailed(2, "is not there");
        Evidence.audit(site, "list", "--cursor-file", cursor).assertFailed(2, "is not there");
        assertThat(cursor).doesNotExist();
        assertThat(Run.holdgate("restore", backup, "--state", copy).out()).contains("warning", "is not there");
        Run later = Evidence.audit(site, "list", "--since", "2999-01-01");
        later.assertExited(0);
        assertThat(later.err()).contains("are missing");
        Run.holdgate("resolve", "--state", site.state(), act, "--effected", "--by", "ann")
                .assertExited(0);

        settings(site.state(), "--accept-missing").assertExited(0);
        assertThat(Evidence.audit(site, "verify").out()).contains("intact", "are missing");
        Evidence.audit(site, "list", "--cursor-file", cursor).assertExited(0);
    }
}
