package dev.holdgate.cli.tensorfile;

import dev.holdgate.format.Utf8Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Reads part of a mapped file without a copy of all of it on the heap. */
final class SegmentInput extends InputStream {
    private final ByteBuffer bytes;

    private SegmentInput(MemorySegment segment) {
        this.bytes = segment.asByteBuffer();
    }

    static Reader utf8(MemorySegment segment) throws IOException {
        return Utf8Text.reader(new SegmentInput(segment));
    }

    @Override
    public int read() {
        return bytes.hasRemaining() ? Byte.toUnsignedInt(bytes.get()) : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        int count = Math.min(length, bytes.remaining());
        bytes.get(into, offset, count);
        return count == 0 && length > 0 ? -1 : count;
    }
}
