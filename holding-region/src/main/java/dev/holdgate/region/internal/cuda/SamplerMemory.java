package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.RESULT;
import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_JOB;
import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_OUTBOX;
import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_PERMIT;

import dev.holdgate.Decoder;
import dev.holdgate.cuda.internal.driver.DeviceMemory;
import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.region.internal.device.StepRows;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;

/**
 * All that one sampler takes from the driver, so that no step allocates.
 *
 * @param shares on the GPU, one for each row of an open step
 * @param jobs in pinned memory as the results are, one for each row of a step that the GPU has not finished
 */
record SamplerMemory(Span shares, PinnedMemory pinned, MemorySegment jobs, MemorySegment results, ShareCopier copier) {
    /** The most rows that an engine may be ahead of its GPU: 512 steps of 256 rows. */
    static final int MAX_QUEUED_ROWS = 1 << 17;

    static SamplerMemory allocate(Gpu gpu, Kernel release) {
        long sharesBytes = (long) StepRows.MAX_OPEN * Share.BYTES;
        long jobsBytes = MAX_QUEUED_ROWS * SAMPLE_JOB.byteSize();
        long resultsBytes = MAX_QUEUED_ROWS * RESULT.byteSize();
        long permitsBytes = Decoder.MAX_ROWS * SAMPLE_PERMIT.byteSize();
        long outboxesBytes = Decoder.MAX_ROWS * SAMPLE_OUTBOX.byteSize();
        Fence fence = gpu.fence(gpu.streams().small());
        DeviceMemory shares = gpu.own(new DeviceMemory(gpu.context(), sharesBytes));
        PinnedMemory pinned;
        try {
            pinned = gpu.pinnedMemory(jobsBytes + resultsBytes + permitsBytes + outboxesBytes);
        } catch (RuntimeException | Error failure) {
            shares.close();
            throw failure;
        }
        SegmentAllocator parts = SegmentAllocator.slicingAllocator(pinned.host().fill((byte) 0));
        return new SamplerMemory(
                new Span(0, shares.address(), sharesBytes),
                pinned,
                parts.allocate(jobsBytes),
                parts.allocate(resultsBytes),
                new ShareCopier(release, fence, pinned, parts.allocate(permitsBytes), parts.allocate(outboxesBytes)));
    }
}
