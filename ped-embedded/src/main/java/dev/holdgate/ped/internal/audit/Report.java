package dev.holdgate.ped.internal.audit;

import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.log.Coverage;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.LogPosition;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an audit found. */
public sealed interface Report {
    /**
     * Every record that was read is in order, and every checkpoint is signed and matches them.
     *
     * @param coverage where the log starts, and what was not read
     * @param end the place after the last record; those past the checkpoint's size are not yet signed
     * @param checkpoint the latest
     * @param checkpoints how many were checked
     * @param closed whether the last owner closed the log; if not, it is running or has crashed
     * @param acts how many acts met each fate
     * @param countedDenials denials that came too fast for a record each, and are not among the acts
     * @param unknownTails how many recoveries could not rule out that unsynced records were lost
     * @param restores those among the records that were read
     */
    record Intact(
            Coverage coverage,
            LogPosition end,
            Checkpoint checkpoint,
            long checkpoints,
            boolean closed,
            Map<Fate, Long> acts,
            long countedDenials,
            long unknownTails,
            List<Entry.Restored> restores)
            implements Report {
        /** Returns the first record at hand. */
        public LogPosition from() {
            return coverage.from();
        }

        /** Returns how many records were read. */
        public long records() {
            return end.index() - from().index() - coverage.skippedRecords();
        }

        public long count(Fate fate) {
            return acts.getOrDefault(fate, 0L);
        }
    }

    /**
     * Evidence has been changed or lost.
     *
     * @param place the first record that may be affected; null if the file as a whole is
     * @param message names the file, the place and the problem
     */
    record Damaged(Path file, @Nullable LogPosition place, String message) implements Report {}

    /** The log does not continue the outside checkpoint. The message starts with EF-032, and names the place. */
    record RolledBack(String message) implements Report {}
}
