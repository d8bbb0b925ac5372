package dev.holdgate.ped.internal.policy.watch;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.ped.internal.policy.watch.WatchedFile.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchedFileTest {
    private Path directory;
    private Path file;
    private DirectoryEvents events;
    private WatchedFile watched;

    @BeforeEach
    void watch(@TempDir Path temporary) throws IOException {
        directory = temporary.toRealPath();
        file = Files.writeString(directory.resolve("policy.yaml"), "old");
        events = new DirectoryEvents(file.getFileSystem());
        events.watch(Set.of(directory));
        watched = new WatchedFile(file);
    }

    @AfterEach
    void stop() {
        events.close();
    }

    /** Events come in order, so all have come once that of a further file has. */
    private List<DirectoryEvents.Event> allEvents() throws IOException {
        DirectoryEvents.Event last =
                new DirectoryEvents.Event(Files.createTempFile(directory, "last", ""), ENTRY_CREATE);
        List<DirectoryEvents.Event> all = new ArrayList<>();
        while (!all.contains(last)) {
            LockSupport.parkNanos(100_000);
            all.addAll(events.drain());
        }
        return all;
    }

    private State settle() throws IOException {
        watched.look(allEvents());
        watched.look(List.of());
        return watched.state();
    }

    private Path draft(String text) throws IOException {
        return Files.writeString(directory.resolve("draft"), text);
    }

    @Test
    void aRenameCountsOnceItHasSettled() throws IOException {
        Files.move(draft("new"), file, ATOMIC_MOVE);

        watched.look(allEvents());

        assertThat(watched.state()).isEqualTo(State.CHANGING);
        assertThat(settle()).isEqualTo(State.REPLACED);
    }

    @Test
    void aRenameCountsAfterTheOldFileWasMovedAside() throws IOException {
        Files.move(file, directory.resolve("policy.old"));
        assertThat(settle()).isEqualTo(State.MISSING);

        Files.move(draft("new"), file);

        assertThat(settle()).isEqualTo(State.REPLACED);
    }

    @Test
    void aFileThatIsWrittenInANewDirectoryAtTheSamePathWaits(@TempDir Path elsewhere) throws IOException {
        Files.move(directory, elsewhere.resolve("old"));
        Files.createDirectory(directory);
        Files.writeString(file, "half of it");
        events.watch(Set.of(directory));
        assertThat(settle()).isEqualTo(State.EDITED);

        Files.move(draft("whole"), file, ATOMIC_MOVE);

        assertThat(settle()).isEqualTo(State.REPLACED);
    }

    @Test
    void aPolicyIsTakenUpThoughAFileThatItNoLongerNamesHasGone() throws IOException {
        Path named = Files.writeString(directory.resolve("g.toml"), "[[rules]]\nid = 'k'\nregex = 'k-1'\n");
        Files.writeString(
                file,
                "version: 1\nrules: [{name: a, effect: allow, class: TOOL_INVOKE, content: {name: g, gitleaks: g.toml, action: deny}}]");
        try (PolicyFile policy = new PolicyFile(file)) {
            policy.read();
            Files.delete(named);
            Files.move(
                    Files.setLastModifiedTime(
                            draft("version: 1\nrules: [{name: b, effect: deny}]"), FileTime.fromMillis(1000)),
                    file,
                    ATOMIC_MOVE);
            policy.look();
            policy.look();

            assertThat(policy.isWhole() && policy.isReplaced()).isTrue();
            assertThat(policy.readIfUnchanged()).isNotNull();
        }
    }

    @Test
    void aRenameCountsIfTheModeIsSetAfterIt() throws IOException {
        Files.move(Files.setLastModifiedTime(draft("new"), FileTime.fromMillis(1000)), file, ATOMIC_MOVE);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));

        assertThat(settle()).isEqualTo(State.REPLACED);
    }

    @Test
    void aRenameCountsIfTheNewFileHasTheOldInode() throws IOException {
        Path sameInode = Files.createLink(directory.resolve("link"), file);
        Files.move(draft("between"), file, ATOMIC_MOVE);
        Files.move(Files.writeString(sameInode, "new"), file, ATOMIC_MOVE);

        assertThat(settle()).isEqualTo(State.REPLACED);
    }

    @Test
    void anEditInPlaceWaitsUntilItIsUndoneOrReplaced() throws IOException {
        Files.writeString(file, "half of it");
        assertThat(settle()).isEqualTo(State.EDITED);
        Files.writeString(file, "old");
        assertThat(settle()).isEqualTo(State.UNCHANGED);
        Files.writeString(file, "half of it");
        assertThat(settle()).isEqualTo(State.EDITED);

        Files.move(draft("new"), file, ATOMIC_MOVE);

        assertThat(settle()).isEqualTo(State.REPLACED);
    }

    @Test
    void aFileThatIsDeletedAndWrittenAgainWaits() throws IOException {
        Files.delete(file);
        Files.writeString(file, "half");

        assertThat(settle()).isEqualTo(State.EDITED);
    }

    @Test
    void aFileThatAnEditorMovesAsideAndWritesAgainWaits() throws IOException {
        Files.move(file, directory.resolve("policy.yaml~"));
        Files.writeString(file, "half");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));

        assertThat(settle()).isEqualTo(State.EDITED);
    }

    @Test
    void aFileThatIsWrittenToAfterItsRenameWaits() throws IOException {
        Files.move(draft("half"), file, ATOMIC_MOVE);
        Files.writeString(file, " and more", APPEND);

        assertThat(settle()).isEqualTo(State.EDITED);
    }

    @Test
    void aLinkThatIsRemovedAndMadeAgainCounts() throws IOException {
        Files.delete(file);
        Files.createSymbolicLink(file, draft("new"));

        assertThat(settle()).isEqualTo(State.REPLACED);
    }

    @Test
    void aSwappedLinkCountsThoughItsOldTargetIsDeleted() throws IOException {
        Path link = Files.createSymbolicLink(directory.resolve("link"), file);
        watched = new WatchedFile(link);
        var _ = allEvents();

        Files.move(Files.createSymbolicLink(directory.resolve("next"), draft("new")), link, ATOMIC_MOVE);
        Files.delete(file);

        assertThat(settle()).isEqualTo(State.REPLACED);
    }

    @Test
    void withoutEventsARenameCountsButAFileThatWasSeenToBeMissingWaits() throws IOException {
        Files.move(Files.setLastModifiedTime(draft("new"), FileTime.fromMillis(1000)), file, ATOMIC_MOVE);
        watched.look(List.of());
        watched.look(List.of());
        assertThat(watched.state()).isEqualTo(State.REPLACED);

        Files.delete(file);
        watched.look(List.of());
        Files.writeString(file, "half");
        watched.look(List.of());
        watched.look(List.of());

        assertThat(watched.state()).isEqualTo(State.EDITED);
    }
}
