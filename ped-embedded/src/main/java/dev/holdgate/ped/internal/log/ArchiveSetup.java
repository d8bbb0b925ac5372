package dev.holdgate.ped.internal.log;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ped.internal.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;

/** Sets a log's archive, even if its disk is too full to take the settings. Its caller need not own the directory. */
public final class ArchiveSetup {
    /** With more room than this, a write did not fail for the lack of it. */
    private static final long FULL_BELOW_BYTES = 1 << 20;

    private static final int BUFFER_BYTES = 1 << 16;

    private ArchiveSetup() {}

    /** Stores the settings with an archive in a directory, and returns them. A failure leaves no empty folder. */
    public static StorageSettings run(StorageSettings settings, Path directory, LogFiles files, Head head)
            throws IOException {
        StorageSettings changed = settings.withFirstSegment(files).withArchiveIn(directory, files, head);
        Path folder = requireNonNull(changed.archive());
        Disk disk = files.disk();
        try {
            if (!changed.equals(StorageSettings.read(files))) {
                write(changed, folder, files, head);
            }
            return changed;
        } catch (IOException e) {
            if (settings.hasFolderNamedAs(folder)) {
                throw e;
            }
            if (!disk.list(folder).isEmpty()) {
                throw new IOException(
                        StateErrors.detail(e) + ". Segments were moved to " + folder
                                + " to make room: move them back, or name it to audits with --archive",
                        e);
            }
            try (Closeable _ = () -> disk.delete(folder)) {
                throw e;
            }
        }
    }

    private static void write(StorageSettings settings, Path folder, LogFiles files, Head head) throws IOException {
        while (true) {
            try {
                settings.write(files);
                return;
            } catch (IOException e) {
                Long oldest = files.segmentsHere().ceiling(1L);
                if (files.disk().usableBytes(files.state()) >= FULL_BELOW_BYTES
                        || oldest == null
                        || oldest >= head.segment()
                        || files.disk().exists(LogFiles.plain(folder, oldest))) {
                    throw e;
                }
                move(files.disk(), files.plain(oldest), LogFiles.plain(folder, oldest));
            }
        }
    }

    private static void move(Disk disk, Path from, Path to) throws IOException {
        try (Disk.Source source = disk.read(from)) {
            disk.replace(to, out -> {
                byte[] buffer = new byte[BUFFER_BYTES];
                long position = 0;
                for (int count; (count = source.read(position, buffer, 0, buffer.length)) > 0; position += count) {
                    out.write(position, buffer, 0, count);
                }
            });
        }
        disk.delete(from);
        disk.syncDirectory(from.resolveSibling(""));
    }
}
