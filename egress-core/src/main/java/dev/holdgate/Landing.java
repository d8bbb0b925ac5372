package dev.holdgate;

import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * An output buffer for a runtime that wants to be given one. It is not a holding region: {@link #hold} takes a snapshot
 * of it, so later writes change nothing.
 *
 * <p>End it with exactly one call of {@link #hold} or {@link #cancel}. Until then it is never reused, because Holdgate
 * cannot know whether its producer is still writing. Any thread may call.
 *
 * <p>A task that fails, is cancelled or times out may still be writing too. Its slot is retired: it stops counting against
 * the pool, but its memory is lent to nobody else until {@link #reclaim}.
 *
 * <p>Once 16,384 slots are retired, or they hold 1 GiB of a GPU or 256 GiB of the host's address space, new slots are
 * denied with {@code pool:retired} until some are reclaimed. Other tenants have a reserve, and {@link Egress#hold} goes
 * on working.
 */
public non-sealed interface Landing extends Reservation {
    /** Returns the slot's address: a GPU address, except on the CPU backend. */
    long address();

    /** Returns whether the slot is on a GPU, and so has an address but no {@link #memory}. */
    boolean isOnDevice();

    /**
     * Returns the slot's memory, zeroed. It must not be used after the producer has finished.
     *
     * @throws IllegalStateException if the slot is on a GPU
     */
    MemorySegment memory();

    /**
     * Holds a tensor that lies in this slot, and gives the slot back once the snapshot is taken. Nothing that
     * comes after its producer may write to it, not even on the same stream.
     *
     * @throws IllegalArgumentException if the tensor lies elsewhere; the slot stays reserved
     * @throws IllegalStateException if the slot has already ended
     */
    Held hold(Tensor tensor);

    /**
     * Holds a batch that lies in this slot, as {@link Egress#hold(Tensor, List)} does, and otherwise as for one tensor.
     * Its acts have their own intents, and not the one that the slot was reserved with.
     */
    Batch hold(Tensor batch, List<Rows> rows);

    /** Gives the slot back once the producer has finished. Does nothing if the slot has already ended. */
    void cancel(Producer producer);

    /**
     * Says that the producer has stopped for good, so that the slot's memory can be used again although its task failed.
     * It does not end the slot. It may be called before or after the task fails, and it can be repeated.
     */
    void reclaim();
}
