package dev.holdgate.ped.internal.log;

import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.platform.Clock;
import dev.holdgate.platform.Scheduler.Duty;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The end of the log, where records are appended, written and synced. Any thread may call.
 *
 * <p>Its monitor gives the log's order, and callers hold it to change their own state in step with a record. No file
 * call is made under it. A record stays in memory until it is synced, so appending works while the disk does not.
 */
public final class Journal {
    /** Half of the promised 10 ms, which leaves the rest for the sync itself. */
    private static final long SYNC_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final int BLOCK_BYTES = 1 << 15;
    private static final int MAX_BACKLOG_BYTES = 1 << 22;

    private final Clock clock;
    private final Health health;
    private final Runnable onUnsynced;
    private final SegmentWriter writer;
    private final CborWriter encoding = new CborWriter();

    /** Guards {@link #syncing}. It is not held for the sync itself, so one sync frees all whose records it covered. */
    private final Object turn = new Object();

    private boolean syncing;

    private Cursor.Block first;
    private Cursor.Block last;
    private long bytesBeforeFirst;
    private long saidSynced;
    private boolean watched;
    private long syncDueNanos;

    private long size;
    private volatile long appendedBytes;
    private volatile long hashedBytes;

    /** Changed only under the monitor, so that {@link #nextIndex} holds. */
    private volatile long synced;

    Journal(LogFiles files, LogPosition end, Clock clock, Health health, Runnable onUnsynced) {
        this.last = new Cursor.Block(end.segment(), end.offset(), BLOCK_BYTES);
        this.first = last;
        this.size = end.index();
        this.clock = clock;
        this.syncDueNanos = clock.nanos();
        this.health = health;
        this.onUnsynced = onUnsynced;
        this.writer = new SegmentWriter(files, end());
    }

    /** Returns the index that the next record will have, as long as the caller holds the monitor. */
    public synchronized long nextIndex() {
        return synced > saidSynced ? size + 1 : size;
    }

    /** Adds a record, in memory, and returns its index. If it throws, the record has not been added. */
    public synchronized long append(Entry entry) {
        prepareToAppend();
        put(entry);
        return size - 1;
    }

    /** Adds all of these records or none. */
    public synchronized void append(List<? extends Entry> entries) {
        prepareToAppend();
        putAll(last, entries);
    }

    /** Goes on in the next segment with all of these records, or changes nothing. Returns their size in bytes. */
    synchronized long startSegment(List<Entry> opening) {
        watch();
        putAll(new Cursor.Block(last.segment + 1, 0, BLOCK_BYTES), opening);
        return last.offset + last.length;
    }

    private void prepareToAppend() {
        watch();
        if (synced > saidSynced) {
            put(new Entry.Synced(synced));
            saidSynced = synced;
        }
    }

    private void watch() {
        if (!watched) {
            syncDueNanos = clock.nanos() + SYNC_DELAY_NANOS;
            onUnsynced.run();
            watched = true;
        }
    }

