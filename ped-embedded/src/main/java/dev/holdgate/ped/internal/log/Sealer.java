package dev.holdgate.ped.internal.log;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.platform.Clock;
import dev.holdgate.platform.Scheduler.Duty;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Signs what has been synced, and starts new segments. Callers hold its monitor, which comes before the journal's
 * locks. Whatever a call throws, the next one takes up the work that is left.
 */
final class Sealer {
    private static final long PUBLISH_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Restating takes about this fraction of a segment at most, however much there is to restate. */
    private static final int OPENING_DIVISOR = 4;

    private static final int RESTATED_RECORD_BYTES = 64;

    private final LogSettings settings;
    private final LogFiles files;
    private final Journal journal;
    private final Receipts receipts;
    private final Clock clock;
    private final UUID sink;
    private final Tree tree;
    private final Tables tables;
    private final Runnable onProgress;
    private final @Nullable SiblingCheckpoint sibling;

    private volatile Head head;
    private long openingBytes;
    private long publishedNanos;
    private long siblingNanos;

    private boolean inOldSegment;

    /** Whether the last segment has yet to restate the tables. Until it has, the head may not name it. */
    private boolean restating;

    private boolean outsideIsBehind = true;
    private boolean siblingIsBehind = true;

    Sealer(
            LogSettings settings,
            Scan found,
            Tree tree,
            Journal journal,
            Receipts receipts,
            Clock clock,
            Tables tables,
            Runnable onProgress) {
        this.settings = settings;
        this.files = settings.files();
        this.journal = journal;
        this.receipts = receipts;
        this.clock = clock;
        this.sink = found.sink();
        this.tree = tree;
        this.tables = tables;
        this.onProgress = onProgress;
        this.head = found.head();
        this.openingBytes = found.openingBytes();
        this.publishedNanos = clock.nanos();
        this.inOldSegment = found.endsInOldSegment();
        this.restating = found.end().segment() > head.segment();
        this.sibling =
                settings.checkpointBeside() ? new SiblingCheckpoint(files, sink, settings.outsideCheckpoint()) : null;
        receipts.passed(tree.here());
    }

    /** Does what is due, and returns the nanoseconds until more may be. */
    long advance(boolean urgent) throws IOException {
        long waitNanos = Math.min(tables.tidy(), seal(urgent));
        if (sibling == null || !siblingIsBehind) {
            return waitNanos;
        }
        // Receipts can call for many checkpoints a second, and need not wait for a copy of each.
        long siblingWaitNanos = siblingNanos + PUBLISH_EVERY_NANOS - clock.nanos();
        if (siblingWaitNanos > 0 && !urgent) {
            return Math.min(waitNanos, siblingWaitNanos);
        }
        publishBeside();
        return waitNanos;
    }

    private long seal(boolean urgent) throws IOException {
        publishOutside();
        tree.catchUp();
        signSynced();
        long restatedBytes = openingBytes + RESTATED_RECORD_BYTES * tables.size();
        if (restating) {
            checkpoint();
        }
        if (inOldSegment
                || tree.place().offset() >= Math.max(settings.segmentBytes(), OPENING_DIVISOR * restatedBytes)) {
            startSegment();
            checkpoint();
        }
        long waitNanos = publishedNanos + PUBLISH_EVERY_NANOS - clock.nanos();
        if (!tree.hasNewsAfter(head.checkpoint().size())) {
            return Duty.IDLE;
        }
        if (waitNanos > 0 && !urgent && !receipts.isWaiting()) {
            return waitNanos;
        }
        checkpoint();
        return Duty.IDLE;
    }

    /** Returns a checkpoint, by the key in force, of all that has been recorded. */
    Checkpoint checkpoint() throws IOException {
        if (restating) {
            tables.restate(this::drain);
            restating = false;
        }
        tree.catchUp();
        if (tree.hasNewsAfter(head.checkpoint().size())
                || !head.checkpoint().signer().equals(settings.keys().signer().verifier())) {
            syncHashed();
            signSynced();
            journal.append(new Entry.Signed(publish().toBytes()));
        }
        return head.checkpoint();
    }

    /** Keeps what a long restatement appends from piling up in memory. */
    private void drain() throws IOException {
        onProgress.run();
        tree.catchUp();
        if (journal.isHalfBacklogged()) {
            syncHashed();
        }
        signSynced();
    }

    private void syncHashed() throws IOException {
        if (journal.synced() < tree.place().index()) {
            journal.flush();
        }
    }

    /** Any thread may call, without the monitor. */
    Checkpoint latest() {
        return head.checkpoint();
    }

    /** Returns the segment that the head on disk names. Any thread may call, without the monitor. */
    long headSegment() {
        return head.segment();
    }

    /** Writes the head and its copies again, which needs a descriptor and room even if the log has no news. */
    void probe() throws IOException {
        head.write(files);
        outsideIsBehind = true;
        siblingIsBehind = true;
    }

    /** Signs the whole log and adds nothing to it. The next owner stores this checkpoint in it. */
    void signLast() throws IOException {
        tree.catchUp();
        syncHashed();
        publish();
        publishBeside();
    }

    private void signSynced() throws IOException {
        for (Iterator<TreePosition> due = tree.toSign(journal.synced()); due.hasNext(); due.remove()) {
            journal.append(new Entry.Signed(sign(due.next()).toBytes()));
        }
    }

    private Checkpoint sign(TreePosition position) throws IOException {
        Digest root = position.frontier().root();
        Checkpoint checkpoint;
        try {
            checkpoint =
                    Checkpoint.sign(settings.keys().signer(), position.place().index(), root);
        } catch (RuntimeException e) {
            // The key may be in a token, which can be out of reach for a time.
            throw new IOException("the log cannot be signed: " + e, e);
        }
        receipts.signed(position, checkpoint);
        return checkpoint;
    }

    /** The head goes first, so that no crash leaves the outside checkpoint ahead of the directory. */
    private Checkpoint publish() throws IOException {
        Head latest = new Head(tree.place().segment(), sign(tree.here()));
        latest.write(files);
        head = latest;
        outsideIsBehind = true;
        siblingIsBehind = true;
        publishOutside();
        publishedNanos = clock.nanos();
        return latest.checkpoint();
    }

    /** Receipts wait for the outside checkpoint, so that no rollback can take back one that has been given. */
    private void publishOutside() throws IOException {
        if (outsideIsBehind) {
            if (settings.outsideCheckpoint() != null) {
                files.disk()
                        .replace(settings.outsideCheckpoint(), head.checkpoint().toBytes());
            }
            receipts.published(head);
            outsideIsBehind = false;
        }
    }

    void publishBeside() {
        if (sibling != null && siblingIsBehind) {
            sibling.write(head.checkpoint());
            siblingIsBehind = false;
            siblingNanos = clock.nanos();
        }
    }

    /** Holds up the journal only to hash what has just arrived, and to append the opening. */
    private void startSegment() throws IOException {
        long number = tree.place().segment() + 1;
        journal.createSegment(number);
        tree.catchUp();
        TreePosition start;
        synchronized (journal) {
            tree.catchUp();
            start = new TreePosition(
                    new LogPosition(number, 0, journal.size()), tree.here().hashes());
            List<Entry> opening = new ArrayList<>();
            opening.add(new Entry.Segment(sink, number, start.place().index(), start.hashBytes()));
            opening.addAll(tables.opening());
            openingBytes = journal.startSegment(opening);
            inOldSegment = false;
            restating = true;
        }
        receipts.passed(start);
    }
}
