package dev.holdgate.ped.internal.backup;

import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.OutsideCheckpoint;
import dev.holdgate.ped.internal.log.RollbackException;
import dev.holdgate.ped.internal.log.Scan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint from outside the state directory says of a restore.
 *
 * @param loss in words, what the checkpoint has and the backup lacks; null if the backup has it all
 * @param lostRecords how many records it has past the backup's; null if that is unknown
 */
public record KeptCheckpoint(
        Path file, @Nullable String loss, @Nullable Long lostRecords) {
    /** Compares a file that exists with a restored log, which ends before this record. */
    static KeptCheckpoint compare(Path file, LogFiles files, List<Verifier> keys, Head head, long end)
            throws IOException {
        Checkpoint kept;
        try {
            kept = OutsideCheckpoint.read(files.disk(), file, keys);
        } catch (RollbackException _) {
            return new KeptCheckpoint(file, "the signature of a key that the backup lacks", null);
        }
        if (kept != null && kept.size() > end) {
            return new KeptCheckpoint(file, (kept.size() - end) + " records that the backup lacks", kept.size() - end);
        }
        try {
            var _ = Scan.recent(files, keys, head, kept, (_, _) -> {});
            return new KeptCheckpoint(file, null, 0L);
        } catch (RollbackException _) {
            return new KeptCheckpoint(file, "records that the backup does not continue", null);
        }
    }

    /** Copies the file to a name that is free, since it is the proof of what was lost. */
    void keepCopy(LogFiles files) throws IOException {
        byte[] bytes = files.disk().readAll(file, 2 * Checkpoint.MAX_BYTES);
        if (bytes == null) {
            return;
        }
        for (int number = 1; ; number++) {
            Path copy = file.resolveSibling(file.getFileName() + ".before-restore-" + number);
            if (!files.disk().exists(copy)) {
                files.disk().replace(copy, bytes);
                return;
            }
        }
    }
}
