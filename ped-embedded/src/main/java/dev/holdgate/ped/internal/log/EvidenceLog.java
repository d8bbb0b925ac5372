package dev.holdgate.ped.internal.log;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.merkle.Merkle;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.Scheduler.Duty;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A log in its owner's hands: the journal, a duty that syncs it and another that signs it, so that a slow key delays no
 * sync. During a shortage the second duty keeps trying to recover. No call waits for a duty to run. Any thread may
 * call, but none that holds the journal's monitor.
 */
public final class EvidenceLog {
    private static final long MAX_HASH_EVERY_BYTES = 1 << 15;
    private static final long RECOVER_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final LogSettings settings;
    private final Platform platform;
    private final Health health;
    private final Journal journal;
    private final Tree tree;
    private final Receipts receipts;
    private final WatchedDuty syncing;
    private final WatchedDuty sealing;
    private final Growth growth;
    private final AtomicBoolean urgent = new AtomicBoolean();

    /** Held to use the sealer. It guards the fields that are not volatile. */
    private final Object sealerLock = new Object();

    private volatile @Nullable Sealer sealer;
    private volatile @Nullable CompactionDuty compacting;

    /** What the last owner left, until its tail has been repaired. Nothing is written before that. */
    private @Nullable Scan unrepaired;

    private long nextRecoveryNanos;
    private boolean closing;
    private boolean closed;

    /** A stored checkpoint locates damage only if it comes soon after its records. */
    private volatile long checkpointsSynced;

    /** Whether the sealing duty will step by itself. On a busy machine, waking it costs more than a few records do. */
    private volatile boolean sealingIsDue;

    /** Work that no signing overlaps. */
    public interface Work<T> {
        T run() throws IOException;
    }

    /** Takes up a log where a scan of it ended. Records can be appended at once, and are written from {@link #start} on. */
    public EvidenceLog(LogSettings settings, Scan found, Platform platform, Health.Listener listener) {
        this.settings = settings;
        this.platform = platform;
        this.unrepaired = found.isStopped() ? null : found;
        this.health = new Health(listener, this::tidySoon);
        this.syncing = new WatchedDuty(platform.clock(), health, this::sync);
        this.sealing = new WatchedDuty(platform.clock(), health, this::advanceOrRecover);
        this.receipts = new Receipts(settings.files(), settings.keys(), platform.scheduler(), found.head());
        this.journal = new Journal(settings.files(), found.end(), platform.clock(), health, syncing::wake);
        this.tree = new Tree(journal, found.endPosition());
        this.nextRecoveryNanos = platform.clock().nanos();
        this.growth = new Growth(nextRecoveryNanos);
        if (!found.hasStoredHead()) {
            journal.append(new Entry.Signed(found.head().checkpoint().toBytes()));
        }
    }

    /** Writes a log of one record, over whatever an interrupted attempt has left. */
    public static void create(LogFiles files, UUID sink, Signer signer) throws IOException {
        byte[] first = EntryCodec.encode(new Entry.Segment(sink, 1, 0, new byte[0]));
        files.disk().createDirectory(files.directory());
        files.disk().replace(files.plain(1), Frames.of(first, 1, 0));
        new Head(1, Checkpoint.sign(signer, 1, Merkle.leafHash(first))).write(files);
    }

    public Journal journal() {
        return journal;
    }

    public Health health() {
        return health;
    }

    /** Returns null if the log can take acts, and its duties are running. It never blocks. */
    public @Nullable String whyNotReady() {
        String problem = health.problem();
        return problem == null && (syncing.isStalled() || sealing.isStalled())
                ? "a thread of the evidence log has stalled, as it does when the disk hangs"
                : problem;
    }

    /** Returns how many bytes a second have been appended lately, apart from those of the start-up. */
    public double bytesPerSecond() {
        return growth.perSecond(platform.clock().nanos(), journal.appendedBytes());
    }

    /**
     * Cuts off a torn tail, syncs what has been appended, and starts the duties. If the disk fails, the log starts in a
     * shortage.
     *
     * @param sign whether to sign a checkpoint at once
     */
    public void start(Scan found, Tables tables, boolean sign) {
        synchronized (sealerLock) {
            sealer = new Sealer(settings, found, tree, journal, receipts, platform.clock(), tables, sealing::progress);
            compacting = new CompactionDuty(
                    settings, platform, sealer()::headSegment, tables::certainMillis, () -> recordTime(tables));
            try {
                recover(sign);
            } catch (IOException | UncheckedIOException e) {
                health.report(e);
            }
        }
        try {
            sealing.start(platform.scheduler(), "log-seal");
            syncing.start(platform.scheduler(), "log-sync");
        } catch (RuntimeException | Error e) {
            sealing.stop();
            stopCompacting();
            throw e;
        }
    }

    /** Marks the end of the start-up, whose records say nothing of how fast the log will grow. */
    public void endStartUp() {
        growth.restart(platform.clock().nanos(), journal.appendedBytes());
    }

    private void recordTime(Tables tables) {
        synchronized (sealerLock) {
            if (!closing && health.isGood()) {
                tables.recordTime();
            }
        }
    }

    /** Compresses, archives and deletes all the closed segments that are due, on this thread. Returns what went wrong. */
    public List<String> compactNow() {
        return requireNonNull(compacting).finishNow();
    }

