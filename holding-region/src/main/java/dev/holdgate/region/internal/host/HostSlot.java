package dev.holdgate.region.internal.host;

import dev.holdgate.region.internal.device.SlotMemory;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/** A landing slot in a mapping of its own. */
record HostSlot(HostMemory memory) implements SlotMemory {
    @Override
    public long address() {
        return memory.address();
    }

    @Override
    public long sizeBytes() {
        return memory.all().byteSize();
    }

    @Override
    public MemorySegment hostView() {
        return memory.all();
    }

    @Override
    public CompletableFuture<Void> wipe() {
        memory.restore();
        memory.zero(0, sizeBytes());
        return HostDevice.DONE;
    }

    @Override
    public CompletableFuture<Void> discard() {
        memory.discard();
        return HostDevice.DONE;
    }

    @Override
    public CompletableFuture<Void> free() {
        memory.close();
        return HostDevice.DONE;
    }
}
