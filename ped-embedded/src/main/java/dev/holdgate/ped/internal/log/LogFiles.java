package dev.holdgate.ped.internal.log;

import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogReader.Leaf;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the log of a state directory lies. Segments are numbered from 1.
 *
 * <p>A closed segment is compressed under its own name, and may go to an archive. Each new copy is there before the old one goes, and
 * this class looks in the same order, so it finds a segment that the owner is moving.
 *
 * @param archives directories that old segments have been moved to, besides those in the {@link StorageSettings}
 */
public record LogFiles(Disk disk, Path state, List<Path> archives) {
    public static final String LOG = "log";
    public static final String HEAD = "head";

    private static final int DIGITS = 12;

    private static final Pattern SEGMENT_NAME = Pattern.compile("[0-9]{" + DIGITS + "}\\.seg");

    /** Room for a segment's first record, whose frontier has at most 63 hashes. */
    private static final int FIRST_FRAME_BYTES = 4096;

    /** A segment's file as it is stored, open for reading. It stays readable if the owner moves the segment. */
    public record Stored(Path path, Disk.Source source, boolean isCompressed) {}

    public LogFiles(Disk disk, Path state) {
        this(disk, state, List.of());
    }

    public Path directory() {
        return state.resolve(LOG);
    }

    /** Returns how much this process may still write to the log's disk. */
    public long freeBytes() {
        return directory().toFile().getUsableSpace();
    }

    public Path head() {
        return state.resolve(HEAD);
    }

    /** Returns where the owner writes a segment. */
    public Path plain(long number) {
        return plain(directory(), number);
    }

    static Path plain(Path folder, long number) {
        String digits = Long.toString(number);
        return folder.resolve("0".repeat(Math.max(0, DIGITS - digits.length())) + digits + ".seg");
    }

    /** Returns where a segment is now, or else where the owner would write it. To read it, use {@link #open}. */
    public Path segment(long number) throws IOException {
        Path found = find(number);
        return found == null ? plain(number) : found;
    }

    public boolean has(long segment) throws IOException {
        return find(segment) != null;
    }

    /** Returns whether a segment is in the state directory. It touches no archive. */
    public boolean hasHere(long segment) throws IOException {
        return findIn(List.of(directory()), segment) != null;
    }

    private @Nullable Path find(long number) throws IOException {
        Path here = findIn(List.of(directory()), number);
        return here == null ? findIn(archivesFor(number), number) : here;
    }

    private @Nullable Path findIn(List<Path> folders, long number) throws IOException {
        for (Path folder : folders) {
            if (disk.exists(plain(folder, number))) {
                return plain(folder, number);
            }
        }
        return null;
    }

    private List<Path> archivesFor(long number) throws IOException {
        return folders().stream()
                .filter(each -> number < each.before())
                .map(ArchiveFolder::path)
                .toList();
    }

    /** Returns every archive folder, in the order to look. A directory that the user names may hold moved folders. */
    List<ArchiveFolder> folders() throws IOException {
        List<ArchiveFolder> stored = StorageSettings.read(this).folders();
        List<ArchiveFolder> all = new ArrayList<>();
        for (Path named : archives) {
            all.add(new ArchiveFolder(Long.MAX_VALUE, named, true));
            stored.forEach(folder -> all.add(folder.movedTo(named)));
        }
        all.addAll(stored);
        return all;
    }

    /** Returns a folder that may hold a segment and is not there, so that the segment's absence shows nothing. */
    @Nullable
    Path absentArchive(long number) throws IOException {
        for (ArchiveFolder folder : StorageSettings.read(this).folders()) {
            boolean found = number >= folder.before() || disk.exists(folder.path());
            for (Path named : archives) {
                found |= disk.exists(folder.movedTo(named).path());
            }
            if (!found) {
                return folder.path();
            }
        }
        return null;
    }

    /** Opens a segment's file, wherever it is, or returns null if it is not at hand. */
    public @Nullable Stored openStored(long number) throws IOException {
        Path gone = null;
        for (Path file = find(number); file != null && !file.equals(gone); file = find(number)) {
            try {
                return stored(file);
            } catch (NoSuchFileException _) {
                gone = file;
            }
        }
        return null;
    }

    /** A frame starts with a zero, the top byte of its length, so it cannot be taken for gzip. */
    private Stored stored(Path file) throws IOException {
        Disk.Source source = disk.read(file);
        try {
            byte[] start = new byte[2];
            var _ = source.read(0, start, 0, start.length);
            return new Stored(file, source, start[0] == 0x1f && start[1] == (byte) 0x8b);
        } catch (IOException | RuntimeException e) {
            try (source) {
                throw e;
            }
        }
    }

