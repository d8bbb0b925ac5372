package dev.holdgate.ped.internal.log;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a log that an audit did not read.
 *
 * @param from the first record at hand
 * @param deletion null unless retention deleted the segments just before that record
 * @param skippedSegments how many were passed over because their signed summaries show nothing of the period
 */
public record Coverage(LogPosition from, @Nullable Deletion deletion, long skippedSegments, long skippedRecords) {
    /** Returns how many records come before the first at hand, with no deletion by retention to show for it. */
    public long missingRecords() {
        return deletion == null ? from.index() : 0;
    }

    /** Returns a line for the user on what is missing, on what retention deleted, and on what was skipped. */
    public List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (missingRecords() > 0) {
            notes.add(
                    "the first " + missingRecords() + " records are missing, and nothing in the log explains it: they"
                            + " were moved or deleted, and not by retention. If they were moved, give their directory with --archive");
        }
        if (deletion != null) {
            notes.add("the first " + deletion.records() + " records are gone: retention deleted segments "
                    + deletion.firstSegment() + " to " + deletion.lastSegment() + ", the last at "
                    + Instant.ofEpochMilli(deletion.wallMillis()) + " under a period of " + deletion.retentionDays()
                    + "d");
            if (deletion.firstSegment() > 1) {
                notes.add("segment " + (deletion.firstSegment() - 1) + " was missing, and retention did not delete it");
            }
        }
        if (skippedSegments > 0) {
            notes.add(skippedRecords + " records were not read, since their signed summaries put them outside the"
                    + " period: only 'holdgate audit verify' would find damage in them");
        }
        return notes;
    }
}
