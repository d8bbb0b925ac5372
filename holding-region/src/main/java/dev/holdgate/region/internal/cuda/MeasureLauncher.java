package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.JOB;
import static dev.holdgate.region.internal.cuda.Layouts.LAUNCH_ACTS;
import static dev.holdgate.region.internal.cuda.Layouts.NODE_BYTES;
import static dev.holdgate.region.internal.cuda.Layouts.RESULT;
import static dev.holdgate.region.internal.cuda.Layouts.THREADS;

import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.format.digest.Pieces;
import dev.holdgate.spi.backend.Regions;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Runs the measuring kernels. They read jobs from pinned memory and write results to it, so no copy is queued. */
final class MeasureLauncher implements Launcher<Job, Result> {
    private final Health health;
    private final NodeTable table;
    private final Fence fence;
    private final Kernel measureSmall;
    private final Kernel measureLarge;
    private final Kernel merge;
    private final PinnedMemory records;
    private final MemorySegment jobs;
    private final MemorySegment results;

    /** Every level of each large act's tree, one after another. */
    private final long nodes;

    private long firstSequence = 1;
    private int launched;

    /** Makes a launcher on the stream for this size. It can measure acts of either. */
    MeasureLauncher(Gpu gpu, Health health, Size size, NodeTable table) {
        this.table = table;
        this.health = health;
        this.fence = gpu.fence(gpu.streams().forKernels(size));
        this.measureSmall = gpu.kernel("measure_small");
        this.measureLarge = gpu.kernel("measure_large");
        this.merge = gpu.kernel("merge_nodes");
        this.records = gpu.pinnedMemory(LAUNCH_ACTS * (JOB.byteSize() + RESULT.byteSize()));
        this.jobs = records.host().fill((byte) 0).asSlice(0, LAUNCH_ACTS * JOB.byteSize());
        this.results = records.host().asSlice(jobs.byteSize());
        this.nodes = gpu.deviceMemory(treeBytes(table.mostPieces(LAUNCH_ACTS)));
    }

    @Override
    public Fence fence() {
        return fence;
    }

    @Override
    public void launch(List<Job> batch) {
        health.require();
        firstSequence += launched;
        launched = batch.size();
        long tree = nodes;
        long longest = 0;
        for (int i = 0; i < launched; i++) {
            Job job = batch.get(i);
            job.write(jobs.asSlice(i * JOB.byteSize(), JOB), firstSequence + i, tree, table.addressFor(job.contents()));
            tree += treeBytes(Pieces.count(job.length()));
            longest = Math.max(longest, job.length());
        }
        MemorySegment first = jobs.asSlice(0, JOB);
        long all = records.deviceAddressOf(jobs);
        long found = records.deviceAddressOf(results);
        if (longest <= Regions.SMALL_BYTES) {
            measureSmall.launch(fence.stream(), launched, 1, first, all, found);
            return;
        }
        int count = Pieces.count(longest);
        measureLarge.launch(fence.stream(), count, launched, first, all, found);
        for (int level = 0; count > 1; level++) {
            count = Math.ceilDiv(count, THREADS);
            merge.launch(fence.stream(), count, launched, first, all, level, found);
        }
    }

    private static long treeBytes(int pieces) {
        return 2 * NODE_BYTES * pieces;
    }

    @Override
    public List<Result> collect() {
        jobs.asSlice(0, launched * JOB.byteSize()).fill((byte) 0); // They hold the digest keys.
        List<Result> found = new ArrayList<>(launched);
        for (int i = 0; i < launched; i++) {
            found.add(Result.read(results, i, firstSequence + i));
        }
        return found;
    }
}
