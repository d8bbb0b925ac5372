package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_OUTBOX;
import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_PERMIT;
import static dev.holdgate.region.internal.cuda.Layouts.offset;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.Decoder;
import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.internal.host.HostMemory;
import dev.holdgate.spi.backend.Samples.RowPermit;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Has the GPU measure shares again, and put those that match in pinned outboxes. Callers that arrive during a launch share
 * the next, so that many requests with new authority do not each wait for a busy GPU in turn.
 */
final class ShareCopier {
    private static final long SHARE = offset(SAMPLE_PERMIT, "share");
    private static final long KEY = offset(SAMPLE_PERMIT, "key");
    private static final long EXPECTED_DIGEST = offset(SAMPLE_PERMIT, "expected_digest");
    private static final long EXPECTED_MANTISSA_BITS = offset(SAMPLE_PERMIT, "expected_mantissa_bits");
    private static final long LOGPROBS = offset(SAMPLE_PERMIT, "logprobs");
    private static final long SEQUENCE = offset(SAMPLE_OUTBOX, "sequence");
    private static final long COPIED = offset(SAMPLE_OUTBOX, "copied");
    private static final long CONTENTS = offset(SAMPLE_OUTBOX, "share");

    /** One share to copy, at an address on the GPU. */
    record Copy(long address, Draw draw, RowPermit permit) {
        /** Returns whether more than its token crosses. */
        boolean hasLogprobs() {
            return permit.logprobs() && !draw.logprobs().isNone();
        }
    }

    private record Order(List<Copy> copies, CompletableFuture<List<@Nullable Sample>> result) {}

    private final Queue<Order> waiting = new ConcurrentLinkedQueue<>();
    private final Kernel release;
    private final Fence fence;
    private final PinnedMemory pinned;
    private final MemorySegment permits;
    private final MemorySegment outboxes;
    private long sequence;

    ShareCopier(Kernel release, Fence fence, PinnedMemory pinned, MemorySegment permits, MemorySegment outboxes) {
        this.release = release;
        this.fence = fence;
        this.pinned = pinned;
        this.permits = permits;
        this.outboxes = outboxes;
    }

    /** Copies at least one share and at most a step's, all in one launch, and waits for that. */
    List<@Nullable Sample> run(List<Copy> copies) {
        Order order = new Order(copies, new CompletableFuture<>());
        waiting.add(order);
        synchronized (this) {
            try {
                while (!order.result.isDone()) {
                    serveWaiting();
                }
            } finally {
                if (!order.result.isDone()) {
                    waiting.remove(order); // The heap is full, and nobody must serve it once its step has closed.
                }
            }
        }
        if (!order.result.isCompletedExceptionally()) {
            return order.result.resultNow();
        }
        if (order.result.exceptionNow() instanceof Error error) {
            throw error;
        }
        throw (RuntimeException) order.result.exceptionNow();
    }

    /** An order stays in the queue until it has its result, so a full heap loses none. */
    private void serveWaiting() {
        List<Order> orders = new ArrayList<>();
        List<Copy> copies = new ArrayList<>();
        for (Order order : waiting) {
            if (orders.isEmpty() || copies.size() + order.copies.size() <= Decoder.MAX_ROWS) {
                orders.add(order);
                copies.addAll(order.copies);
            }
        }
        try {
            List<@Nullable Sample> samples = launch(copies);
            int from = 0;
            for (Order order : orders) {
                order.result.complete(samples.subList(from, from + order.copies.size()));
                from += order.copies.size();
            }
        } catch (RuntimeException | Error failure) {
            orders.forEach(order -> order.result.completeExceptionally(failure));
        }
        waiting.removeIf(order -> order.result.isDone());
    }

    private List<@Nullable Sample> launch(List<Copy> copies) {
        int count = copies.size();
        MemorySegment written = permits.asSlice(0, count * SAMPLE_PERMIT.byteSize());
        MemorySegment filled = outboxes.asSlice(0, count * SAMPLE_OUTBOX.byteSize());
        sequence++;
        try {
            for (int i = 0; i < count; i++) {
                write(copies.get(i), written.asSlice(i * SAMPLE_PERMIT.byteSize(), SAMPLE_PERMIT));
            }
            fence.run(() -> release.launch(
                    fence.stream(),
                    Math.ceilDiv(count, Layouts.THREADS),
                    1,
                    pinned.deviceAddressOf(written),
                    pinned.deviceAddressOf(filled),
                    count,
                    sequence));
            List<@Nullable Sample> samples = new ArrayList<>(count);
            for (int i = 0; i < count; i++) {
                samples.add(read(filled.asSlice(i * SAMPLE_OUTBOX.byteSize(), SAMPLE_OUTBOX), copies.get(i)));
            }
            return samples;
        } finally {
            forgetKeys(written, count);
            HostMemory.zero(filled, 0, filled.byteSize());
        }
    }

    /** The addresses stay, since an overdue kernel may yet read them. It then finds no match. */
    private static void forgetKeys(MemorySegment written, int count) {
        for (int i = 0; i < count; i++) {
            HostMemory.zero(written, i * SAMPLE_PERMIT.byteSize() + KEY, SAMPLE_PERMIT.byteSize() - KEY);
        }
    }

    private static void write(Copy copy, MemorySegment record) {
        RowPermit permit = copy.permit();
        record.set(JAVA_LONG, SHARE, copy.address());
        MemorySegment.copy(copy.draw().key().toBytes(), 0, record, JAVA_BYTE, KEY, DigestKey.BYTES);
        MemorySegment.copy(permit.expected().digest().toBytes(), 0, record, JAVA_BYTE, EXPECTED_DIGEST, Digest.BYTES);
        record.set(JAVA_INT, EXPECTED_MANTISSA_BITS, permit.expected().mantissaBits());
        record.set(JAVA_INT, LOGPROBS, copy.hasLogprobs() ? 1 : 0);
    }

    private @Nullable Sample read(MemorySegment outbox, Copy copy) {
        if (outbox.get(JAVA_LONG, SEQUENCE) != sequence) {
            throw new IllegalStateException("a kernel ended, but its result is stale");
        }
        return outbox.get(JAVA_LONG, COPIED) == 0
                ? null
                : Share.read(outbox.asSlice(CONTENTS, Share.BYTES), copy.hasLogprobs());
    }
}
