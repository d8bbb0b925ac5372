package dev.holdgate.ped.internal.state;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.Scan;
import dev.holdgate.ped.internal.log.SiblingCheckpoint;
import dev.holdgate.ped.internal.log.StateErrors;
import dev.holdgate.ped.internal.rename.RuleRecord;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * What the next owner of a directory would find.
 *
 * @param log the log's name, as its checkpoints give it
 * @param closed whether the last owner closed the log; if not, it is running or has crashed
 * @param restored whether it comes from a backup, and has had no owner since
 * @param origins who made the revocations, where that is known
 * @param checkpoint where the checkpoint beside the directory belongs
 */
public record StateSummary(
        String log,
        long records,
        boolean closed,
        boolean restored,
        Epochs epochs,
        List<Revocation> revocations,
        List<RevocationChange> origins,
        RollbackCheck rollbackCheck,
        Path checkpoint) {
    /** Whether a restore of the directory would show. */
    public enum RollbackCheck {
        /** The log continues the checkpoint beside the directory. */
        ON,
        /** There is none that could show it. An owner writes one if it can. */
        MISSING,
        UNWRITABLE,
        /** The fleet's database has the checkpoints. */
        FLEET
    }

    /**
     * Reads and checks as much of the log as a start-up does. It changes nothing, and an owner may be running.
     *
     * @throws dev.holdgate.ped.StateException if the directory is damaged, rolled back or unreadable
     */
    public static StateSummary read(Path directory) {
        try {
            return read(new LogFiles(Disk.system(), directory.toAbsolutePath()));
        } catch (IOException e) {
            throw StateErrors.explain(directory, e);
        }
    }

    private static StateSummary read(LogFiles files) throws IOException {
        RestoreMarks.requireNoneUnfinished(files);
        // An owner writes the keys, then the head, then the checkpoint beside it, so they are read the other way round.
        SiblingCheckpoint sibling =
                new SiblingCheckpoint(files, files.sink(Head.read(files, Head.load(files), keys(files))), null);
        byte[] kept = sibling.load();
        byte[] headFile = Head.load(files);
        List<Verifier> keys = keys(files);
        Head head = Head.read(files, headFile, keys);

        Replay replay = new Replay();
        Scan scan = Scan.recent(files, keys, head, null, replay);
        for (Entry entry : Reserve.read(files.disk(), files.state()).entries()) {
            if (entry instanceof Entry.Revoked revoked && revoked.epoch() > replay.epochs.revocation()) {
                replay.revoke(revoked);
            }
        }
        var _ = RuleRecord.read(files.disk(), files.state());
        return new StateSummary(
                head.checkpoint().origin(),
                scan.end().index(),
                scan.isStopped(),
                files.disk().exists(files.state().resolve(RestoreMarks.FINISHED)),
                replay.epochs,
                replay.revocations.list(),
                replay.revocations.origins(),
                files.disk().exists(files.state().resolve(DirectoryState.FLEET_MARKER))
                        ? RollbackCheck.FLEET
                        : check(sibling.check(kept, keys, head), sibling.file()),
                sibling.file());
    }

    private static RollbackCheck check(boolean continued, Path file) {
        if (!Files.isWritable(file.resolveSibling("")) || Files.isDirectory(file)) {
            return RollbackCheck.UNWRITABLE;
        }
        return continued ? RollbackCheck.ON : RollbackCheck.MISSING;
    }

    private static List<Verifier> keys(LogFiles files) throws IOException {
        Path directory = files.state().resolve(KeyDirectory.NAME);
        if (!KeyDirectory.exists(directory)) {
            throw new DamageException(directory, "the log's keys are missing");
        }
        return KeyDirectory.publicKeys(directory);
    }
}
