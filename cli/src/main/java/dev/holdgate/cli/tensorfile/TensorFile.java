package dev.holdgate.cli.tensorfile;

import dev.holdgate.Tensor;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.AbstractList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.RandomAccess;
import java.util.Set;

/** The tensors of a file that has been validated as a whole. They point into its mapping, and last until it is closed. */
public final class TensorFile implements AutoCloseable {
    private final Arena arena;
    private final List<Tensor> tensors;
    private final List<String> dropped;

    private TensorFile(Arena arena, List<Tensor> tensors, Set<String> dropped) {
        this.dropped = List.copyOf(dropped);
        this.arena = arena;
        this.tensors = tensors;
    }

    /**
     * Opens a file as the format that its first bytes show, whatever its name.
     *
     * @throws IOException naming the cause, if any part of the file is unreadable, damaged or unsupported
     */
    public static TensorFile open(Path path) throws IOException {
        return open(path, new HeapRoom(Runtime.getRuntime().maxMemory()));
    }

    @SuppressWarnings("MustBeClosedChecker") // The result owns the arena.
    static TensorFile open(Path path, HeapRoom room) throws IOException {
        Arena arena = Arena.ofShared();
        try {
            MemorySegment file = map(path, arena);
            String name = path.getFileName().toString();
            Set<String> dropped = new LinkedHashSet<>();
            List<Tensor> tensors = switch (Signatures.formatOf(file, name)) {
                case SAFETENSORS -> new Tensors(Safetensors.read(file, room, dropped));
                case NPY -> List.of(Npy.read(file, arena).named(stem(name)));
                case SHARD_INDEX -> new Tensors(ShardIndex.read(path, file, arena, room, dropped));
            };
            return new TensorFile(arena, tensors, dropped);
        } catch (IOException | RuntimeException failure) {
            arena.close();
            throw failure;
        }
    }

    static MemorySegment map(Path path, Arena arena) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        if (!attributes.isRegularFile()) {
            throw new BadFileException(
                    attributes.isDirectory()
                            ? "is a directory; name one .safetensors or .npy file, or a shard index"
                            : "is a pipe or a device; save the tensors to a file first");
        }
        try (FileChannel channel = FileChannel.open(path)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
        }
    }

    /** Returns the tensors in the order in which the file lists them. That of an .npy file has the file's name. */
    public List<Tensor> tensors() {
        return tensors;
    }

    /** Names what the file has besides those tensors, such as {@code __metadata__}. None of it can be released. */
    public List<String> dropped() {
        return dropped;
    }

    @Override
    public void close() {
        arena.close();
    }

    /** Makes each tensor when it is asked for. */
    private static final class Tensors extends AbstractList<Tensor> implements RandomAccess {
        private final List<SafetensorsHeader.Entry> entries;

        Tensors(List<SafetensorsHeader.Entry> entries) {
            this.entries = entries;
        }

        @Override
        public Tensor get(int index) {
            return entries.get(index).tensor();
        }

        @Override
        public int size() {
            return entries.size();
        }
    }

    private static String stem(String fileName) {
        String stem = fileName.replaceFirst("(?i)(?<=.)\\.npy\\z", "");
        return stem.equals(SafetensorsHeader.METADATA) ? stem + ".npy" : stem;
    }
}
