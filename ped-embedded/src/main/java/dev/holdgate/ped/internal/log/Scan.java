package dev.holdgate.ped.internal.log;

import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.LogReader.Leaf;
import dev.holdgate.ped.internal.merkle.Frontier;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the log, which checks its frames, its tree and its checkpoints in linear time and bounded memory.
 *
 * <p>A checkpoint is stored some way after the records that it covers, so hashing lags behind reading. The visitor
 * sees each record as it is read: what it has learnt is sound only once the scan has returned.
 */
public final class Scan {
    /** Several times what an owner can append while one checkpoint is being signed. */
    private static final long MAX_LAG_BYTES = 32L << 20;

    private static final Limit NO_LIMIT = (_, _) -> false;

    private final LogFiles files;
    private final Collection<Verifier> keys;
    private final Head head;
    private final @Nullable Checkpoint outside;
    private final Deque<Leaf> unhashed = new ArrayDeque<>();
    private final Entry.Segment start;
    private final long lastSegment;

    /** Checkpoints among this many records are passed over: the head's signature covers them too. */
    private final long vouchedRecords;

    private final Frontier tree;
    private long unhashedBytes;
    private LogPosition read;

    /** The first record that no checkpoint has yet matched. */
    private LogPosition unmatched;

    private LogPosition afterHead;
    private long checkpoints;
    private long lastStored;
    private long openingBytes;
    private boolean forked;
    private boolean stopped;
    private boolean stoppedEarly;
    private long version;

    /** Told of each record, in order. */
    public interface Visitor {
        /** Takes a record, or throws if it cannot follow those before it. */
        void visit(LogPosition place, Entry entry) throws MalformedCborException;
    }

    /** Ends a scan before the log does. */
    interface Limit {
        /** Is asked before each record but the first. A checkpoint has matched those before {@code unmatched}. */
        boolean isReached(LogPosition next, LogPosition unmatched) throws IOException;
    }

    private Scan(
            LogFiles files,
            Collection<Verifier> keys,
            Head head,
            @Nullable Checkpoint outside,
            Entry.Segment start,
            long lastSegment,
            long vouchedRecords)
            throws IOException {
        this.files = files;
        this.keys = keys;
        this.head = head;
        this.outside = outside;
        this.start = start;
        this.lastSegment = lastSegment;
        this.vouchedRecords = vouchedRecords;
        TreePosition from = TreePosition.at(files, start);
        this.tree = from.frontier();
        this.read = from.place();
        this.unmatched = read;
        this.afterHead = read;
    }

    /** Reads the unbroken run of segments that ends in the head's, and checks every signature. */
    public static Scan unbroken(LogFiles files, Collection<Verifier> keys, Head head, Visitor visitor)
            throws IOException {
        return from(files, keys, head, new LogStart(files, keys, head.segment()).firstUnbroken(), visitor);
    }

    /** Reads from a segment's start on, and checks every signature. {@link LogFiles#holding} finds a record's segment. */
    public static Scan from(LogFiles files, Collection<Verifier> keys, Head head, long segment, Visitor visitor)
            throws IOException {
        return until(files, keys, head, null, segment, 0, NO_LIMIT, visitor);
    }

    /** Visits these segments alone, and reads on only as far as a checkpoint that covers them. */
    public static void segments(
            LogFiles files, Collection<Verifier> keys, Head head, long first, long last, Visitor visitor)
            throws IOException {
        until(files, keys, head, null, first, 0, (_, unmatched) -> unmatched.segment() > last, (place, entry) -> {
            if (place.segment() <= last) {
                visitor.visit(place, entry);
            }
        });
    }

    /**
     * If it stops early, no checkpoint need cover its last records, or the outside one be among them.
     *
     * @param vouched how many records' stored checkpoints to pass over. Unless that is none, a caller whose scan stops
     *     early must tie {@link #treeAfter} to the head.
     */
    static Scan until(
            LogFiles files,
            Collection<Verifier> keys,
            Head head,
            @Nullable Checkpoint outside,
            long first,
            long vouched,
            Limit limit,
            Visitor visitor)
            throws IOException {
        return new Scan(files, keys, head, outside, files.requireStart(first), lastSegment(files, head), vouched)
                .run(limit, visitor);
    }

    private static long lastSegment(LogFiles files, Head head) throws IOException {
        long last = head.segment();
        while (files.hasHere(last + 1)) {
            last++;
        }
        return last;
    }

    /** Reads from the head's segment on, or from further back if the outside checkpoint lies there. */
    public static Scan recent(
            LogFiles files, Collection<Verifier> keys, Head head, @Nullable Checkpoint outside, Visitor visitor)
            throws IOException {
        Entry.Segment start = files.requireStart(head.segment());
        Entry.Segment earlier = outside == null ? null : files.holding(outside.size(), head.segment());
        long last = lastSegment(files, head);
        Entry.Segment from = earlier == null ? start : earlier;
        try {
            return new Scan(
                            files,
                            keys,
                            head,
                            outside,
                            from,
                            last,
                            head.checkpoint().size())
                    .run(NO_LIMIT, visitor);
        } catch (DamageException roughly) {
            // A pass with every checkpoint names the place more closely.
            new Scan(files, keys, head, outside, from, last, 0).run(NO_LIMIT, (_, _) -> {});
            throw roughly;
        }
    }

