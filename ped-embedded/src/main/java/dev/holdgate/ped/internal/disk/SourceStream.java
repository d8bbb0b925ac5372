package dev.holdgate.ped.internal.disk;

import java.io.IOException;
import java.io.InputStream;

/** Reads a file from its start. */
final class SourceStream extends InputStream {
    private final Disk.Source source;
    private long position;

    SourceStream(Disk.Source source) {
        this.source = source;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = source.read(position, into, offset, length);
        position += count;
        return count == 0 && length > 0 ? -1 : count;
    }
}
