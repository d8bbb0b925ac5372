package dev.holdgate.ped.internal.log;

import dev.holdgate.ped.internal.disk.Disk;
import java.io.IOException;

/** Makes the files of a log that was not closed end where its records do. A crash may interrupt it at any point. */
final class Repair {
    private static final int CHUNK_BYTES = 1 << 16;

    private Repair() {}

    static void tail(LogFiles files, Scan found) throws IOException {
        for (long number = found.lastSegment(); number > found.end().segment(); number--) {
            files.disk().delete(files.plain(number));
        }
        for (long number = found.head().segment(); number <= found.lastSegment(); number++) {
            files.disk().delete(Disk.draftOf(files.plain(number)));
        }
        files.disk().syncDirectory(files.directory());
        LogPosition from = found.afterHead();
        for (long number = Math.max(from.segment(), found.head().segment());
                number <= found.end().segment();
                number++) {
            boolean last = number == found.end().segment();
            if (!last && !files.disk().exists(files.plain(number))) {
                // A copy of the directory has an old head, and this segment was synced before it was compressed.
                continue;
            }
            try (Disk.Source source = files.disk().read(files.plain(number));
                    Disk.File file = files.disk().open(files.plain(number))) {
                if (last) {
                    file.truncate(found.end().offset());
                }
                writeAgain(source, file, number == from.segment() ? from.offset() : 0);
                file.sync();
            }
        }
    }

    /** After a failed sync, the kernel may serve bytes that it will never write unless they are written again. */
    private static void writeAgain(Disk.Source source, Disk.File file, long from) throws IOException {
        byte[] chunk = new byte[CHUNK_BYTES];
        long offset = from;
        for (int length; (length = source.read(offset, chunk, 0, chunk.length)) > 0; offset += length) {
            file.write(offset, chunk, 0, length);
        }
    }
}
