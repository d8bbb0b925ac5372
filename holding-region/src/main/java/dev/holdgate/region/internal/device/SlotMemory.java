package dev.holdgate.region.internal.device;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/**
 * The memory of one landing slot. It is an allocation of its own, apart from every region, so it can be left to a
 * producer that may never stop writing. One thread at a time calls it.
 */
public interface SlotMemory {
    /** Returns a multiple of {@link Span#ALIGNMENT}. */
    long address();

    long sizeBytes();

    /**
     * Returns it as host memory.
     *
     * @throws IllegalStateException if it is on a GPU
     */
    MemorySegment hostView();

    /** Starts zeroing all of it. */
    CompletableFuture<Void> wipe();

    /** Starts zeroing it although its producer may still write. The host also takes its pages back, but not its address. */
    default CompletableFuture<Void> discard() {
        return wipe();
    }

    /** Starts freeing it, once it is wiped. The future does not fail, and completes after those of earlier calls. */
    CompletableFuture<Void> free();
}
