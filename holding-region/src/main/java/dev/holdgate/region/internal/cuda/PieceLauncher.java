package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.JOB;
import static dev.holdgate.region.internal.cuda.Layouts.RESULT;

import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.region.internal.device.Contents;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Runs the kernel that copies pieces of a region to staging and measures them. One thread at a time uses it. */
final class PieceLauncher {
    private final Kernel kernel;
    private final PinnedMemory records;
    private final MemorySegment job;
    private final MemorySegment results;
    private long sequence;
    private int first;
    private int count;

    PieceLauncher(Gpu gpu, int maxPieces) {
        this.kernel = gpu.kernel("check_pieces");
        this.records = gpu.pinnedMemory(JOB.byteSize() + maxPieces * RESULT.byteSize());
        this.job = records.host().fill((byte) 0).asSlice(0, JOB);
        this.results = records.host().asSlice(JOB.byteSize());
    }

    void launch(Stream stream, Contents region, int first, int count, long staging) {
        this.first = first;
        this.count = count;
        try {
            Job.stage(region, first, staging).write(job, ++sequence, 0, records.deviceAddressOf(results));
            kernel.launch(stream, count, 1, job, (long) first);
        } finally {
            job.fill((byte) 0); // It holds the digest key, and the launch has copied it.
        }
    }

    /** Returns the number of the launch's first piece. */
    int first() {
        return first;
    }

    /** Returns what each piece measured, in order. The kernel must have finished. */
    List<Measurement> collect() {
        List<Measurement> found = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            found.add(Result.read(results, i, sequence).measurement());
        }
        return found;
    }
}
