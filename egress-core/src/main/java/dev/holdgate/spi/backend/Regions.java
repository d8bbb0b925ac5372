package dev.holdgate.spi.backend;

import dev.holdgate.Custody;
import dev.holdgate.Refusal;
import dev.holdgate.Registration;
import dev.holdgate.Tensor;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.Measurement;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * An open backend: a bounded pool of regions on one device.
 *
 * <p>Any thread may call, virtual ones too, and several at once. No room is a {@link Refusal}. Misuse is an {@link
 * IllegalArgumentException}, with nothing taken. An {@link OutOfMemoryError} is a shortage of heap, native memory, device
 * memory or threads, which ends that act alone. Any other exception is a fault, and latches the controller shut.
 */
public interface Regions extends AutoCloseable {
    /** Acts up to this size are handled in batches. Each larger one gets a thread to itself. */
    long SMALL_BYTES = 64 * 1024;

    /** Returns the custody that this backend gives a source, or throws if it cannot hold it or wait for its producer. */
    Custody custodyOf(Tensor source);

    /** Takes a region, waiting for room as long as the pool's limits say, and starts the snapshot into it. */
    Region hold(Tensor source, @Nullable String tenant, DigestKey key) throws Refusal;

    /** Takes a source that will not be held, so that its framework keeps the memory until its producer has finished. */
    void decline(Tensor source);

    /** Marks the producer of a batch, whose rows are then added one by one. */
    RowGroup rows(Tensor batch);

    /** Starts a group of reductions. */
    ReductionGroup reductions();

    /**
     * Returns a new sampler, which the caller closes.
     *
     * @param onHost whether it is for host tensors, with the custody {@code HOST}. Otherwise it has the backend's own.
     */
    Sampler sampler(boolean onHost);

    /** Takes a landing slot, with the same wait. */
    Slot reserve(long capacityBytes, @Nullable String tenant) throws Refusal;

    /** Seals a captured region under a fresh key, where it is. The caller then closes the region. */
    Parked park(Region region) throws Refusal;

    /**
     * Measures captured regions again, and returns the results in order. The batch is either small regions, large ones or
     * a single parked one, which must not delay a batch on another thread.
     *
     * <p>Small regions are hashed afresh, all in one launch. A GPU may also copy one to private host memory now, but only
     * the bytes that it hashed, and only if they match {@link CopyPermit#expected} and the permit is not {@linkplain
     * CopyPermit#isSealed sealed}. A large region is {@linkplain CopyPermit#settle settled} from the nodes that its first
     * measurement kept, and its pieces are hashed as they are copied out.
     *
     * @param permits one for each region
     */
    List<Measurement> measureAgain(List<Region> regions, List<CopyPermit> permits);

    /** Does {@link dev.holdgate.Egress#register} for writable native memory. */
    Registration register(MemorySegment buffer);

    /** Returns the number of the GPU that the pool is on, if it is on one. */
    OptionalInt gpu();

    /** Returns how much is in use now. */
    Usage usage();

    record Usage(long bytes, long capacityBytes, long parkedBytes) {}

    /**
     * Refuses further holds, then wipes and frees the pool. Memory that a region or slot still uses is freed when the
     * last of them ends, never under it. It can be repeated.
     */
    @Override
    void close();
}
