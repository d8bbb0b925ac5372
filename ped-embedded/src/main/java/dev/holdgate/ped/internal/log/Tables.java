package dev.holdgate.ped.internal.log;

import java.io.IOException;
import java.util.List;

/** The state that the log's records lead to. A new segment restates it, so that a recovery needs no earlier one. */
public interface Tables {
    /** Returns the records that must come before any other in a segment. The caller holds the journal's monitor. */
    List<Entry> opening();

    /**
     * Appends the rest, a batch at a time, while acts go on.
     *
     * @param afterBatch called without the journal's monitor
     */
    void restate(AfterBatch afterBatch) throws IOException;

    /** Returns about how many records {@link #restate} would append. */
    long size();

    /** Does the upkeep that is due, and returns the nanoseconds until more is. It never overlaps {@link #restate}. */
    long tidy() throws IOException;

    /** Returns the present {@link Entry.Time#certainMillis}. */
    long certainMillis();

    /** Appends an {@link Entry.Time}. */
    void recordTime();

    interface AfterBatch {
        void run() throws IOException;
    }
}
