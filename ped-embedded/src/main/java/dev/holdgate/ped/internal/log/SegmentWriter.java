package dev.holdgate.ped.internal.log;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ped.internal.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Writes and syncs the journal's frames. Any call may be made again after it has failed.
 *
 * <p>Its monitor is held to write, and not to sync, so a write never waits for a sync. One thread at a time calls
 * {@link #sync} or {@link #close}, since the kernel reports a lost write only once.
 */
final class SegmentWriter implements Closeable {
    /** Syncing bytes that a file already had costs half as much as syncing its growth, so zeros go ahead. */
    private static final byte[] ZEROS = new byte[1 << 16];

    private static final int MAX_AHEAD_BYTES = 1 << 21;

    private final LogFiles files;
    private final NavigableMap<Long, OpenFile> open = new TreeMap<>();
    private volatile Cursor written;
    private volatile Cursor synced;
    private boolean syncFailed;

    private static final class OpenFile {
        final Disk.File file;
        long endOffset;
        long allocatedBytes;

        OpenFile(Disk.File file) {
            this.file = file;
        }
    }

    SegmentWriter(LogFiles files, Cursor end) {
        this.files = files;
        this.written = end;
        this.synced = end;
    }

    long writtenRecords() {
        return written.records();
    }

    long syncedBytes() {
        return synced.bytes();
    }

    /** Returns whether a sync has failed, so that nothing should be written before the next has replaced the file. */
    boolean hasLostWrites() {
        return syncFailed;
    }

    /** Makes the empty file of a later segment, and syncs its name. */
    void create(long segment) throws IOException {
        files.disk().delete(files.plain(segment));
        files.disk().open(files.plain(segment)).close();
        files.disk().syncDirectory(files.directory());
    }

    private synchronized OpenFile file(long segment) throws IOException {
        OpenFile found = open.get(segment);
        if (found == null) {
            found = new OpenFile(files.disk().open(files.plain(segment)));
            // A file is closed only when it has nothing unsynced, or is about to be replaced.
            found.endOffset = segment == synced.segment() ? synced.offset() : 0;
            open.put(segment, found);
        }
        return found;
    }

    synchronized void write(Cursor end) throws IOException {
        if (end.records() > written.records()) {
            written.readTo(end, (block, from, to) -> {
                OpenFile segment = file(block.segment);
                segment.file.write(block.offset + from, block.bytes, from, to - from);
                segment.endOffset = block.offset + to;
            });
            written = end;
        }
    }

    /** Syncs what has been written, and returns how many records that is. */
    long sync() throws IOException {
        Cursor end = syncFailed ? rewrite() : syncFiles();
        syncFailed = false;
        synced = end;
        closeBefore(end.segment());
        return end.records();
    }

    private Cursor syncFiles() throws IOException {
        Cursor end = written;
        for (long number = synced.segment(); number <= end.segment(); number++) {
            OpenFile segment = file(number);
            if (number < end.segment()) {
                segment.file.truncate(segment.endOffset);
            }
            // This stays set whatever the sync throws.
            syncFailed = true;
            segment.file.sync();
            syncFailed = false;
        }
        return end;
    }

    /**
     * After a failed sync the kernel may have dropped the writes, and still report that a later sync succeeded. So the
     * segment is replaced by a new file, with its synced part copied and the rest written from memory.
     */
    private synchronized Cursor rewrite() throws IOException {
        closeBefore(Long.MAX_VALUE);
        for (long each = synced.segment(); each <= written.segment(); each++) {
            long number = each;
            Path path = files.plain(number);
            files.disk().replace(path, out -> {
                copy(path, number == synced.segment() ? synced.offset() : 0, out);
                synced.readTo(written, (block, from, to) -> {
                    if (block.segment == number) {
                        out.write(block.offset + from, block.bytes, from, to - from);
                    }
                });
            });
        }
        return written;
    }

    private void copy(Path path, long length, Disk.File out) throws IOException {
        byte[] buffer = new byte[ZEROS.length];
        try (Disk.Source source = files.disk().read(path)) {
            for (long offset = 0; offset < length; offset += buffer.length) {
                int count = (int) Math.min(buffer.length, length - offset);
                if (source.read(offset, buffer, 0, count) < count) {
                    throw new DamageException(path, "the log has been cut back");
                }
                out.write(offset, buffer, 0, count);
            }
        }
    }

    /** Writes one piece of zeros, and returns whether it did. They are never more than this owner has appended. */
    synchronized boolean allocate() {
        OpenFile last = open.get(written.segment());
        if (last == null) {
            return false;
        }
        long from = Math.max(last.allocatedBytes, last.endOffset);
        if (from + ZEROS.length > last.endOffset + Math.min(written.bytes(), MAX_AHEAD_BYTES)) {
            return false;
        }
        last.allocatedBytes = from + ZEROS.length;
        try {
            last.file.write(from, ZEROS, 0, ZEROS.length);
            return true;
        } catch (IOException _) {
            // The zeros only save time, and the records may still have room.
            return false;
        }
    }

    /** Gives back the zeros after the last record. */
    synchronized void trim() throws IOException {
        OpenFile last = open.get(written.segment());
        if (last != null && last.allocatedBytes > last.endOffset) {
            last.file.truncate(last.endOffset);
        }
    }

    private synchronized void closeBefore(long segment) throws IOException {
        while (!open.isEmpty() && open.firstKey() < segment) {
            requireNonNull(open.remove(open.firstKey())).file.close();
        }
    }

    @Override
    public void close() throws IOException {
        closeBefore(Long.MAX_VALUE);
    }
}
