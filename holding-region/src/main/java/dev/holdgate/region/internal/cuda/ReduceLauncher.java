package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.LAUNCH_ACTS;
import static dev.holdgate.region.internal.cuda.Layouts.REDUCTION;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.format.tensor.Plan;
import dev.holdgate.region.internal.device.Derivation;
import dev.holdgate.region.internal.device.Span;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Runs the reducing kernel, and measures what it made straight behind it, so that one wait serves both. */
final class ReduceLauncher implements Launcher<Derivation, Result> {
    /** Several times what a large GPU runs at once. A block that has more to do takes it in turn. */
    private static final int LAUNCH_BLOCKS = 4096;

    private final Health health;
    private final MeasureLauncher meter;
    private final Kernel reduce;
    private final PinnedMemory records;
    private final MemorySegment jobs;
    private final MemorySegment results;

    /** Keeps the indices and scales of results that are written over their sources. The kernel wipes it. */
    private final long aside;

    private long firstSequence = 1;
    private int launched;

    ReduceLauncher(Gpu gpu, Health health, MeasureLauncher meter) {
        this.health = health;
        this.meter = meter;
        this.reduce = gpu.kernel("reduce");
        this.records = gpu.pinnedMemory(LAUNCH_ACTS * (REDUCTION.byteSize() + Long.BYTES));
        this.jobs = records.host().fill((byte) 0).asSlice(0, LAUNCH_ACTS * REDUCTION.byteSize());
        this.results = records.host().asSlice(jobs.byteSize());
        this.aside = gpu.deviceMemory(Plan.MAX_ASIDE_BYTES);
    }

    @Override
    public Fence fence() {
        return meter.fence();
    }

    @Override
    public int roomFor(List<Derivation> work) {
        int most = Launcher.super.roomFor(work);
        int count = 1;
        for (long used = asideBytes(work.getFirst()); count < most; count++) {
            used += asideBytes(work.get(count));
            if (used > Plan.MAX_ASIDE_BYTES) {
                break;
            }
        }
        return count;
    }

    private static long asideBytes(Derivation derivation) {
        return derivation.isInPlace() ? Span.padded(derivation.plan().asideBytes()) : 0;
    }

    @Override
    public void launch(List<Derivation> batch) {
        health.require();
        firstSequence += launched;
        launched = batch.size();
        int blocks = 1;
        long free = aside;
        for (int i = 0; i < batch.size(); i++) {
            ReductionJob job = ReductionJob.of(batch.get(i), free, LAUNCH_BLOCKS / batch.size());
            job.write(jobs.asSlice(i * REDUCTION.byteSize(), REDUCTION), firstSequence + i);
            blocks = Math.max(blocks, job.blocks());
            free += asideBytes(batch.get(i));
        }
        reduce.launch(
                fence().stream(), blocks, launched, records.deviceAddressOf(jobs), records.deviceAddressOf(results));
        meter.launch(batch.stream().map(Derivation::target).map(Job::measure).toList());
    }

    @Override
    public List<Result> collect() {
        List<Result> found = meter.collect();
        for (int i = 0; i < launched; i++) {
            Records.requireFresh(results.getAtIndex(JAVA_LONG, i), firstSequence + i);
        }
        return found;
    }
}
