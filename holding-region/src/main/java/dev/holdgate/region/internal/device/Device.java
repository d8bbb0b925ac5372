package dev.holdgate.region.internal.device;

import dev.holdgate.Code;
import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Registration;
import dev.holdgate.Tensor;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.backend.Region;
import dev.holdgate.spi.backend.Sampler;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One block of memory and the work that can be done on it. The pool decides who has which span, waits for producers and
 * checks permits; a device only moves, measures and wipes bytes.
 *
 * <p>Any thread may call, virtual ones too, and several at once, but one span sees one operation at a time: capture,
 * measure again, copy out, wipe. Every future must complete, even after a fault. It may do so on the device's own
 * thread, and the pool may then call {@link #capture} for a device source, {@link #measure} or {@link #wipe} on that thread: none may
 * wait for it.
 *
 * <p>An {@link OutOfMemoryError}, thrown or in a future, is a shortage of any kind of memory or of threads. The device no
 * longer touches the spans of that call, and works again once the shortage has passed. Any other failure is a fault unless a
 * method says otherwise.
 */
public interface Device extends AutoCloseable {
    /** Returns the address of the pool's memory, a multiple of {@link Span#ALIGNMENT}. */
    long base();

    /**
     * Returns the custody of a source, having checked its whole range and its producer. It is asked before every hold.
     *
     * @throws IllegalArgumentException if this device cannot read the source or wait for its producer
     */
    Custody custodyOf(Tensor source);

    /** Checks a producer that comes with no tensor, as {@link #custodyOf} checks a tensor's. */
    default void requireUsable(Producer producer) {}

    /**
     * Watches, from the calling thread, the work of a {@link Producer.Stream} or {@link Producer.Event}, and returns a
     * future that completes when that work is done. Watching it must hold up nothing else. The pool cancels the future
     * if it loses interest.
     *
     * @throws IllegalArgumentException if this device cannot wait for the producer
     */
    CompletableFuture<Void> whenFinished(Producer producer);

    /**
     * Starts copying a source, whose producer has finished, into a zeroed span, and measuring the copy. All captures
     * that are waiting may share a launch. A host source may be confined, so it is read before this returns.
     *
     * @return completes, well or badly, only when neither source nor span will be touched again. It fails with {@link
     *     #unreadableSource} if host memory went away under the copy.
     */
    CompletableFuture<Measurement> capture(Tensor source, Contents target);

    /**
     * Queues copies into zeroed spans on the {@link Producer.Stream} of a source, so that they come before whatever the
     * producer queues once this has returned.
     *
     * @param parts the source itself, or rows of it
     * @return completes when neither source nor spans will be touched again, however long the producer takes. It fails
     *     with a {@link Refusal} or a fault.
     */
    CompletableFuture<Void> copyInStreamOrder(Tensor source, List<Tensor> parts, List<Span> targets);

    /** Starts the first measurement of bytes that are already in their span. Like {@link #capture}, it keeps their {@link #nodes}. */
    CompletableFuture<Measurement> measure(Contents contents);

    /**
     * Measures small regions afresh, in one launch, and waits for the results. A region may also be staged in private
     * host memory for {@link #copyOut}, from the very bytes that were hashed.
     *
     * @param expected what a region on a GPU must measure to be staged, or null if it must stay there
     */
    List<Measurement> measureAgain(List<Contents> batch, List<@Nullable Measurement> expected);

    /** Returns the node of each piece of a region that has several, as its first measurement found it. */
    List<Measurement> nodes(Contents contents);

    /**
     * Passes a region's bytes to the receiver in order, on the calling thread, a few mebibytes at most at a time, and
     * never none. They come from private staging. Unless {@link #measureAgain} staged them, each piece is measured on its
     * way there and must pass the check. The receiver may stall, which must not stop other copies. What it or the check
     * throws passes through. Staging is wiped before reuse.
     */
    void copyOut(Contents contents, PieceCheck check, Region.Receiver receiver) throws IOException, Refusal;

    /** Does {@link dev.holdgate.Egress#register}. */
    default Registration register(MemorySegment buffer) {
        return () -> {};
    }

    /** Returns what seals and opens its spans. */
    DeviceCipher cipher();

    /** Starts zeroing a span, with its padding and any staged copy. The pool reuses it once the future completes. */
    CompletableFuture<Void> wipe(Span span);

    /** Returns the way to work on many spans at once. */
    Bulk bulk();

    /** Returns a new sampler with this device's own custody. */
    Sampler sampler();

    /** Returns the number of the GPU that its spans are on, if they are on one. */
    default OptionalInt gpu() {
        return OptionalInt.empty();
    }

    /**
     * Takes zeroed memory for a landing slot, apart from the pool's.
     *
     * @throws Refusal {@link #noMemoryForSlot}
     */
    SlotMemory allocateSlot(long sizeBytes) throws Refusal;

    /**
     * Frees everything. It is called once, when every span has been wiped, and never on the device's own thread. A hold
     * that comes too late may still call {@link #custodyOf} and {@link #whenFinished}, on its way to being refused.
     */
    @Override
    void close();

    /** Returns the denial of an act whose host source was freed, unmapped or cut short while it was being held. */
    static Refusal unreadableSource() {
        return new Refusal(
                Code.FAIL_CLOSED,
                "region:source",
                "the source's memory went away before its snapshot was taken",
                "Keep the source allocated until Held.sourceReusable() completes.");
    }

    static Refusal noMemoryForSlot(long sizeBytes) {
        return new Refusal(
                Code.FAIL_CLOSED,
                "pool:capacity",
                "there is no memory for a landing slot of " + sizeBytes + " bytes",
                "Leave room for landing slots beside the pool, or hold outputs from the model's own memory.");
    }

    /** Opens a device. */
    interface Opener {
        /**
         * Takes the pool's memory, zeroed.
         *
         * @param capacityBytes a multiple of {@link Span#ALIGNMENT}
         * @param onFault for a failure that no call or future can report
         * @throws IllegalStateException naming the cause, if the device or its memory is not to be had
         */
        Device open(long capacityBytes, Platform platform, Consumer<Throwable> onFault);
    }
}
