package dev.holdgate.ped.internal.log;

import dev.holdgate.ped.internal.disk.Disk;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** The bytes of a gzip file, by position. A read that starts before the last one did has to inflate from the start. */
final class GzipSource implements Disk.Source {
    private static final int BUFFER_BYTES = 1 << 14;

    private final Disk.Source file;
    private final Path path;
    private @Nullable InputStream inflated;

    /** What the last read returned. The stream stands at its end. */
    private byte[] last = new byte[0];

    private long lastPosition;

    /** Takes over the file, whose path is for error messages. */
    GzipSource(Disk.Source file, Path path) {
        this.file = file;
        this.path = path;
    }

    @Override
    public int read(long position, byte[] into, int offset, int length) throws IOException {
        try {
            InputStream in = inflated == null || position < lastPosition ? restart() : inflated;
            while (lastPosition + last.length < position) {
                lastPosition += last.length;
                last = in.readNBytes((int) Math.min(BUFFER_BYTES, position - lastPosition));
                if (last.length == 0) {
                    return 0;
                }
            }
            int from = (int) (position - lastPosition);
            int kept = Math.min(last.length - from, length);
            System.arraycopy(last, from, into, offset, kept);
            if (kept == length) {
                return length;
            }
            int count = kept + in.readNBytes(into, offset + kept, length - kept);
            last = Arrays.copyOfRange(into, offset, offset + count);
            lastPosition = position;
            return count;
        } catch (ZipException | EOFException _) {
            throw new DamageException(path, "the compressed segment was changed or cut short");
        }
    }

    private InputStream restart() throws IOException {
        if (inflated != null) {
            inflated.close();
        }
        last = new byte[0];
        lastPosition = 0;
        inflated = new GZIPInputStream(file.stream(), BUFFER_BYTES);
        return inflated;
    }

    @Override
    public void close() throws IOException {
        try (file) {
            if (inflated != null) {
                inflated.close();
            }
        }
    }
}
