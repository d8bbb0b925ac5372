package dev.holdgate.ped.internal.backup;

import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.state.StateOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * Writes a large file on a disk that a running owner may share. It syncs as it goes, so that the log's syncs never wait
 * behind much of it, and it leaves room for a segment. Closing it leaves the file open.
 */
final class GuardedOutput extends OutputStream {
    private static final long SYNC_EVERY_BYTES = 1 << 20;

    private final Disk disk;
    private final Path directory;
    private final Disk.File file;
    private long position;
    private long checked;

    GuardedOutput(Disk disk, Path directory, Disk.File file) {
        this.disk = disk;
        this.directory = directory;
        this.file = file;
    }

    @Override
    public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (position + length > checked) {
            if (position > 0) {
                file.sync();
            }
            checked = position + length + SYNC_EVERY_BYTES;
            if (disk.usableBytes(directory) < StateOptions.DEFAULT_SEGMENT_BYTES + checked - position) {
                throw new IOException(directory + " has too little free space");
            }
        }
        file.write(position, bytes, offset, length);
        position += length;
    }
}