    private void putAll(Cursor.Block from, List<? extends Entry> entries) {
        Cursor before = end();
        try {
            if (!from.equals(last)) {
                last.next = from;
                last = from;
            }
            entries.forEach(this::put);
        } catch (RuntimeException | Error e) {
            last = before.block();
            last.length = before.at();
            last.next = null;
            size = before.records();
            appendedBytes = before.bytes();
            throw e;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the monitor's holder writes them.
    private void put(Entry entry) {
        int length = EntryCodec.write(encoding.reset(), entry).size();
        if (length > Frames.MAX_BODY_BYTES) {
            throw Health.unwritable(new IOException("a record of " + length + " bytes is too large for the log"));
        }
        int frameBytes = Frames.HEADER_BYTES + length;
        if (last.bytes.length - last.length < frameBytes) {
            last.next = new Cursor.Block(last.segment, last.offset + last.length, Math.max(BLOCK_BYTES, frameBytes));
            last = last.next;
        }
        Frames.put(last.bytes, last.length, encoding.buffer(), length, last.segment, last.offset + last.length);
        last.length += frameBytes;
        appendedBytes += frameBytes;
        size++;
    }

    synchronized Cursor end() {
        return new Cursor(last, last.length, size, appendedBytes);
    }

    /** Makes every record outlast the process, and returns how many there are. The caller does not hold the monitor. */
    public long write() {
        health.require();
        Cursor end = end();
        try {
            if (writer.writtenRecords() < end.records()) {
                writer.write(end);
            }
        } catch (IOException e) {
            throw health.fail(e);
        }
        return end.records();
    }

    /**
     * Makes at least this many records outlast a loss of power. Callers that wait together share a sync. None holds
     * the monitor.
     */
    public void sync(long records) {
        if (synced < records) {
            health.require();
            if (takeTurn(records)) {
                try {
                    health.require();
                    syncAll();
                } catch (IOException e) {
                    throw health.fail(e);
                } finally {
                    endTurn();
                }
            }
        }
    }

    /** Tries to write and sync every record, even while the log is unwritable. */
    void flush() throws IOException {
        if (takeTurn(size())) {
            try {
                syncAll();
            } finally {
                endTurn();
            }
        }
    }

    /** Waits until this many records are synced, or else until it is this thread's turn to sync, and then returns true. */
    private boolean takeTurn(long records) {
        boolean interrupted = false;
        try {
            synchronized (turn) {
                while (syncing && synced < records) {
                    try {
                        turn.wait();
                    } catch (InterruptedException _) {
                        interrupted = true;
                    }
                }
                boolean needed = synced < records;
                syncing |= needed;
                return needed;
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void endTurn() {
        synchronized (turn) {
            syncing = false;
            turn.notifyAll();
        }
    }

    private void syncAll() throws IOException {
        if (writer.hasLostWrites()) {
            noteSynced(writer.sync());
        }
        long startNanos = clock.nanos();
        writer.write(end());
        noteSynced(writer.sync());
        putOffSync(startNanos + SYNC_DELAY_NANOS);
    }

    /** What a sync has left out came after it began. So while acts sync for themselves, the duty adds no sync. */
    private synchronized void putOffSync(long dueNanos) {
        if (dueNanos - syncDueNanos > 0) {
            syncDueNanos = dueNanos;
        }
    }

    private synchronized void noteSynced(long records) {
        synced = records;
        unlinkPassedBlocks();
    }

    /** If these stayed linked, one in the old generation would make the garbage collector copy every later block. */
    private void unlinkPassedBlocks() {
        long passedBytes = appendedBytes - backlogBytes();
        for (Cursor.Block next; (next = first.next) != null && bytesBeforeFirst + first.length < passedBytes; ) {
            bytesBeforeFirst += first.length;
            first.next = null;
            first = next;
        }
    }

    /** Syncs if that is due, as a step of a duty. */
    long syncIfDue() {
        long records = 0;
        synchronized (this) {
            long now = clock.nanos();
            if (!watched || syncDueNanos - now <= 0) {
                watched = size > synced;
                if (!watched) {
                    return Duty.IDLE;
                }
                syncDueNanos = now + SYNC_DELAY_NANOS;
                records = size;
            }
        }
        sync(records);
        while (writer.allocate()) {}
        synchronized (this) {
            return Math.max(1, syncDueNanos - clock.nanos());
        }
    }

    void createSegment(long number) throws IOException {
        writer.create(number);
    }

    public synchronized long size() {
        return size;
    }

    public long synced() {
        return synced;
    }

    /** Notes how far the tree has hashed. */
    synchronized void hashed(Cursor upTo) {
        hashedBytes = upTo.bytes();
        unlinkPassedBlocks();
    }

    long appendedBytes() {
        return appendedBytes;
    }

    long unhashedBytes() {
        return appendedBytes - hashedBytes;
    }

    /** Returns whether so much is in memory that no more should be added than must be. */
    public boolean isBacklogged() {
        return backlogBytes() > MAX_BACKLOG_BYTES;
    }

    boolean isHalfBacklogged() {
        return backlogBytes() > MAX_BACKLOG_BYTES / 2;
    }

    private long backlogBytes() {
        return appendedBytes - Math.min(hashedBytes, writer.syncedBytes());
    }

    /** Gives back the zeros, unless the log is unwritable, and closes its files. Nobody appends any more. */
    void close() throws IOException {
        var _ = takeTurn(Long.MAX_VALUE);
        try (writer) {
            if (health.isGood()) {
                writer.trim();
            }
        } finally {
            endTurn();
        }
    }
}
