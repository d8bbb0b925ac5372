package dev.holdgate.ped.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.format.Utf8Text;
import dev.holdgate.ped.internal.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where a log's closed segments go, and how long they stay. It is a file in the state directory, so it reaches every
 * owner and reader. It is replaced by a rename, so its writer need not own the directory.
 *
 * @param firstSegment the first segment that was at hand when the file was first written; 0 if there is no file
 * @param archive the folder, of this log alone, that closed segments are moved to
 * @param formerArchives folders that are only read now, latest first
 * @param retention null to keep everything
 */
public record StorageSettings(
        long firstSegment,
        @Nullable Path archive,
        List<FormerArchive> formerArchives,
        @Nullable Duration retention) {
    public static final String FILE = "log-settings";
    public static final Duration MIN_RETENTION = Duration.ofDays(1);
    public static final Duration MAX_RETENTION = Duration.ofDays(36_500);

    private static final String HEADER = "# holdgate log settings, version 1";
    private static final int MAX_BYTES = 1 << 16;
    private static final StorageSettings NONE = new StorageSettings(0, null, List.of(), null);

    /** Only its segments below a number are this log's. After a restore, the later ones are of the history that was lost. */
    public record FormerArchive(long before, Path folder) {}

    public StorageSettings {
        if (retention != null && (retention.compareTo(MIN_RETENTION) < 0 || retention.compareTo(MAX_RETENTION) > 0)) {
            throw new IllegalArgumentException("a retention period is from 1 to " + MAX_RETENTION.toDays() + " days");
        }
    }

    public static StorageSettings read(LogFiles files) throws IOException {
        Path file = files.state().resolve(FILE);
        byte[] bytes = files.disk().readAll(file, MAX_BYTES);
        if (bytes == null) {
            return NONE;
        }
        List<String> lines = Utf8Text.ofFile(bytes, file.toString()).lines().toList();
        if (lines.isEmpty() || !lines.getFirst().equals(HEADER)) {
            throw new IOException(file + " is damaged or of a later version: it does not begin \"" + HEADER + '"');
        }
        try {
            return parse(lines.subList(1, lines.size()));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException _) {
            throw new IOException(
                    file + " is damaged: delete it, and make the settings again with `holdgate log settings`");
        }
    }

    private static StorageSettings parse(List<String> lines) {
        long first = 1;
        Path archive = null;
        List<FormerArchive> former = new ArrayList<>();
        Duration retention = null;
        for (String line : lines) {
            String[] parts = line.split(" ", 2);
            switch (parts[0]) {
                case "first-segment" -> first = Long.parseLong(parts[1]);
                case "archive" -> archive = Path.of(parts[1]);
                case "former-archive" -> {
                    String[] values = parts[1].split(" ", 2);
                    former.add(new FormerArchive(Long.parseLong(values[0]), Path.of(values[1])));
                }
                case "retention-days" -> retention = Duration.ofDays(Long.parseLong(parts[1]));
                default -> throw new IllegalArgumentException();
            }
        }
        return new StorageSettings(first, archive, List.copyOf(former), retention);
    }

    public void write(LogFiles files) throws IOException {
        long first = firstSegment > 0 ? firstSegment : files.segments().first();
        StringBuilder text = new StringBuilder(HEADER + "\nfirst-segment " + first + "\n");
        if (archive != null) {
            text.append("archive " + archive + "\n");
        }
        formerArchives.forEach(old -> text.append("former-archive " + old.before() + " " + old.folder() + "\n"));
        if (retention != null) {
            text.append("retention-days " + retention.toDays() + "\n");
        }
        byte[] bytes = text.toString().getBytes(UTF_8);
        if (bytes.length > MAX_BYTES) {
            throw new IOException("the log's settings would be longer than " + MAX_BYTES + " bytes");
        }
        files.disk().replace(files.state().resolve(FILE), bytes);
    }

    public StorageSettings withRetention(@Nullable Duration period) {
        return new StorageSettings(firstSegment, archive, formerArchives, period);
    }

    /** Stops archiving. The segments below this number that are in the archive are still read from there. */
    public StorageSettings withoutArchive(long before) {
        List<FormerArchive> former = new ArrayList<>(formerArchives);
        if (archive != null) {
            former.addFirst(new FormerArchive(before, archive));
        }
        return new StorageSettings(firstSegment, null, List.copyOf(former), retention);
    }

    /**
     * Makes a new folder for this log in a directory, so that logs can share one, and archives to it. An owner never
     * makes the folder, so it cannot mistake an empty mount point for its archive.
     */
    public StorageSettings withArchiveIn(Path directory, LogFiles files, Head head) throws IOException {
        Disk disk = files.disk();
        if (archive != null && directory.equals(archive.getParent()) && disk.exists(archive)) {
            return this;
        }
        if (directory.toString().chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("the archive's path has a control character");
        }
        UUID sink = files.sink(head);
        Path folder = directory.resolve(sink.toString());
        for (int copy = 2; disk.exists(folder); copy++) {
            folder = directory.resolve(sink + "." + copy);
        }
        disk.createDirectory(folder);
        disk.syncDirectory(directory);
        // The owner may have closed and moved another segment since the head was read.
        return new StorageSettings(firstSegment, folder, withoutArchive(head.segment() + 1).formerArchives, retention);
    }

    /** Returns the folders in which a segment may be, in the order to look. */
    public List<Path> foldersFor(long segment) {
        List<Path> folders = new ArrayList<>(archive == null ? List.of() : List.of(archive));
        formerArchives.stream().filter(old -> segment < old.before()).forEach(old -> folders.add(old.folder()));
        return folders;
    }
}