    /** Returns whether a segment is in the state directory, and not compressed. */
    public boolean hasPlain(long number) throws IOException {
        try {
            Stored stored = stored(plain(number));
            stored.source().close();
            return !stored.isCompressed();
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    /** Opens a segment's frames, wherever and however they are stored. */
    public Disk.Source open(long number) throws IOException {
        Stored stored = openStored(number);
        if (stored == null) {
            throw new NoSuchFileException(plain(number).toString());
        }
        return stored.isCompressed() ? new GzipSource(stored.source(), stored.path()) : stored.source();
    }

    /** Returns the numbers of all segments at hand. Its cost grows with the log, so opening a state never calls it. */
    public NavigableSet<Long> segments() throws IOException {
        NavigableSet<Long> numbers = segmentsHere();
        for (ArchiveFolder folder : folders()) {
            numbers.addAll(segmentsIn(folder.path()).headSet(folder.before()));
        }
        return numbers;
    }

    /** Returns the numbers of the segments in the state directory. */
    public NavigableSet<Long> segmentsHere() throws IOException {
        return segmentsIn(directory());
    }

    private NavigableSet<Long> segmentsIn(Path folder) throws IOException {
        NavigableSet<Long> numbers = new TreeSet<>();
        for (String name : disk.exists(folder) ? disk.list(folder) : List.<String>of()) {
            if (SEGMENT_NAME.matcher(name).matches()) {
                numbers.add(Long.parseLong(name, 0, DIGITS, 10));
            }
        }
        return numbers;
    }

    /** Returns whether the log has more than the one record that setting it up writes. */
    public boolean hasGrown() throws IOException {
        NavigableSet<Long> numbers = segmentsHere();
        if (numbers.isEmpty()) {
            return false;
        }
        try (SegmentReader reader = new SegmentReader(this, numbers.last())) {
            byte[] first = reader.body(0);
            return numbers.last() > 1 || !reader.isBlankFrom(first == null ? 0 : Frames.HEADER_BYTES + first.length);
        }
    }

    /** Returns a segment's first record, or null if the segment is missing or does not start with its own. */
    Entry.@Nullable Segment start(long number) throws IOException {
        if (!has(number)) {
            return null;
        }
        try (Disk.Source source = open(number)) {
            byte[] bytes = new byte[FIRST_FRAME_BYTES];
            byte[] body = Frames.body(bytes, 0, source.read(0, bytes, 0, bytes.length), number, 0);
            return body != null && EntryCodec.decode(body) instanceof Entry.Segment start && start.number() == number
                    ? start
                    : null;
        } catch (MalformedCborException _) {
            return null;
        }
    }

    /** Returns the log's ID. */
    public UUID sink(Head head) throws IOException {
        return requireStart(head.segment()).sink();
    }

    /** Returns a segment's first record, which must be there. */
    Entry.Segment requireStart(long number) throws IOException {
        Entry.Segment start = start(number);
        if (start == null) {
            throw new DamageException(
                    segment(number),
                    has(number)
                            ? "the first record, at offset 0, is not this segment's start"
                            : "the segment is missing");
        }
        return start;
    }

    /** Returns when a segment was closed, by the time that the next one restates soon after its start. */
    Entry.Time closed(long number) throws IOException {
        long next = number + 1;
        LogPosition start = new LogPosition(next, 0, requireStart(next).index());
        try (LogReader reader = new LogReader(this, start, next, 0)) {
            for (Leaf leaf = reader.next(); leaf != null; leaf = reader.next()) {
                if (reader.decode(leaf) instanceof Entry.Time time) {
                    return time;
                }
            }
        }
        throw new DamageException(segment(next), "it does not say when the segment before it was closed");
    }

    /** Returns the start of the segment, up to {@code last}, that holds a record, or null if it is not at hand. */
    public Entry.@Nullable Segment holding(long index, long last) throws IOException {
        Entry.Segment found = null;
        for (long low = 1, high = last; low <= high; ) {
            long middle = high == last ? last : (low + high) >>> 1;
            Entry.Segment start = has(middle) ? requireStart(middle) : null;
            if (start != null && start.index() > index) {
                high = middle - 1;
            } else {
                found = start;
                low = middle + 1;
            }
        }
        return found;
    }

    public DamageException damage(LogPosition place, String problem) throws IOException {
        return new DamageException(segment(place.segment()), place, problem);
    }
}
