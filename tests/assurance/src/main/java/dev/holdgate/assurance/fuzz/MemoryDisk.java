package dev.holdgate.assurance.fuzz;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ped.internal.disk.Disk;
import java.io.Closeable;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Files in memory, so that a path in an input leads nowhere. One thread uses it. */
public final class MemoryDisk implements Disk {
    private final Map<Path, byte[]> files = new HashMap<>();

    public MemoryDisk with(Path file, byte[] bytes) {
        files.put(file, bytes);
        return this;
    }

    public Set<Path> files() {
        return files.keySet();
    }

    public byte[] bytes(Path file) {
        return requireNonNull(files.get(file));
    }

    @Override
    public boolean exists(Path path) {
        return files.containsKey(path);
    }

    @Override
    public List<String> list(Path directory) {
        return files.keySet().stream()
                .filter(file -> directory.equals(file.getParent()))
                .map(file -> file.getFileName().toString())
                .toList();
    }

    @Override
    public void createDirectory(Path directory) {}

    @Override
    public void syncDirectory(Path directory) {}

    @Override
    public File open(Path file) {
        files.putIfAbsent(file, new byte[0]);
        return new File() {
            @Override
            public void write(long position, byte[] bytes, int offset, int length) {
                truncate(Math.max(bytes(file).length, position + length));
                System.arraycopy(bytes, offset, bytes(file), (int) position, length);
            }

            @Override
            public void truncate(long length) {
                files.put(file, Arrays.copyOf(bytes(file), (int) length));
            }

            @Override
            public void sync() {}

            @Override
            public void close() {}
        };
    }

    @Override
    public Source read(Path file) throws NoSuchFileException {
        if (!exists(file)) {
            throw new NoSuchFileException(file.toString());
        }
        byte[] bytes = bytes(file);
        return new Source() {
            @Override
            public int read(long position, byte[] into, int offset, int length) {
                int from = (int) Math.min(position, bytes.length);
                int count = Math.min(length, bytes.length - from);
                System.arraycopy(bytes, from, into, offset, count);
                return count;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void rename(Path from, Path to) {
        files.put(to, requireNonNull(files.remove(from)));
    }

    @Override
    public void delete(Path file) {
        files.remove(file);
    }

    @Override
    public Closeable own(Path directory) {
        return () -> {};
    }
}
