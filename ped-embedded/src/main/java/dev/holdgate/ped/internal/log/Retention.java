package dev.holdgate.ped.internal.log;

import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogReader.Leaf;
import dev.holdgate.platform.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the oldest segments once they have been closed for the retention period. Their age is in budget time, which
 * never runs faster than real time, so a step of the wall clock deletes nothing. The wall clock must
 * agree too, in case an earlier run began on another machine whose clock was wrong. One thread at a time calls.
 */
final class Retention {
    private final LogFiles files;
    private final SigningKeys keys;
    private final Clock clock;
    private final LongSupplier budgetMillis;

    /** The last look at the oldest segment, which spares the archive another until it is due. */
    private @Nullable Oldest oldest;

    private record Oldest(long firstDeleted, long number, Entry.Time closed) {}

    Retention(LogSettings settings, Clock clock, LongSupplier budgetMillis) {
        this.files = settings.files();
        this.keys = settings.keys();
        this.clock = clock;
        this.budgetMillis = budgetMillis;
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
        if (!folder.equals(files.directory())) {
            files.disk().replace(folder.resolve(Deletion.FILE), note);
        }
        delete(number);
        return true;
    }

    private boolean isDue(Oldest segment, Duration period) {
        long byWallMillis = clock.wallMillis() - segment.closed.wallMillis();
        // A closing time in the future says nothing, and must not hold up every later deletion.
        return budgetMillis.getAsLong() - segment.closed.budgetMillis() >= period.toMillis()
                && (byWallMillis < 0 || byWallMillis >= period.toMillis());
    }

    private @Nullable Oldest findOldest(long headSegment) throws IOException {
        Deletion last = Deletion.read(files, keys.verifiers());
        long number = last == null ? 1 : last.lastSegment() + 1;
        long firstDeleted = last == null ? 1 : last.firstSegment();
        if (number > headSegment) {
            return null;
        }
        // A crash may have come between a note and its deletion.
        if (last != null) {
            delete(last.lastSegment());
            for (long left : files.segmentsHere().headSet(last.lastSegment())) {
                delete(left);
            }
        }
        if (!files.has(number)) {
            files.requireArchivesFor(number);
            number = files.segments().tailSet(number).first();
            firstDeleted = number;
        }
        return number < headSegment ? new Oldest(firstDeleted, number, closed(number)) : null;
    }

    /** Each segment restates budget time soon after its start, which is after the last record of the one before. */
    private Entry.Time closed(long number) throws IOException {
        long next = number + 1;
        LogPosition start = new LogPosition(next, 0, files.requireStart(next).index());
        try (LogReader reader = new LogReader(files, start, next, 0)) {
            for (Leaf leaf = reader.next(); leaf != null; leaf = reader.next()) {
                if (reader.decode(leaf) instanceof Entry.Time time) {
                    return time;
                }
            }
        }
        throw new DamageException(files.segment(next), "it does not say when the segment before it was closed");
    }

    private void delete(long number) throws IOException {
        Disk disk = files.disk();
        List<Path> folders = new ArrayList<>(files.archivesFor(number));
        folders.add(files.directory());
        for (Path folder : folders) {
            Path compressed = LogFiles.compressed(folder, number);
            for (Path file : List.of(LogFiles.plain(folder, number), compressed, Disk.draftOf(compressed))) {
                if (disk.exists(file)) {
                    disk.delete(file);
                    disk.syncDirectory(folder);
                }
            }
        }
    }
}
