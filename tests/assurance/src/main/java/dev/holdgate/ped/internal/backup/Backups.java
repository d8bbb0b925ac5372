package dev.holdgate.ped.internal.backup;

import static dev.holdgate.assurance.fuzz.Format.require;

import dev.holdgate.assurance.fuzz.Format;
import dev.holdgate.assurance.fuzz.MemoryDisk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A backup file, and its manifest apart from that, since a checksum guards it there. */
public enum Backups implements Format {
    FILE,
    MANIFEST;

    private static final Path STATE = Path.of("/state");

    @Override
    public boolean read(byte[] input) throws IOException {
        return this == FILE ? file(input) : manifest(input);
    }

    /** It must give as many files as it says, all inside the directory. */
    private static boolean file(byte[] input) throws IOException {
        MemoryDisk disk = new MemoryDisk();
        try (BackupFile backup = BackupFile.open(Files.write(Path.of("backup"), input))) {
            backup.extract(disk, STATE, new HashSet<>());
            require(disk.files().size() == backup.manifest().files());
            return true;
        } catch (BadBackupException _) {
            return false;
        } finally {
            require(disk.files().stream().allMatch(file -> file.normalize().startsWith(STATE)));
        }
    }

    private static boolean manifest(byte[] input) throws IOException {
        Manifest manifest;
        try {
            manifest = Manifest.decode(input);
        } catch (BadBackupException _) {
            return false;
        }
        require(Manifest.decode(manifest.encode()).equals(manifest));
        return true;
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        byte[] manifest = new Manifest("holdgate/fuzz", 9, Instant.EPOCH, 2).encode();
        if (this == MANIFEST) {
            return List.of(manifest);
        }
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(file)) {
            for (String name : List.of("head", "log/000000000001.seg", Manifest.NAME)) {
                zip.putNextEntry(new ZipEntry(name));
                zip.write(manifest);
            }
        }
        return List.of(file.toByteArray());
    }
}
