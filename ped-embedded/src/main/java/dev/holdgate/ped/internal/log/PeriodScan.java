package dev.holdgate.ped.internal.log;

import static java.util.Objects.requireNonNull;

import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.SegmentSummary.Contents;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An audit's pass over the segments that can hold a period, which for {@link Period#ALL} is every one.
 *
 * <p>A {@link Scan} checks each run of segments that is read. The trees before and after each run, each summary of a
 * skipped segment and retention's note must form one chain, which ends in the latest checkpoint. So no segment can be
 * left out, and no summary from another history stands in for one.
 */
public final class PeriodScan {
    private final LogFiles files;
    private final Collection<Verifier> keys;
    private final Head head;
    private final Period period;
    private final Visitor visitor;

    /** Null once a run has checked it. */
    private @Nullable Checkpoint outside;

    /** Where the chain has got to. */
    private @Nullable TreeRoot tree;

    /** Of the segment that is being read. */
    private @Nullable SegmentSummary summary;

    private Contents contents = Contents.NONE;
    private long skippedSegments;
    private long skippedRecords;

    /** Told of each record that is read, in order. */
    public interface Visitor extends Scan.Visitor {
        /** Returns whether an act of the period has yet to end, so that the next segment must be read too. */
        boolean awaitsOutcome();

        /** The next record starts a later segment, which restates what is open there. */
        void skipped();

        /** Is given a revocation or lift from the signed summary of a segment that is not read. */
        void skippedOver(Entry.RevokedOrLifted change);
    }

    /**
     * What a pass found.
     *
     * @param last the scan of the log's end
     * @param checkpoints how many stored checkpoints had their signatures checked
     */
    public record Result(Scan last, Coverage coverage, long checkpoints) {}

    private PeriodScan(
            LogFiles files,
            Collection<Verifier> keys,
            Head head,
            @Nullable Checkpoint outside,
            Period period,
            Visitor visitor) {
        this.files = files;
        this.keys = keys;
        this.head = head;
        this.outside = outside;
        this.period = period;
        this.visitor = visitor;
    }

    /** Reads and checks. Once a log has settings or a deletion, a missing start is damage. */
    public static Result run(
            LogFiles files,
            Collection<Verifier> keys,
            Head head,
            @Nullable Checkpoint outside,
            Period period,
            Visitor visitor)
            throws IOException {
        LogStart start = new LogStart(files, keys, head.segment());
        try {
            return new PeriodScan(files, keys, head, outside, period, visitor).run(start);
        } catch (DamageException | NoSuchFileException e) {
            if (!Objects.equals(start.deletion(), Deletion.read(files, keys))) {
                throw new IOException("retention deleted segments while they were being read: try again", e);
            }
            throw e;
        }
    }

    private Result run(LogStart start) throws IOException {
        long number = start.first();
        // A query can do without an archive whose last segment was closed before its period.
        if (!start.isInAbsentArchive() || files.closed(number - 1).wallMillis() >= period.firstMillis()) {
            start.requireAsSet();
        }
        Deletion latest = start.deletion();
        LogPosition from = new LogPosition(number, 0, files.requireStart(number).index());
        Deletion deletion = latest != null && latest.lastSegment() == number - 1 ? latest : null;
        tree = deletion == null ? null : new TreeRoot(deletion.records(), deletion.root());
        for (long checkpoints = 0; ; ) {
            for (summary = summaryOf(number); summary != null && maySkip(summary); summary = summaryOf(++number)) {
                link(number, summary.before(), summary.after());
                requireNonNull(summary.contents().changes()).forEach(visitor::skippedOver);
                skippedSegments++;
                skippedRecords += summary.after().records() - summary.before().records();
            }
            // The chain ends in the head's signature, so a query needs the stored checkpoints only to locate damage.
            long vouched = period.equals(Period.ALL) ? 0 : head.checkpoint().size();
            Scan scan =
                    Scan.until(files, keys, head, outside, number, vouched, (place, _) -> stopsAt(place), this::visit);
            link(number, scan.treeBefore(), scan.treeAfter());
            checkpoints += scan.checkpoints();
            if (!scan.hasStoppedEarly()) {
                return new Result(scan, new Coverage(from, deletion, skippedSegments, skippedRecords), checkpoints);
            }
            outside = outside != null && outside.size() > scan.end().index() ? outside : null;
            number = scan.end().segment();
            visitor.skipped();
        }
    }

    private @Nullable SegmentSummary summaryOf(long number) throws IOException {
        return SegmentSummary.read(files, number, keys);
    }

    private boolean maySkip(SegmentSummary segment) {
        boolean hasOutside = outside != null
                && segment.before().records() <= outside.size()
                && outside.size() <= segment.after().records();
        return segment.number() < head.segment()
                && !period.equals(Period.ALL)
                && !segment.contents().matterTo(period)
                && !hasOutside;
    }

    private void link(long number, TreeRoot before, TreeRoot after) throws IOException {
        if (tree != null && !tree.equals(before)) {
            throw new DamageException(
                    files.segment(number),
                    "it does not continue the records before it: 'holdgate audit verify' shows which were changed");
        }
        tree = after;
    }

    private void visit(LogPosition place, Entry entry) throws MalformedCborException {
        contents = contents.including(entry);
        visitor.visit(place, entry);
    }

    /** Holds the last segment to its summary, so that a full audit shows one that would mislead a query. */
    private boolean stopsAt(LogPosition place) throws IOException {
        if (place.offset() > 0) {
            return false;
        }
        if (summary != null && !summary.contents().equals(contents)) {
            throw new DamageException(files.segment(summary.number()), "its records do not match its signed summary");
        }
        contents = Contents.NONE;
        summary = summaryOf(place.segment());
        return summary != null && maySkip(summary) && !visitor.awaitsOutcome();
    }
}