    private Scan run(Limit limit, Visitor visitor) throws IOException {
        if (start.index() >= head.checkpoint().size()) {
            throw files.damage(read, "the latest checkpoint covers none of the records that are here");
        }
        compareWithOutside();
        try (LogReader reader =
                new LogReader(files, read, lastSegment, head.checkpoint().size())) {
            for (Leaf leaf = reader.next(); leaf != null; leaf = reader.next()) {
                if (read.index() > start.index() && limit.isReached(leaf.place(), unmatched)) {
                    return stopAt(leaf.place());
                }
                read = reader.position();
                take(leaf, reader.decode(leaf), visitor);
            }
            stopped &= read.segment() == lastSegment && reader.isAtBlank();
        }
        hashUpTo(read.index());
        if (read.segment() < head.segment()) {
            throw new DamageException(files.head(), "it names a segment that the log does not reach");
        }
        requireToContinueOutside();
        return this;
    }

    private Scan stopAt(LogPosition next) throws IOException {
        read = next;
        stoppedEarly = true;
        hashUpTo(read.index());
        if (outside != null && outside.size() <= read.index()) {
            requireToContinueOutside();
        }
        return this;
    }

    private void take(Leaf leaf, Entry entry, Visitor visitor) throws IOException {
        LogPosition place = leaf.place();
        unhashed.add(leaf);
        unhashedBytes += leaf.bytes().length + Frames.HEADER_BYTES;
        if (place.index() < vouchedRecords) {
            hashUpTo(read.index());
        } else if (entry instanceof Entry.Signed signed) {
            check(place, Prover.verify(files, keys, place, signed));
        }
        while (unhashedBytes > MAX_LAG_BYTES) {
            hashUpTo(tree.size() + 1);
        }
        if (place.offset() == 0 || (place.offset() == openingBytes && EntryCodec.restates(entry))) {
            openingBytes = read.offset();
        }
        stopped = entry instanceof Entry.Stopped;
        version = entry instanceof Entry.Segment segment ? segment.version() : version;
        try {
            visitor.visit(place, entry);
        } catch (MalformedCborException e) {
            throw files.damage(
                    unmatched,
                    "one of records " + unmatched.index() + " to " + place.index()
                            + " was changed, removed or moved. In the last of them, " + e.getMessage());
        }
    }

    private void check(LogPosition place, Checkpoint checkpoint) throws IOException {
        if (checkpoint.size() > place.index() || checkpoint.size() < lastStored) {
            throw files.damage(
                    checkpoint.size() < lastStored ? place : unmatched,
                    "the checkpoint of " + checkpoint.size() + " records is out of its place, at record "
                            + place.index() + ": records before it were removed or moved");
        }
        checkpoints++;
        lastStored = checkpoint.size();
        if (checkpoint.size() >= tree.size()) {
            hashUpTo(checkpoint.size());
            match(checkpoint);
        }
    }

    private void hashUpTo(long records) throws IOException {
        while (tree.size() < records) {
            Leaf leaf = unhashed.remove();
            unhashedBytes -= leaf.bytes().length + Frames.HEADER_BYTES;
            tree.append(leaf.bytes());
            compareWithOutside();
            if (tree.size() == head.checkpoint().size()) {
                match(head.checkpoint());
                afterHead = unmatched;
            }
        }
    }

    private void match(Checkpoint checkpoint) throws IOException {
        if (!tree.root().equals(checkpoint.root())) {
            throw files.damage(
                    unmatched,
                    "records " + unmatched.index() + " to " + (checkpoint.size() - 1)
                            + " do not match their signed checkpoint: one was changed, removed or moved");
        }
        unmatched = unhashed.isEmpty() ? read : unhashed.element().place();
    }

    private void compareWithOutside() {
        forked |=
                outside != null && tree.size() == outside.size() && !tree.root().equals(outside.root());
    }

    private void requireToContinueOutside() throws IOException {
        if (outside == null) {
            return;
        }
        String covered = "the outside checkpoint covers " + outside.size() + " records";
        if (outside.size() > read.index()) {
            throw new RollbackException(
                    "the state has been rolled back: " + covered + ", but the log ends before record " + read.index()
                            + ", at offset " + read.offset() + " of " + files.segment(read.segment()));
        }
        if (outside.size() < start.index()) {
            throw new RollbackException(
                    "a rollback cannot be ruled out: " + covered + ", and the segments before record " + start.index()
                            + " are not here. Bring them back, or use a later checkpoint");
        }
        if (forked) {
            throw new RollbackException("the state has been rolled back and written again: " + covered
                    + ", and this log differs from it at or before record " + (outside.size() - 1));
        }
    }

    public UUID sink() {
        return start.sink();
    }

    public Head head() {
        return head;
    }

    /** Returns the place after the last record. */
    public LogPosition end() {
        return read;
    }

    /** Returns how many stored checkpoints had their signatures checked, besides the head. */
    public long checkpoints() {
        return checkpoints;
    }

    /** Returns whether the last owner closed the log, and nothing has been written since. */
    public boolean isStopped() {
        return stopped && read.index() == head.checkpoint().size();
    }

    /** Returns whether the last segment is of an earlier version, and so cannot hold every type of record. */
    boolean endsInOldSegment() {
        return version < EntryCodec.SEGMENT_VERSION;
    }

    boolean hasStoppedEarly() {
        return stoppedEarly;
    }

    TreeRoot treeBefore() throws IOException {
        return TreeRoot.of(TreePosition.at(files, start).frontier());
    }

    TreeRoot treeAfter() {
        return TreeRoot.of(tree);
    }

    TreePosition endPosition() {
        return new TreePosition(read, tree.hashes());
    }

    LogPosition afterHead() {
        return afterHead;
    }

    long lastSegment() {
        return lastSegment;
    }

    boolean hasStoredHead() {
        return lastStored >= head.checkpoint().size();
    }

    /** Returns the size of the last segment's {@link Tables#opening}. */
    long openingBytes() {
        return openingBytes;
    }
}
