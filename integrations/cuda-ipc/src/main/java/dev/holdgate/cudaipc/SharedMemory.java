package dev.holdgate.cudaipc;

import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.DeviceMemory;

/**
 * An exported allocation. A driver that fails or does not finish throws {@link IllegalStateException}. One thread at a
 * time may zero or free it.
 */
final class SharedMemory {
    /** The driver shares memory in blocks of this size, so a smaller part of one would take its neighbours along. */
    static final long GRANULE_BYTES = 2 << 20;

    private final ZeroingStream stream;
    private final DeviceMemory memory;
    private final long sizeBytes;
    private final byte[] handle;

    private SharedMemory(ZeroingStream stream, DeviceMemory memory, long sizeBytes) {
        this.stream = stream;
        this.memory = memory;
        this.sizeBytes = sizeBytes;
        zero();
        this.handle = memory.export();
    }

    /** Allocates, zeroes and exports, or else gives back what it took. */
    static SharedMemory allocate(Context context, ZeroingStream stream, long granules) {
        long sizeBytes = granules * GRANULE_BYTES;
        DeviceMemory memory = new DeviceMemory(context, sizeBytes);
        try {
            return new SharedMemory(stream, memory, sizeBytes);
        } catch (IllegalStateException failure) {
            try (memory) {
                throw failure;
            }
        }
    }

    long address() {
        return memory.address();
    }

    long sizeBytes() {
        return sizeBytes;
    }

    byte[] handle() {
        return handle.clone();
    }

    void zero() {
        stream.zero(address(), sizeBytes);
    }

    void free() {
        memory.close();
    }
}
