package dev.holdgate.ped.internal.log;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.holdgate.ped.internal.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * Writes a gzip file (RFC 1952) whose header has a note, which the JDK's own writer cannot. The header has a fixed size
 * and is written last.
 *
 * <pre>
 * 1f 8b 08 06 00 00 00 00 00 ff | 4100: u16le | "HG" | 4096: u16le | note, then zeros | header's CRC: u16le
 * </pre>
 */
final class GzipWriter implements Closeable {
    private static final int NOTE_BYTES = 4096;
    private static final byte[] START = {0x1f, (byte) 0x8b, 8, 6, 0, 0, 0, 0, 0, -1, 4, 16, 'H', 'G', 0, 16};
    private static final int HEADER_BYTES = START.length + NOTE_BYTES + Short.BYTES;

    /** Hashes and checksums do not shrink, so higher levels take much longer and gain little. */
    private static final int LEVEL = 3;

    private final Disk.File file;
    private final Deflater deflater = new Deflater(LEVEL, true);
    private final CRC32 crc = new CRC32();
    private final byte[] buffer = new byte[1 << 16];
    private long position = HEADER_BYTES;

    /** Takes over an empty file. */
    GzipWriter(Disk.File file) {
        this.file = file;
    }

    /** Returns the note of such a file, or no bytes if it has another kind of header. */
    static byte[] note(Disk.Source source) throws IOException {
        byte[] header = new byte[HEADER_BYTES];
        if (source.read(0, header, 0, header.length) < header.length
                || !Arrays.equals(header, 0, START.length, START, 0, START.length)) {
            return new byte[0];
        }
        int end = START.length;
        while (end < START.length + NOTE_BYTES && header[end] != 0) {
            end++;
        }
        return Arrays.copyOfRange(header, START.length, end);
    }

    /** Compresses some more, and syncs it, so that no sync of the log has to wait behind much of this file. */
    void write(byte[] bytes, int length) throws IOException {
        crc.update(bytes, 0, length);
        deflater.setInput(bytes, 0, length);
        while (!deflater.needsInput()) {
            drain();
        }
        file.sync();
    }

    /** Completes the file and syncs it. */
    void finish(byte[] note) throws IOException {
        if (note.length > NOTE_BYTES) {
            throw new IOException("the name of the log's key is too long for a segment's summary");
        }
        deflater.finish();
        while (!deflater.finished()) {
            drain();
        }
        ByteBuffer trailer = ByteBuffer.allocate(2 * Integer.BYTES);
        trailer.order(LITTLE_ENDIAN).putInt((int) crc.getValue()).putInt((int) deflater.getBytesRead());
        file.write(position, trailer.array(), 0, trailer.capacity());

        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        header.order(LITTLE_ENDIAN).put(START).put(note);
        CRC32 check = new CRC32();
        check.update(header.array(), 0, HEADER_BYTES - Short.BYTES);
        header.putShort(HEADER_BYTES - Short.BYTES, (short) check.getValue());
        file.write(0, header.array(), 0, HEADER_BYTES);
        file.sync();
    }

    private void drain() throws IOException {
        int length = deflater.deflate(buffer);
        if (length > 0) {
            file.write(position, buffer, 0, length);
            position += length;
        }
    }

    @Override
    public void close() throws IOException {
        deflater.end();
        file.close();
    }
}
