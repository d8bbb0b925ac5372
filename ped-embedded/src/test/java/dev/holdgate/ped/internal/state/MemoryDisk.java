package dev.holdgate.ped.internal.state;

import dev.holdgate.ped.internal.disk.Disk;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** A disk for one thread that keeps what is synced apart from what is only written, and fails when told to. */
final class MemoryDisk implements Disk {
    private static final int SECTOR_BYTES = 128;

    private final Map<Path, Node> names = new TreeMap<>();
    private final Map<Path, Node> syncedNames = new TreeMap<>();

    long calls;
    long syncs;
    final Set<Path> filesRead = new HashSet<>();
    long failingCall = -1;
    boolean full;
    boolean noDescriptors;
    boolean syncsFail;

    /** A directory with almost no room. */
    Path cramped = Path.of("/nowhere");

    /** Whether the failing call was one that changes the disk. */
    boolean failedAChange;

    /** Runs at the start of each call, and of each sync. */
    Runnable onCall = () -> {};

    Runnable onSync = () -> {};

    /** The files that were synced again after a sync of them had failed. */
    final Set<Path> syncedAfterFailure = new HashSet<>();

    private static final class Node {
        byte[] bytes = new byte[0];
        int length;
        byte[] synced = new byte[0];
        boolean syncFailed;

        byte[] content() {
            return Arrays.copyOf(bytes, length);
        }

        static Node of(byte[] content, byte[] synced) {
            Node node = new Node();
            node.bytes = content.clone();
            node.length = content.length;
            node.synced = synced.clone();
            return node;
        }
    }

    /** Returns the disk as the next process finds it after this one is killed. */
    MemoryDisk afterKill() {
        MemoryDisk next = new MemoryDisk();
        IdentityHashMap<Node, Node> copies = new IdentityHashMap<>();
        names.forEach((path, node) -> next.names.put(path, copy(copies, node)));
        syncedNames.forEach((path, node) -> next.syncedNames.put(path, copy(copies, node)));
        return next;
    }

    private static Node copy(IdentityHashMap<Node, Node> copies, Node node) {
        return copies.computeIfAbsent(node, _ -> Node.of(node.content(), node.synced));
    }

    /** Returns the disk after a loss of power, which keeps each sector that was not synced with this probability. */
    MemoryDisk afterPowerLoss(Random random, double kept) {
        MemoryDisk next = new MemoryDisk();
        syncedNames.forEach((path, node) -> {
            byte[] bytes = Arrays.copyOf(node.synced, random.nextDouble() < kept ? node.length : node.synced.length);
            for (int at = 0, end = Math.min(bytes.length, node.length); at < end; at += SECTOR_BYTES) {
                if (random.nextDouble() < kept) {
                    System.arraycopy(node.bytes, at, bytes, at, Math.min(SECTOR_BYTES, end - at));
                }
            }
            next.put(path, bytes);
        });
        return next;
    }

    byte[] get(Path file) {
        return names.get(file).content();
    }

    void put(Path file, byte[] bytes) {
        names.put(file, Node.of(bytes, bytes));
        syncedNames.put(file, names.get(file));
    }

    private void needDescriptor() throws IOException {
        call();
        if (noDescriptors) {
            throw new IOException("Too many open files");
        }
    }

    private void call() throws IOException {
        onCall.run();
        if (calls++ == failingCall) {
            throw new IOException("Input/output error");
        }
    }

    private void change() throws IOException {
        failedAChange |= calls == failingCall;
        call();
    }

    @Override
    public long usableBytes(Path directory) {
        return directory.equals(cramped) ? 4096 : Long.MAX_VALUE;
    }

    private List<Path> within(Map<Path, Node> all, Path directory) {
        return all.keySet().stream()
                .filter(path -> directory.equals(path.getParent()))
                .toList();
    }

    @Override
    public boolean exists(Path path) throws IOException {
        call();
        return names.containsKey(path);
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        call();
        return within(names, directory).stream()
                .map(path -> path.getFileName().toString())
                .toList();
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        call();
        names.putIfAbsent(directory, new Node());
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        failedAChange |= calls == failingCall;
        needDescriptor();
        within(syncedNames, directory).forEach(syncedNames::remove);
        within(names, directory).forEach(path -> syncedNames.put(path, names.get(path)));
    }

    @Override
    public File open(Path file) throws IOException {
        needDescriptor();
        return new Writing(file, names.computeIfAbsent(file, _ -> new Node()));
    }

    @Override
    public Source read(Path file) throws IOException {
        needDescriptor();
        if (!exists(file)) {
            throw new NoSuchFileException(file.toString());
        }
        Node node = names.get(file);
        return new Source() {
            @Override
            public int read(long position, byte[] into, int offset, int length) throws IOException {
                call();
                int count = Math.clamp(node.length - position, 0, length);
                System.arraycopy(node.bytes, (int) Math.min(position, node.length), into, offset, count);
                filesRead.add(file);
                return count;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        change();
        names.put(to, names.remove(from));
    }

    @Override
    public void delete(Path file) throws IOException {
        change();
        names.remove(file);
    }

    @Override
    public Closeable own(Path directory) throws IOException {
        call();
        return () -> {};
    }

    private final class Writing implements File {
        private final Path path;
        private final Node node;

        Writing(Path path, Node node) {
            this.path = path;
            this.node = node;
        }

        @Override
        public void write(long position, byte[] bytes, int offset, int length) throws IOException {
            if (full && position + length > node.length) {
                throw new IOException("No space left on device");
            }
            int count = calls == failingCall ? length / 2 : length;
            int end = (int) position + count;
            if (end > node.bytes.length) {
                node.bytes = Arrays.copyOf(node.bytes, 2 * end);
            }
            System.arraycopy(bytes, offset, node.bytes, (int) position, count);
            node.length = Math.max(node.length, end);
            change();
        }

        @Override
        public void truncate(long length) throws IOException {
            call();
            node.length = (int) Math.min(node.length, length);
            node.bytes = node.content();
        }

        @Override
        public void sync() throws IOException {
            onSync.run();
            if (node.syncFailed) {
                syncedAfterFailure.add(path);
            }
            if (syncsFail || calls == failingCall) {
                // The kernel drops what it could not write, so a later read has only what was synced before.
                node.syncFailed = true;
                node.bytes = Arrays.copyOf(node.synced, node.length);
            }
            change();
            if (syncsFail) {
                throw new IOException("Input/output error");
            }
            syncs++;
            node.synced = node.content();
        }

        @Override
        public void close() {}
    }
}
