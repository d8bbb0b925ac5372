package dev.holdgate.region.internal.cuda;

import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.region.internal.device.Bulk;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Derivation;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Gives each kernel many spans at once: the small ones in one launch, and the large ones in another. */
final class CudaBulk implements Bulk {
    private static final int LAUNCHERS = 2;

    private final Health health;
    private final Snapshots snapshots;
    private final Outboxes outboxes;
    private final Size.Both<ResourcePool<MeasureLauncher>> meters;
    private final Size.Both<ResourcePool<ReduceLauncher>> reducers;
    private final Size.Both<ResourcePool<WipeLauncher>> wipers;

    CudaBulk(
            Gpu gpu,
            Health health,
            Snapshots snapshots,
            Outboxes outboxes,
            Size.Both<ResourcePool<MeasureLauncher>> meters,
            Function<Size, MeasureLauncher> newMeter) {
        this.health = health;
        this.snapshots = snapshots;
        this.outboxes = outboxes;
        this.meters = meters;
        this.reducers = Size.Both.of(
                size -> new ResourcePool<>(LAUNCHERS, () -> new ReduceLauncher(gpu, health, newMeter.apply(size))));
        this.wipers = Size.Both.of(_ -> new ResourcePool<>(LAUNCHERS, () -> new WipeLauncher(gpu)));
    }

    @Override
    public List<Measurement> capture(Tensor batch, List<Tensor> rows, List<Contents> targets) throws Refusal {
        try {
            List<Job> jobs = health.guard(() -> snapshots.prepare(batch, rows, targets));
            if (jobs.size() < rows.size()) {
                throw Device.unreadableSource();
            }
            return run(jobs);
        } catch (OutOfMemoryError shortage) {
            snapshots.awaitGathers(batch, shortage);
            throw shortage;
        }
    }

    @Override
    public List<Measurement> measure(List<Contents> batch) {
        return run(batch.stream().map(Job::measure).toList());
    }

    @Override
    public List<Measurement> reduce(List<Derivation> derivations) {
        return measurements(inLaunches(derivations, Derivation::source, reducers));
    }

    private List<Measurement> run(List<Job> jobs) {
        return measurements(inLaunches(jobs, job -> job.contents().span(), meters));
    }

    private static List<Measurement> measurements(List<Result> results) {
        return results.stream().map(Result::measurement).toList();
    }

    @Override
    public void unstage(Span span) {
        outboxes.wipe(span);
    }

    @Override
    public void wipe(List<Span> spans) {
        var _ = inLaunches(spans.stream().filter(span -> span.sizeBytes() > 0).toList(), span -> span, wipers);
    }

    /** Returns the results in the order of the work. */
    private <T, R> List<R> inLaunches(
            List<T> work,
            Function<T, Span> spanOf,
            Size.Both<? extends ResourcePool<? extends Launcher<T, R>>> launchers) {
        List<R> results = new ArrayList<>(Collections.nCopies(work.size(), null));
        for (var pool : List.of(launchers.small(), launchers.large())) {
            int[] places = IntStream.range(0, work.size())
                    .filter(i -> pool.equals(launchers.get(spanOf.apply(work.get(i)))))
                    .toArray();
            List<T> alike = Arrays.stream(places).mapToObj(work::get).toList();
            for (int done = 0; done < places.length; ) {
                List<T> left = alike.subList(done, places.length);
                for (R result : pool.<List<R>>borrow(launcher -> launchSome(launcher, left))) {
                    results.set(places[done++], result);
                }
            }
        }
        return results;
    }

    /** Each launcher looks at the device's health for itself, since wipes are still tried after a fault. */
    private <T, R> List<R> launchSome(Launcher<T, R> launcher, List<T> work) {
        return health.watch(() -> launcher.run(work.subList(0, launcher.roomFor(work))));
    }
}
