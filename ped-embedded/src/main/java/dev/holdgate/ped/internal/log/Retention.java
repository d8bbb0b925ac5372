package dev.holdgate.ped.internal.log;

import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.platform.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the oldest segments once they have been closed for the retention period. Their age is in certain time,
 * which no wrong wall clock can advance, and the wall clock must agree. It passes over the segments in a read-only
 * archive, and changes nothing there. One thread at a time calls.
 */
final class Retention {
    private final LogFiles files;
    private final SigningKeys keys;
    private final Clock clock;
    private final LongSupplier certainMillis;

    /** The last look at the oldest segment, which spares the archive another until it is due. */
    private @Nullable Oldest oldest;

    private record Oldest(long firstDeleted, long number, Entry.Time closed) {}

    Retention(LogSettings settings, Clock clock, LongSupplier certainMillis) {
        this.files = settings.files();
        this.keys = settings.keys();
        this.clock = clock;
        this.certainMillis = certainMillis;
    }

    /** Deletes the oldest segment if it is due and comes before the head's, and returns whether it did. */
    boolean deleteOldest(Duration period, long headSegment) throws IOException {
        if (oldest != null && !isDue(oldest, period)) {
            return false;
        }
        oldest = findOldest(headSegment);
        if (oldest == null || !isDue(oldest, period)) {
            return false;
        }
        long number = oldest.number;
        TreeRoot after = TreeRoot.before(files, number + 1);
        byte[] note = new Deletion(
                        oldest.firstDeleted, number, after.records(), after.hash(), period.toDays(), clock.wallMillis())
                .sign(keys.signer());
        Path folder = files.segment(number).resolveSibling("");
        files.disk().replace(files.directory().resolve(Deletion.FILE), note);
        if (ownArchives(number).contains(folder)) {
            files.disk().replace(folder.resolve(Deletion.FILE), note);
        }
        delete(number);
        return true;
    }

    private boolean isDue(Oldest segment, Duration period) {
        long byWallMillis = clock.wallMillis() - segment.closed.wallMillis();
        // A closing time in the future says nothing, and must not hold up every later deletion.
        return certainMillis.getAsLong() - segment.closed.certainMillis() >= period.toMillis()
                && (byWallMillis < 0 || byWallMillis >= period.toMillis());
    }

    private @Nullable Oldest findOldest(long headSegment) throws IOException {
        LogStart start = new LogStart(files, keys.verifiers(), headSegment);
        Deletion last = start.deletion();
        if (start.afterDeleted() > headSegment) {
            return null;
        }
        // A crash may have come between a note and its deletion.
        if (last != null) {
            delete(last.lastSegment());
            for (long left : files.segmentsHere().headSet(last.lastSegment())) {
                delete(left);
            }
        }
        long number = start.first();
        if (number > start.afterDeleted()) {
            start.requireArchiveOf(start.afterDeleted());
        }
        long firstDeleted = last != null && number == start.afterDeleted() ? last.firstSegment() : number;
        return number < headSegment ? new Oldest(firstDeleted, number, files.closed(number)) : null;
    }

    private List<Path> ownArchives(long number) throws IOException {
        return files.folders().stream()
                .filter(folder -> !folder.readOnly() && number < folder.before())
                .map(ArchiveFolder::path)
                .toList();
    }

    private void delete(long number) throws IOException {
        Disk disk = files.disk();
        List<Path> folders = new ArrayList<>(ownArchives(number));
        folders.add(files.directory());
        for (Path folder : folders) {
            Path segment = LogFiles.plain(folder, number);
            for (Path file : List.of(segment, Disk.draftOf(segment))) {
                if (disk.exists(file)) {
                    disk.delete(file);
                    disk.syncDirectory(folder);
                }
            }
        }
    }
}
