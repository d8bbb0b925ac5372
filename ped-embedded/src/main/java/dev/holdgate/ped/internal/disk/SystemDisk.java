package dev.holdgate.ped.internal.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The real file system. An interrupt closes a {@code FileChannel} for everyone, so bytes go through {@link
 * RandomAccessFile}, and syncs and locks through the blocking calls of {@link AsynchronousFileChannel}.
 */
final class SystemDisk implements Disk {
    private static final Set<PosixFilePermission> OWNER_FILE = Set.copyOf(PosixFilePermissions.fromString("rw-------"));
    private static final Set<PosixFilePermission> OWNER_DIRECTORY =
            Set.copyOf(PosixFilePermissions.fromString("rwx------"));

    static AsynchronousFileChannel channel(Path file) throws IOException {
        return AsynchronousFileChannel.open(
                file, Set.of(CREATE, READ, WRITE), null, PosixFilePermissions.asFileAttribute(OWNER_FILE));
    }

    /** Unlike {@link Files#exists}, it does not take a file that it may not see for a missing one. */
    @Override
    public boolean exists(Path path) throws IOException {
        try {
            Files.readAttributes(path, BasicFileAttributes.class);
            return true;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    @Override
    public Path follow(Path file) throws IOException {
        if (!Files.isSymbolicLink(file)) {
            return file;
        }
        // A loop of links makes the test throw.
        return exists(file) ? file.toRealPath() : follow(file.resolveSibling(Files.readSymbolicLink(file)));
    }

    @Override
    public boolean mayWrite(Path directory) {
        return Files.isWritable(directory);
    }

    @Override
    public long usableBytes(Path directory) {
        return directory.toFile().getUsableSpace();
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        Path parent = directory.toAbsolutePath().getParent();
        if (parent != null) {
            createParents(parent);
        }
        Files.createDirectories(directory);
        if (list(directory).isEmpty()) {
            try {
                Files.setPosixFilePermissions(directory, OWNER_DIRECTORY);
            } catch (FileSystemException _) {
                // It is another user's, as a volume's root is. Each file that is made in it is private by itself.
            }
        }
    }

    private void createParents(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent != null && !exists(directory)) {
            createParents(parent);
            Files.createDirectories(directory);
            syncDirectory(parent);
        }
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(directory.toAbsolutePath(), READ)) {
            channel.force(true);
        }
    }

    @Override
    public File open(Path file) throws IOException {
        AsynchronousFileChannel channel = channel(file);
        try {
            return new Writing(new RandomAccessFile(file.toFile(), "rw"), channel);
        } catch (IOException | Error e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public Source read(Path file) throws IOException {
        try {
            return new Reading(new RandomAccessFile(file.toFile(), "r"));
        } catch (FileNotFoundException e) {
            throw exists(file) ? e : new NoSuchFileException(file.toString());
        }
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public Closeable own(Path directory) throws IOException {
        return Ownership.take(this, directory);
    }

    private record Reading(RandomAccessFile file) implements Source {
        @Override
        public int read(long position, byte[] into, int offset, int length) throws IOException {
            file.seek(position);
            int total = 0;
            while (total < length) {
                int count = file.read(into, offset + total, length - total);
                if (count < 0) {
                    break;
                }
                total += count;
            }
            return total;
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }

    private static final class Writing implements File {
        private static final long UNKNOWN = -1;

        private final RandomAccessFile file;
        private final AsynchronousFileChannel channel;
        private long filePointer;

        Writing(RandomAccessFile file, AsynchronousFileChannel channel) {
            this.file = file;
            this.channel = channel;
        }

        @Override
        public void write(long position, byte[] bytes, int offset, int length) throws IOException {
            if (position != filePointer) {
                file.seek(position);
            }
            filePointer = UNKNOWN;
            file.write(bytes, offset, length);
            filePointer = position + length;
        }

        @Override
        public void truncate(long length) throws IOException {
            channel.truncate(length);
        }

        @Override
        public void sync() throws IOException {
            channel.force(false);
        }

        @Override
        public void close() throws IOException {
            try (channel) {
                file.close();
            }
        }
    }
}
