package dev.holdgate.ped.internal.backup;

import static dev.holdgate.ped.internal.log.LogFiles.HEAD;
import static dev.holdgate.ped.internal.log.LogFiles.LOG;

import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.Deletion;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.LogPosition;
import dev.holdgate.ped.internal.log.LogStart;
import dev.holdgate.ped.internal.log.Scan;
import dev.holdgate.ped.internal.state.RestoreMarks;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Copies a state directory into one ZIP file, with no lock and no pause for its owner.
 *
 * <p>The copy is a state that a crash could have left. That takes an order: the reserve before the log, since the owner
 * clears it once the log has its revocations; the head before the records that it covers; and every other file after
 * the log, since the owner writes a key, a secret or a record of rules before a record relies on it.
 */
public final class Backup {
    private static final String RESERVE = "reserve";

    /** These belong to a process or to the file system, and not to the state. */
    static final Set<String> NEVER_COPIED =
            Set.of(Disk.LOCK, Disk.OWNER, "control", "setup", "lost+found", RestoreMarks.UNFINISHED);

    private static final Set<String> COPIED_APART = Set.of(RESERVE, HEAD, LOG, KeyDirectory.NAME, Manifest.NAME);
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int MAX_DEPTH = 16;
    private static final int MAX_KEY_FILE_BYTES = 1 << 20;

    private final LogFiles files;
    private final Disk disk;
    private final ZipOutputStream zip;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private long entries;

    /**
     * What a backup holds.
     *
     * @param segmentsLeftOut how many that retention has not deleted are archived or missing, and are not in it
     */
    public record Result(Manifest manifest, long segmentsLeftOut) {}

    private Backup(LogFiles files, ZipOutputStream zip) {
        this.files = files;
        this.disk = files.disk();
        this.zip = zip;
    }

    /** Writes a file that only its owner can read. It appears whole or not at all. */
    public static Result write(LogFiles files, Path target, boolean withArchive, Instant now) throws IOException {
        RestoreMarks.requireNoneUnfinished(files);
        Disk disk = files.disk();
        Path folder = target.toAbsolutePath().resolveSibling("");
        // A name of its own keeps two backups, and a file of the user's, out of each other's way.
        Path draft = folder.resolve(
                "." + target.getFileName() + "." + ProcessHandle.current().pid() + ".new");
        List<Result> result = new ArrayList<>();
        try (Closeable _ = () -> disk.delete(draft)) {
            disk.create(draft, file -> {
                try (ZipOutputStream zip = new ZipOutputStream(
                        new BufferedOutputStream(new GuardedOutput(disk, folder, file), BUFFER_BYTES))) {
                    result.add(new Backup(files, zip).copy(withArchive, now));
                }
            });
            disk.rename(draft, target.toAbsolutePath());
        }
        disk.syncDirectory(folder);
        return result.getFirst();
    }

    private Result copy(boolean withArchive, Instant now) throws IOException {
        if (!addFile(files.state().resolve(RESERVE))) {
            throw new DamageException(files.state().resolve(RESERVE), "the reserve for revocations is missing");
        }
        Scan recent = addHead();
        LogStart start = new LogStart(files, publicKeys(), recent.head().segment());
        List<Long> added = new ArrayList<>();
        for (long number = withArchive ? start.first() : start.firstHere();
                number <= recent.end().segment();
                number++) {
            if (addSegment(number, recent.end())) {
                added.add(number);
            }
        }
        addFile(files.directory().resolve(Deletion.FILE));
        List<Verifier> keys = addKeys();
        for (String name : disk.list(files.state())) {
            if (!NEVER_COPIED.contains(name) && !COPIED_APART.contains(name)) {
                addTree(files.state().resolve(name), 0);
            }
        }
        Manifest manifest =
                new Manifest(recent.head().checkpoint().origin(), recent.end().index(), now, entries);
        add(Manifest.NAME, new ByteArrayInputStream(manifest.encode()), Long.MAX_VALUE);

        Deletion deletion = Deletion.read(files, keys);
        long deleted = deletion == null ? 0 : deletion.lastSegment();
        added.removeIf(number -> number <= deleted);
        long leftOut = recent.end().segment() - deleted - added.size();
        if (withArchive && leftOut > 0) {
            start.requireArchiveOf(deleted + 1);
        }
        return new Result(manifest, leftOut);
    }

