package dev.holdgate.ped.internal.log;

import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the frames of one segment through a buffer. The owner may be appending to it meanwhile. */
final class SegmentReader implements Closeable {
    private static final int BUFFER_BYTES = 1 << 16;

    /** The most that the body of an {@link Entry.Synced} takes. */
    private static final int SYNCED_BYTES = 11;

    private final Disk.Source source;
    private final long number;
    private byte[] buffer = new byte[BUFFER_BYTES];
    private long bufferOffset;
    private int buffered;

    SegmentReader(LogFiles files, long number) throws IOException {
        this.source = files.open(number);
        this.number = number;
    }

    /** Returns the body of the frame at an offset, or null if no good frame is there. */
    byte @Nullable [] body(long offset) throws IOException {
        int length = length(offset);
        if (length <= 0 || length > Frames.MAX_BODY_BYTES) {
            return null;
        }
        int at = load(offset, Frames.HEADER_BYTES + length);
        return Frames.body(buffer, at, buffered, number, offset);
    }

    /** Makes later calls see what has been written since earlier ones. */
    void forget() {
        buffered = 0;
    }

    /** Returns whether only zeros, if anything, lie at and after an offset. */
    boolean isBlankFrom(long offset) throws IOException {
        for (long next = offset; ; next++) {
            int at = load(next, 1);
            if (at == buffered || buffer[at] != 0) {
                return at == buffered;
            }
        }
    }

    /** Returns whether a record anywhere from this offset on says that the record at an index had been synced. */
    boolean saysSynced(long index, long offset) throws IOException {
        for (long next = offset; load(next, 1) < buffered; next++) {
            int length = length(next);
            if (length > 0 && length <= SYNCED_BYTES && syncedRecords(body(next)) > index) {
                return true;
            }
        }
        return false;
    }

    private static long syncedRecords(byte @Nullable [] body) {
        try {
            return body != null && EntryCodec.decode(body) instanceof Entry.Synced(long records) ? records : 0;
        } catch (MalformedCborException _) {
            return 0;
        }
    }

    private int length(long offset) throws IOException {
        int at = load(offset, Frames.HEADER_BYTES);
        return buffered - at < Frames.HEADER_BYTES ? 0 : Frames.length(buffer, at);
    }

    /** Brings in as much of a range as the file has, and returns where it starts in the buffer. */
    private int load(long offset, int length) throws IOException {
        if (offset < bufferOffset || offset + length > bufferOffset + buffered) {
            if (length > buffer.length) {
                buffer = new byte[length];
            }
            bufferOffset = offset;
            buffered = source.read(offset, buffer, 0, buffer.length);
        }
        return (int) (offset - bufferOffset);
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
