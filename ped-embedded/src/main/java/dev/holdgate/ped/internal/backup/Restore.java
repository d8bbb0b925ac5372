package dev.holdgate.ped.internal.backup;

import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.LogStart;
import dev.holdgate.ped.internal.log.RollbackException;
import dev.holdgate.ped.internal.log.Scan;
import dev.holdgate.ped.internal.log.SiblingCheckpoint;
import dev.holdgate.ped.internal.log.StateErrors;
import dev.holdgate.ped.internal.log.StorageSettings;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.RestoreMarks;
import dev.holdgate.platform.Platform;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks a backup into an empty directory and checks it. A failure leaves the directory empty, and a crash leaves a
 * mark that no owner gets past. It writes in place, since the directory may be a volume's root.
 */
public final class Restore {
    private static final Set<String> NO_STATE = Set.of(Disk.LOCK, Disk.OWNER, "lost+found");

    private final LogFiles files;
    private final Disk disk;
    private final @Nullable Path named;
    private final boolean acceptRollback;

    /**
     * What was restored.
     *
     * @param checkpoints those outside the directory that the log was compared with
     * @param settings as the backup had them: archiving and retention are now off
     * @param missing why the log's first segments are not at hand; null if they are
     * @param damage what is wrong in a segment that an owner does not need; null if the whole log verifies
     */
    public record Result(
            Manifest manifest,
            boolean inFleet,
            List<KeptCheckpoint> checkpoints,
            StorageSettings settings,
            @Nullable String missing,
            @Nullable String damage) {}

    private Restore(LogFiles files, @Nullable Path named, boolean acceptRollback) {
        this.files = files;
        this.disk = files.disk();
        this.named = named;
        this.acceptRollback = acceptRollback;
    }

    /**
     * Restores.
     *
     * @param named the checkpoint that the state's owner keeps outside it, if it names one
     * @param acceptRollback whether to go on if that checkpoint, or the one beside the directory, is past the backup
     * @throws DirectoryNotEmptyException if the directory has a state, or anything else
     * @throws RollbackException if there is a rollback that is not accepted
     */
    public static Result run(Path backup, LogFiles into, @Nullable Path named, boolean acceptRollback)
            throws IOException {
        try (BackupFile file = BackupFile.open(backup)) {
            return new Restore(into, named, acceptRollback).from(file);
        }
    }

    private Result from(BackupFile backup) throws IOException {
        requireEmpty();
        disk.createDirectory(files.state());
        disk.syncDirectory(files.state().resolveSibling(""));
        Path unfinished = files.state().resolve(RestoreMarks.UNFINISHED);
        Path finished = files.state().resolve(RestoreMarks.FINISHED);
        try (Closeable _ = disk.own(files.state())) {
            requireEmpty();
            SequencedSet<Path> made = new LinkedHashSet<>(List.of(unfinished, finished));
            try {
                disk.open(unfinished).close();
                disk.syncDirectory(files.state());
                backup.extract(disk, files.state(), made);
                Result result = check(backup.manifest());
                RestoreMarks.finish(files, record(result));
                return result;
            } catch (IOException | RuntimeException e) {
                try (Closeable _ = () -> undo(made)) {
                    throw e;
                }
            }
        }
    }

    private static Entry.Restored record(Result result) {
        Long lost = result.checkpoints().stream()
                .map(KeptCheckpoint::lostRecords)
                .filter(Objects::nonNull)
                .max(Long::compare)
                .orElse(null);
        return new Entry.Restored(
                Platform.system().clock().wallMillis(),
                result.manifest().taken().toEpochMilli(),
                lost);
    }

    private void requireEmpty() throws IOException {
        if (disk.exists(files.state()) && !NO_STATE.containsAll(disk.list(files.state()))) {
            throw new DirectoryNotEmptyException(files.state().toString());
        }
    }

    private void undo(SequencedSet<Path> made) throws IOException {
        disk.delete(Disk.draftOf(files.state().resolve(StorageSettings.FILE)));
        for (Path path : made.reversed()) {
            disk.delete(path);
        }
    }

    private Result check(Manifest manifest) throws IOException {
        List<Verifier> keys = KeyDirectory.publicKeys(files.state().resolve(KeyDirectory.NAME));
        Head head = Head.read(files, keys);
        // The state that was backed up may still be using the archive, and its later segments are not this log's.
        StorageSettings settings = StorageSettings.read(files);
        StorageSettings inherited = settings.inherited(files.segmentsHere().getFirst());
        if (!inherited.equals(settings)) {
            inherited.write(files);
        }
        long end = Scan.recent(files, keys, head, null, (_, _) -> {}).end().index();
        if (end != manifest.records() || !head.checkpoint().origin().equals(manifest.log())) {
            throw new BadBackupException("its log is not the one that its manifest describes");
        }
        boolean inFleet = disk.exists(files.state().resolve(DirectoryState.FLEET_MARKER));
        LogStart start = new LogStart(files, keys, head.segment());
        String missing = missing(start);
        String damage = damage(keys, head, start.firstHere());
        return new Result(
                manifest, inFleet, inFleet ? List.of() : settleRollback(keys, head, end), settings, missing, damage);
    }

    private static @Nullable String missing(LogStart start) {
        try {
            start.requireWhole();
            return null;
        } catch (IOException e) {
            return StateErrors.detail(e);
        }
    }

    private @Nullable String damage(List<Verifier> keys, Head head, long first) throws IOException {
        try {
            var _ = Scan.from(files, keys, head, first, (_, _) -> {});
            return null;
        } catch (DamageException e) {
            return e.getMessage();
        }
    }

    private List<KeptCheckpoint> settleRollback(List<Verifier> keys, Head head, long end) throws IOException {
        SiblingCheckpoint sibling = new SiblingCheckpoint(files, files.sink(head), named);
        List<KeptCheckpoint> found = new ArrayList<>();
        if (sibling.load() != null) {
            found.add(KeptCheckpoint.compare(sibling.file(), files, keys, head, end));
        }
        if (named != null) {
            found.add(KeptCheckpoint.compare(named, files, keys, head, end));
        }
        for (KeptCheckpoint kept : found) {
            if (kept.loss() != null && !acceptRollback) {
                throw new RollbackException(
                        "this restore would roll the state back: " + kept.file() + " has " + kept.loss());
            }
        }
        for (KeptCheckpoint kept : found) {
            if (kept.loss() != null) {
                kept.keepCopy(files);
                // It goes on guarding against a restore to a time before this backup.
                disk.replace(
                        kept.file(),
                        kept.file().equals(named) ? head.checkpoint().toBytes() : sibling.bytesOf(head.checkpoint()));
            }
        }
        return found;
    }
}