    /** Checks as much of the log as a start-up does, which also finds where its last whole record ends. */
    private Scan addHead() throws IOException {
        while (true) {
            byte[] head = Head.load(files);
            List<Verifier> keys = publicKeys();
            try {
                Scan scan = Scan.recent(files, keys, Head.read(files, head, keys), null, (_, _) -> {});
                add(HEAD, new ByteArrayInputStream(head), head.length);
                return scan;
            } catch (DamageException e) {
                // A key that came into force meanwhile may have signed what was read.
                if (keys.equals(publicKeys())) {
                    throw e;
                }
            }
        }
    }

    private boolean addSegment(long number, LogPosition end) throws IOException {
        if (number == end.segment()) {
            try (Disk.Source frames = files.open(number)) {
                add(LOG + "/" + files.plain(number).getFileName(), frames.stream(), end.offset());
            }
            return true;
        }
        LogFiles.Stored stored = files.openStored(number);
        if (stored == null) {
            return false;
        }
        try (Disk.Source file = stored.source()) {
            add(
                    LOG + "/" + stored.path().getFileName(),
                    file.stream(),
                    Long.MAX_VALUE,
                    stored.isCompressed() ? Deflater.NO_COMPRESSION : Deflater.BEST_SPEED);
        }
        return true;
    }

    /** A rotation deletes the old private key, so the files are read again if the list changes meanwhile. */
    private List<Verifier> addKeys() throws IOException {
        Path directory = files.state().resolve(KeyDirectory.NAME);
        while (true) {
            List<Verifier> keys = publicKeys();
            Map<String, byte[]> found = new TreeMap<>();
            for (String name : disk.list(directory)) {
                try {
                    byte[] bytes = isDraft(name) ? null : disk.readAll(directory.resolve(name), MAX_KEY_FILE_BYTES);
                    if (bytes != null) {
                        found.put(KeyDirectory.NAME + "/" + name, bytes);
                    }
                } catch (NoSuchFileException _) {
                    // It was rotated away.
                }
            }
            if (keys.equals(publicKeys())) {
                for (Map.Entry<String, byte[]> file : found.entrySet()) {
                    add(file.getKey(), new ByteArrayInputStream(file.getValue()), Long.MAX_VALUE);
                }
                return keys;
            }
        }
    }

    private List<Verifier> publicKeys() throws IOException {
        return KeyDirectory.publicKeys(files.state().resolve(KeyDirectory.NAME));
    }

    private static boolean isDraft(String name) {
        return name.endsWith(".new") || name.endsWith(".tmp");
    }

    private void addTree(Path path, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw new IOException(path + " is more than " + MAX_DEPTH + " directories deep, or in a loop of links");
        }
        if (Files.isDirectory(path)) {
            for (String name : disk.list(path)) {
                addTree(path.resolve(name), depth + 1);
            }
        } else if (Files.isRegularFile(path) && !isDraft(path.toString())) {
            addFile(path);
        }
    }

    /** Returns false if the file is not there, as when a client has just been removed. */
    private boolean addFile(Path path) throws IOException {
        Disk.Source file;
        try {
            file = disk.read(path);
        } catch (NoSuchFileException _) {
            return false;
        }
        try (file) {
            add(files.state().relativize(path).toString(), file.stream(), Long.MAX_VALUE);
        }
        return true;
    }

    private void add(String name, InputStream bytes, long most) throws IOException {
        add(name, bytes, most, Deflater.BEST_SPEED);
    }

    private void add(String name, InputStream bytes, long most, int level) throws IOException {
        zip.setLevel(level);
        zip.putNextEntry(new ZipEntry(name));
        long left = most;
        for (int count; (count = bytes.readNBytes(buffer, 0, (int) Math.min(buffer.length, left))) > 0; left -= count) {
            zip.write(buffer, 0, count);
        }
        zip.closeEntry();
        entries++;
    }
}