    /** Returns what keeps closed segments from being compressed, archived or deleted, if anything. */
    public @Nullable String compactionProblem() {
        return requireNonNull(compacting).problem();
    }

    private void stopCompacting() {
        synchronized (sealerLock) {
            closing = true;
        }
        if (compacting != null) {
            compacting.stop();
        }
    }

    private Sealer sealer() {
        return requireNonNull(sealer, "the log has not been started");
    }

    private long sync() {
        if (!health.isGood()) {
            return Duty.IDLE;
        }
        long waitNanos = journal.syncIfDue();
        long checkpoints = journal.synced() / Tree.RECORDS_PER_CHECKPOINT;
        if (checkpoints != checkpointsSynced
                || !sealingIsDue
                || journal.unhashedBytes() >= Math.min(MAX_HASH_EVERY_BYTES, settings.segmentBytes() / 8)) {
            checkpointsSynced = checkpoints;
            sealing.wake();
        }
        return waitNanos;
    }

    private long advanceOrRecover() throws IOException {
        synchronized (sealerLock) {
            if (closed) {
                return Duty.IDLE;
            }
            // During a shortage too, since an archive can make room.
            startCompacting();
            if (!health.isGood()) {
                long now = platform.clock().nanos();
                if (nextRecoveryNanos - now > 0) {
                    return nextRecoveryNanos - now;
                }
                nextRecoveryNanos = now + RECOVER_EVERY_NANOS;
                recover(true);
            }
            return advance();
        }
    }

    private long advance() throws IOException {
        growth.note(platform.clock().nanos(), journal.appendedBytes());
        sealingIsDue = false;
        long waitNanos = sealer().advance(urgent.getAndSet(false));
        sealingIsDue = waitNanos != Duty.IDLE;
        startCompacting();
        return waitNanos;
    }

    private void startCompacting() {
        if (!closing) {
            requireNonNull(compacting).startIfNeeded();
        }
    }

    private void recover(boolean sign) throws IOException {
        if (unrepaired != null) {
            Repair.tail(settings.files(), unrepaired);
            unrepaired = null;
        }
        journal.flush();
        if (sign) {
            sealer().probe();
        }
        sealer().advance(sign);
        sealer().publishBeside();
        health.recovered(journal.synced());
        syncing.wake();
    }

    /** Does the duties' work on this thread if they have fallen far behind, which bounds the journal's memory. */
    public void keepUp() {
        if (journal.isBacklogged()) {
            journal.sync(journal.size());
            tidyNow();
        }
    }

    /** Takes a step of the sealing duty on this thread, with the upkeep of the tables. */
    public void tidyNow() {
        seal(this::advance);
        tidySoon();
    }

    /** Has the sealing duty take a step. It never blocks, and the caller may hold the journal's monitor. */
    public void tidySoon() {
        sealing.wake();
    }

    /** Syncs and signs all that has been recorded. */
    public Checkpoint checkpoint() {
        return seal(() -> {
            Checkpoint latest = sealer().checkpoint();
            sealer().publishBeside();
            return latest;
        });
    }

    public Checkpoint latestCheckpoint() {
        return sealer().latest();
    }

    /** Has what is recorded signed in the background, without the usual wait. */
    public void checkpointSoon() {
        urgent.set(true);
        sealing.wake();
    }

    /** Changes the keys while nothing is being signed. A failure to do so leaves the log as it was. */
    public <T> T betweenSignatures(Work<T> work) throws IOException {
        synchronized (sealerLock) {
            requireOpen();
            return work.run();
        }
    }

    /** Returns the receipt for an act's two records, once a checkpoint covers them. It works after closing too. */
    public CompletableFuture<byte[]> receipt(long validation, long release) {
        CompletableFuture<byte[]> receipt = receipts.request(validation, release);
        if (receipts.isWaiting()) {
            sealing.wake();
        }
        return receipt;
    }

    /**
     * Signs the log for the last time, unless a shortage still prevents that, and answers the receipts that wait. Call
     * it once.
     *
     * @param stop appends the last records, and sees to it that no more follow
     */
    public void close(Runnable stop) throws IOException {
        try {
            syncing.stop();
            sealing.stop();
            stopCompacting();
            synchronized (sealerLock) {
                if (health.isGood() || recoversNow()) {
                    seal(() -> signLast(stop));
                }
            }
        } finally {
            synchronized (sealerLock) {
                closed = true;
            }
            receipts.end(new IOException("the state was closed"));
            receipts.finish();
            journal.close();
        }
    }

    private boolean recoversNow() {
        try {
            if (!health.isBroken()) {
                recover(true);
            }
        } catch (IOException | UncheckedIOException e) {
            health.report(e);
        }
        return health.isGood();
    }

    private boolean signLast(Runnable stop) throws IOException {
        journal.flush();
        sealer().advance(false);
        stop.run();
        sealer().signLast();
        return true;
    }

    private <T> T seal(Work<T> work) {
        synchronized (sealerLock) {
            requireOpen();
            health.require();
            try {
                return work.run();
            } catch (IOException e) {
                throw health.fail(e);
            } catch (RuntimeException | Error e) {
                health.report(e);
                throw e;
            }
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the state is closed");
        }
    }
}
