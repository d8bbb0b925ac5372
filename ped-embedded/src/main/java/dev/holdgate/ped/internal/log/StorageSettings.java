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
 * @param firstSegment the first segment that was at hand when the file was first written, or a loss was accepted; 0 if there is no file
 * @param archive the folder, of this log alone, that closed segments are moved to
 * @param formerArchives folders that take no more segments, latest first
 * @param retention null to keep everything
 */
public record StorageSettings(
        long firstSegment,
        @Nullable Path archive,
        List<ArchiveFolder> formerArchives,
        @Nullable Duration retention) {
    public static final String FILE = "log-settings";
    public static final Duration MIN_RETENTION = Duration.ofDays(1);
    public static final Duration MAX_RETENTION = Duration.ofDays(36_500);

    private static final String HEADER = "# holdgate log settings, version 1";
    private static final int MAX_BYTES = 1 << 16;
    private static final StorageSettings NONE = new StorageSettings(0, null, List.of(), null);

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
        List<ArchiveFolder> former = new ArrayList<>();
        Duration retention = null;
        for (String line : lines) {
            String[] parts = line.split(" ", 2);
            switch (parts[0]) {
                case "first-segment" -> first = Long.parseLong(parts[1]);
                case "archive" -> archive = Path.of(parts[1]);
                case "former-archive", "inherited-archive" -> {
                    String[] values = parts[1].split(" ", 2);
                    former.add(new ArchiveFolder(
                            Long.parseLong(values[0]), Path.of(values[1]), parts[0].equals("inherited-archive")));
                }
                case "retention-days" -> retention = Duration.ofDays(Long.parseLong(parts[1]));
                default -> throw new IllegalArgumentException();
            }
        }
        StorageSettings settings = new StorageSettings(first, archive, List.copyOf(former), retention);
        // A folder is known by its name after a move, and the root has none.
        if (first < 1
                || settings.folders().stream().anyMatch(folder -> folder.path().getFileName() == null)) {
            throw new IllegalArgumentException();
        }
        return settings;
    }

    public void write(LogFiles files) throws IOException {
        long first = withFirstSegment(files).firstSegment;
        StringBuilder text = new StringBuilder(HEADER + "\nfirst-segment " + first + "\n");
        if (archive != null) {
            text.append("archive " + archive + "\n");
        }
        for (ArchiveFolder old : formerArchives) {
            text.append(
                    (old.readOnly() ? "inherited" : "former") + "-archive " + old.before() + " " + old.path() + "\n");
        }
        if (retention != null) {
            text.append("retention-days " + retention.toDays() + "\n");
        }
        byte[] bytes = text.toString().getBytes(UTF_8);
        if (bytes.length > MAX_BYTES) {
            throw new IOException("the log's settings would be longer than " + MAX_BYTES + " bytes");
        }
        files.disk().replace(files.state().resolve(FILE), bytes);
    }

    /** Settings that have never been written take the log's start as it is now. */
    StorageSettings withFirstSegment(LogFiles files) throws IOException {
        return firstSegment > 0
                ? this
                : new StorageSettings(files.segments().first(), archive, formerArchives, retention);
    }

    public StorageSettings withRetention(@Nullable Duration period) {
        return new StorageSettings(firstSegment, archive, formerArchives, period);
    }

    /** Stops archiving. The segments below this number that are in the archive are still read from there. */
    public StorageSettings withoutArchive(long before) {
        List<ArchiveFolder> former = new ArrayList<>(formerArchives);
        if (archive != null) {
            former.addFirst(new ArchiveFolder(before, archive, false));
        }
        return new StorageSettings(firstSegment, null, List.copyOf(former), retention);
    }

    /** Returns those of a restored copy, which archives and deletes nothing, and only reads the original's folders. */
    public StorageSettings inherited(long firstHere) {
        List<ArchiveFolder> folders = folders().stream()
                .map(folder -> new ArchiveFolder(Math.min(folder.before(), firstHere), folder.path(), true))
                .toList();
        return new StorageSettings(firstSegment, null, folders, null);
    }

    /** Gives up the segments before the unbroken run that ends in the head's, and the folders that are not there. */
    public StorageSettings withoutMissing(LogStart start, Disk disk) throws IOException {
        List<ArchiveFolder> former = new ArrayList<>();
        for (ArchiveFolder folder : formerArchives) {
            if (disk.exists(folder.path())) {
                former.add(folder);
            }
        }
        Path kept = archive != null && disk.exists(archive) ? archive : null;
        return new StorageSettings(start.firstUnbroken(), kept, List.copyOf(former), retention);
    }

    /**
     * Archives to a folder of this log's in a directory, so that logs can share one. It takes up the folders that have
     * been moved there, and makes a new one unless the archive is among them. An owner never makes the folder, so it
     * cannot mistake an empty mount point for its archive.
     */
    public StorageSettings withArchiveIn(Path directory, LogFiles files, Head head) throws IOException {
        if (directory.toString().chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("the archive's path has a control character");
        }
        Disk disk = files.disk();
        StorageSettings found = withMovesTo(directory, disk);
        if (found.archive != null && directory.equals(found.archive.getParent()) && disk.exists(found.archive)) {
            return found;
        }
        UUID sink = files.sink(head);
        Path folder = directory.resolve(sink.toString());
        // Each folder has a name of its own, by which it is known after a move.
        for (int copy = 2; disk.exists(folder) || hasFolderNamedAs(folder); copy++) {
            folder = directory.resolve(sink + "." + copy);
        }
        disk.createDirectory(folder);
        disk.syncDirectory(directory);
        // The owner may have closed and moved another segment since the head was read.
        return new StorageSettings(
                firstSegment, folder, found.withoutArchive(head.segment() + 1).formerArchives, retention);
    }

    boolean hasFolderNamedAs(Path other) {
        return folders().stream().anyMatch(folder -> folder.path().endsWith(other.getFileName()));
    }

    private StorageSettings withMovesTo(Path directory, Disk disk) throws IOException {
        List<ArchiveFolder> found = new ArrayList<>();
        for (ArchiveFolder folder : folders()) {
            ArchiveFolder moved = folder.movedTo(directory);
            found.add(!disk.exists(folder.path()) && disk.exists(moved.path()) ? moved : folder);
        }
        Path current = archive == null ? null : found.removeFirst().path();
        return new StorageSettings(firstSegment, current, List.copyOf(found), retention);
    }

    /** Returns the archive and the former ones, in the order to look. */
    List<ArchiveFolder> folders() {
        return withoutArchive(Long.MAX_VALUE).formerArchives;
    }
}
