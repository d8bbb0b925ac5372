package dev.holdgate.ped.internal.backup;

import dev.holdgate.ped.internal.disk.Disk;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A backup that is open for reading. No entry's name leads out of the directory, and none is larger than it says. */
final class BackupFile implements Closeable {
    private final ZipFile zip;
    private final Manifest manifest;
    private final List<? extends ZipEntry> entries;

    private BackupFile(ZipFile zip) throws IOException {
        this.zip = zip;
        ZipEntry first = zip.getEntry(Manifest.NAME);
        if (first == null || first.getSize() > Manifest.MAX_BYTES) {
            throw new BadBackupException("it is not a backup of a state directory");
        }
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        copy(first, text);
        this.manifest = Manifest.decode(text.toByteArray());
        this.entries = zip.stream()
                .filter(entry -> !entry.isDirectory() && !entry.getName().equals(Manifest.NAME))
                .toList();
        Set<String> names = new HashSet<>();
        for (ZipEntry entry : entries) {
            if (!isPlainName(entry.getName()) || !names.add(entry.getName())) {
                throw new BadBackupException("it has an entry with a name that no backup has");
            }
        }
        if (entries.size() != manifest.files()) {
            throw new BadBackupException("it has " + entries.size() + " files, and was made with " + manifest.files());
        }
    }

    static BackupFile open(Path file) throws IOException {
        ZipFile zip;
        try {
            zip = new ZipFile(file.toFile());
        } catch (ZipException | EOFException _) {
            throw new BadBackupException("it is not a backup, or was cut short");
        }
        try {
            return new BackupFile(zip);
        } catch (IOException | RuntimeException e) {
            zip.close();
            throw e;
        }
    }

    private static boolean isPlainName(String name) {
        List<String> parts = Arrays.asList(name.split("/", -1));
        return name.indexOf(0) < 0
                && !Backup.NEVER_COPIED.contains(parts.getFirst())
                && parts.stream().noneMatch(part -> part.isEmpty() || part.equals(".") || part.equals(".."));
    }

    Manifest manifest() {
        return manifest;
    }

    /**
     * Writes every file, for its owner alone, and syncs it.
     *
     * @param made is given each file and directory before it is made
     */
    void extract(Disk disk, Path state, Set<Path> made) throws IOException {
        Set<Path> folders = new HashSet<>(Set.of(state));
        for (ZipEntry entry : entries) {
            Path file = state;
            for (Path part : Path.of(entry.getName())) {
                if (folders.add(file)) {
                    disk.createDirectory(file);
                }
                file = file.resolve(part);
                made.add(file);
            }
            disk.create(file, out -> copy(entry, new GuardedOutput(disk, state, out)));
        }
        for (Path folder : folders) {
            disk.syncDirectory(folder);
        }
    }

    private void copy(ZipEntry entry, OutputStream out) throws IOException {
        CRC32 crc = new CRC32();
        byte[] buffer = new byte[Math.clamp(entry.getSize(), 1, 1 << 16)];
        long left = entry.getSize();
        try (InputStream in = zip.getInputStream(entry)) {
            for (int count; (count = in.readNBytes(buffer, 0, buffer.length)) > 0 && (left -= count) >= 0; ) {
                crc.update(buffer, 0, count);
                out.write(buffer, 0, count);
            }
        } catch (ZipException | EOFException _) {
            left = -1;
        }
        if (left != 0 || crc.getValue() != entry.getCrc()) {
            throw new BadBackupException("one of its files fails its checksum");
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
