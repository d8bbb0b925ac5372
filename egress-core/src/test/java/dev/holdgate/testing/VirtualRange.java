package dev.holdgate.testing;

import static dev.holdgate.testing.Framework.call;
import static dev.holdgate.testing.Framework.inContext;
import static dev.holdgate.testing.Framework.status;
import static dev.holdgate.testing.Framework.written;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A reserved range of device addresses that is backed chunk by chunk, as PyTorch's expandable segments are. It works on
 * a GPU and on the double.
 */
public final class VirtualRange implements AutoCloseable {
    /** What backs one chunk of the range, as device 0 sees it. */
    public enum Chunk {
        READ_WRITE,
        READ_ONLY,
        NO_ACCESS,
        UNMAPPED,
        /** Memory of device 1, which only that device may use. */
        SECOND_DEVICE
    }

    private static final int PINNED = 1;
    private static final int ON_DEVICE = 1;
    private static final int PROT_READ = 1;
    private static final int PROT_READ_WRITE = 3;

    private final Deque<Runnable> undo = new ArrayDeque<>();
    private final long chunkBytes;
    private final long address;

    /** Each chunk has the driver's least size, which is 2 MiB on the double. */
    public VirtualRange(Chunk... chunks) {
        try (Arena arena = Arena.ofConfined()) {
            chunkBytes = inContext(
                    () -> written(out -> status("cuMemGetAllocationGranularity", out, properties(arena, 0), 0)));
            long sizeBytes = chunks.length * chunkBytes;
            address = inContext(() -> written(out -> status("cuMemAddressReserve", out, sizeBytes, 0, 0, 0)));
            undo.push(() -> call("cuMemAddressFree", address, sizeBytes));
            for (int i = 0; i < chunks.length; i++) {
                if (chunks[i] != Chunk.UNMAPPED) {
                    map(address + i * chunkBytes, chunks[i], arena);
                }
            }
        }
    }

    public long address() {
        return address;
    }

    public long chunkBytes() {
        return chunkBytes;
    }

    /** Unmaps the range at once, so work that uses it must have finished. */
    @Override
    public void close() {
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
    }

    private void map(long start, Chunk chunk, Arena arena) {
        int device = chunk == Chunk.SECOND_DEVICE ? 1 : 0;
        long handle =
                inContext(() -> written(out -> status("cuMemCreate", out, chunkBytes, properties(arena, device), 0)));
        undo.push(() -> call("cuMemRelease", handle));
        call("cuMemMap", start, chunkBytes, 0, handle, 0);
        undo.push(() -> call("cuMemUnmap", start, chunkBytes));
        if (chunk != Chunk.NO_ACCESS) {
            int flags = chunk == Chunk.READ_ONLY ? PROT_READ : PROT_READ_WRITE;
            long grant = arena.allocateFrom(JAVA_INT, ON_DEVICE, device, flags).address();
            call("cuMemSetAccess", start, chunkBytes, grant, 1);
        }
    }

    /** Returns a {@code CUmemAllocationProp}. */
    private static long properties(Arena arena, int device) {
        return arena.allocateFrom(JAVA_INT, PINNED, 0, ON_DEVICE, device, 0, 0, 0, 0)
                .address();
    }
}
