package dev.holdgate.ped.internal.log;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.ped.internal.checkpoint.Verifier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Where a log starts, and where it ought to. Whatever reads, copies or deletes the oldest segments asks here. */
public final class LogStart {
    private static final String IF_LOST = " If they are lost, run 'holdgate log settings --accept-missing'";

    private final LogFiles files;
    private final long headSegment;
    private final @Nullable Deletion deletion;

    /** The segment that ought to be first, or 0 if the log has neither settings nor a deletion to say so. */
    private final long due;

    private final long first;

    /** Looks in the state directory and in every archive. */
    public LogStart(LogFiles files, Collection<Verifier> keys, long headSegment) throws IOException {
        this.files = files;
        this.headSegment = headSegment;
        this.deletion = Deletion.read(files, keys);
        this.due = Math.max(StorageSettings.read(files).firstSegment(), deletion == null ? 0 : afterDeleted());
        // A listing can miss a file that is being renamed.
        this.first = runEndingAt(Math.min(requireNonNullElse(files.segments().ceiling(due), headSegment), headSegment));
    }

    private long runEndingAt(long last) throws IOException {
        // The user may have copies of what retention deleted.
        long lowest = files.archives().isEmpty() ? afterDeleted() : 1;
        long number = last;
        while (number > lowest && files.has(number - 1)) {
            number--;
        }
        return number;
    }

    /** Returns the first segment at hand. Later ones may be missing. */
    public long first() {
        return first;
    }

    /** Returns the first of those that is in the state directory. */
    public long firstHere() throws IOException {
        return Math.min(requireNonNullElse(files.segmentsHere().ceiling(first), headSegment), headSegment);
    }

    /** Returns the first segment from which none is missing up to the head's. */
    public long firstUnbroken() throws IOException {
        return runEndingAt(headSegment);
    }

    /** Returns the first segment that retention has not deleted. */
    public long afterDeleted() {
        return deletion == null ? 1 : deletion.lastSegment() + 1;
    }

    /** Returns retention's latest note. */
    @Nullable
    Deletion deletion() {
        return deletion;
    }

    /** Returns whether the first segments are missing, and an archive that may hold them is not there. */
    boolean isInAbsentArchive() throws IOException {
        return first > Math.max(1, due) && files.absentArchive(Math.max(1, due)) != null;
    }

    /** Fails if an archive that may hold a segment is not there. */
    public void requireArchiveOf(long segment) throws IOException {
        Path absent = files.absentArchive(segment);
        if (absent != null) {
            throw new IOException(
                    "its archive " + absent + " is not there. Mount it, or give its segments' new place to"
                            + " 'holdgate log settings --archive'." + IF_LOST);
        }
    }

    /** Fails if the first segments are missing, unless the log has no settings: its user may then move them by hand. */
    public void requireAsSet() throws IOException {
        if (due > 0) {
            requireWhole();
        }
    }

    /** Fails if the first segments are missing, and neither retention nor the settings account for them. */
    public void requireWhole() throws IOException {
        long wanted = Math.max(1, due);
        if (first > wanted) {
            requireArchiveOf(wanted);
            throw new DamageException(
                    files.segment(wanted),
                    "the segments from this one to " + (first - 1) + " are missing, and retention did not delete them."
                            + " If they were moved, name their directory with --archive." + IF_LOST);
        }
    }
}
