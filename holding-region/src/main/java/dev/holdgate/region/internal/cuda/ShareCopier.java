package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_OUTBOX;
import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_PERMIT;
import static dev.holdgate.region.internal.cuda.Layouts.offset;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.internal.host.HostMemory;
import dev.holdgate.spi.backend.Samples.RowPermit;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Has the GPU measure shares again, and put those that match in pinned outboxes. Callers take turns. */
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

    /** Makes one launch for at least one share and at most a step's, and waits for it. */
    synchronized List<@Nullable Sample> run(List<Copy> copies) {
        int count = copies.size();
        MemorySegment written = permits.asSlice(0, count * SAMPLE_PERMIT.byteSize());
        MemorySegment filled = outboxes.asSlice(0, count * SAMPLE_OUTBOX.byteSize());
        long launch = ++sequence;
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
                    launch));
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
        Records.putKey(record, KEY, copy.draw().key());
        Records.putDigest(record, EXPECTED_DIGEST, permit.expected().digest());
        record.set(JAVA_INT, EXPECTED_MANTISSA_BITS, permit.expected().mantissaBits());
        record.set(JAVA_INT, LOGPROBS, copy.hasLogprobs() ? 1 : 0);
    }

    private @Nullable Sample read(MemorySegment outbox, Copy copy) {
        Records.requireFresh(outbox.get(JAVA_LONG, SEQUENCE), sequence);
        return outbox.get(JAVA_LONG, COPIED) == 0
                ? null
                : Share.read(outbox.asSlice(CONTENTS, Share.BYTES), copy.hasLogprobs());
    }
}
