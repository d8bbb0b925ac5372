package dev.holdgate.region.internal.cuda;

import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Registration;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.CudaException;
import dev.holdgate.cuda.internal.driver.Driver;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.Scheduler;
import dev.holdgate.platform.Scheduler.Duty;
import dev.holdgate.region.internal.device.Bulk;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.DeviceCipher;
import dev.holdgate.region.internal.device.PieceCheck;
import dev.holdgate.region.internal.device.SlotMemory;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.spi.backend.Region;
import dev.holdgate.spi.backend.Sampler;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool in a GPU's memory. Producers, first measurements and wipes, which nobody waits for, belong to one thread that never
 * blocks. Second measurements and copies run on the thread that needs them.
 */
public final class CudaDevice implements Device {
    private static final int METERS = 4;

    /** The driver frees memory only once the host's own GPU work has paused, which close does not wait out. */
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(5);

    private final Gpu gpu;
    private final Health health;
    private final Scheduler scheduler;
    private final Span pool;
    private final WipeLauncher poolWiper;
    private final ProducerEvents events;
    private final Snapshots snapshots;
    private final NodeTable nodes;
    private final Size.Both<LaunchQueue<Job, Result, Measurement>> measurements;
    private final Size.Both<LaunchQueue<Span, Span, @Nullable Void>> wipes;
    private final Size.Both<ResourcePool<MeasureLauncher>> meters;
    private final Outboxes outboxes;
    private final Registrations registrations;
    private final Downloads downloads;
    private final Bulk bulk;
    private final CudaSlots slots;
    private final CudaSamplers samplers;
    private final Scheduler.Loop loop;

    /** Keeps {@link #close} from the calls that come before a lease is taken, and so may race it. */
    private final ReadWriteLock closing = new ReentrantReadWriteLock();

    private boolean closed;

    private CudaDevice(Gpu gpu, long capacityBytes, Scheduler scheduler, Health health) {
        this.gpu = gpu;
        this.health = health;
        this.scheduler = scheduler;
        this.pool = new Span(0, gpu.deviceMemory(capacityBytes), capacityBytes);
        this.poolWiper = new WipeLauncher(gpu);
        this.events = new ProducerEvents(gpu, health);
        this.registrations = new Registrations(gpu.context());
        this.snapshots = new Snapshots(gpu, events, registrations);
        NodeTable table = new NodeTable(gpu, pool);
        Function<Size, MeasureLauncher> newMeter = size -> new MeasureLauncher(gpu, health, size, table);
        this.nodes = table;
        this.measurements = Size.Both.of(size -> new LaunchQueue<>(
                gpu, health, size, newMeter.apply(size), Result::measurement, LaunchQueue.OnShortage.FAIL));
        this.wipes = Size.Both.of(size -> new LaunchQueue<>(
                gpu, health, size, new WipeLauncher(gpu), _ -> null, LaunchQueue.OnShortage.LAUNCH_AGAIN));
        this.meters = Size.Both.of(size -> new ResourcePool<>(METERS, () -> newMeter.apply(size)));
        this.outboxes = new Outboxes(gpu);
        this.downloads = new Downloads(gpu, health, registrations);
        this.bulk = new CudaBulk(gpu, health, snapshots, outboxes, meters, newMeter);
        this.samplers = new CudaSamplers(gpu, health, events, snapshots, this::wake, this::wipe, this::onWorkerOrHere);
        var _ = poolWiper.run(List.of(pool));
        this.slots =
                new CudaSlots(Driver.load().primaryContext(gpu.context().ordinal()), this::wipe, this::onWorkerOrHere);
        this.loop = scheduler.start(
                "cuda", inTurn(events, measurements.small(), measurements.large(), wipes.small(), wipes.large()));
    }

    /** Opens the device with this number, as {@link Device.Opener} says. */
    public static Device open(int ordinal, long capacityBytes, Platform platform, Consumer<Throwable> onFault) {
        Gpu gpu;
        try {
            gpu = new Gpu(Driver.load().primaryContext(ordinal), platform.clock());
        } catch (IllegalStateException e) {
            throw new IllegalStateException("CUDA device " + ordinal + " is not available: " + e.getMessage(), e);
        }
        try {
            return new CudaDevice(gpu, capacityBytes, platform.scheduler(), new Health(onFault));
        } catch (IllegalStateException e) {
            try {
                gpu.free();
            } catch (CudaException another) {
                e.addSuppressed(another);
            }
            throw new IllegalStateException(
                    "CUDA device " + ordinal + " cannot hold a pool of " + capacityBytes + " bytes: " + e.getMessage(),
                    e);
        }
    }

    private static Duty inTurn(Duty... duties) {
        return () -> {
            long pauseNanos = Duty.IDLE;
            for (Duty duty : duties) {
                try {
                    pauseNanos = Math.min(pauseNanos, duty.step());
                } catch (OutOfMemoryError _) {
                    pauseNanos = Math.min(pauseNanos, Polling.LONGEST_PAUSE_NANOS);
                }
            }
            return pauseNanos;
        };
    }

    @Override
    public long base() {
        return pool.address();
    }

    @Override
    public Custody custodyOf(Tensor source) {
        return ask(() -> {
                    if (source.producer() instanceof Producer.Stream(long stream)) {
                        events.requireUsable(stream, source);
                    }
                    return source.isOnDevice()
                            ? Source.of(gpu.context(), source).custody()
                            : Custody.HOST;
                })
                .orElse(Custody.HOST);
    }

    @Override
    public void requireUsable(Producer producer) {
        var _ = custodyOf(Tensor.of(new float[0]).after(producer));
    }

    @Override
    public CompletableFuture<Void> whenFinished(Producer producer) {
        return woken(ask(() -> events.whenFinished(producer))
                .orElseGet(() -> CompletableFuture.failedFuture(new IllegalStateException("the GPU is out of use"))));
    }

    /** Gives no answer if the device is closed or fails. Nothing is captured after either, so the act is denied. */
    private <T> Optional<T> ask(Supplier<T> question) {
        closing.readLock().lock();
        try {
            return closed ? Optional.empty() : Optional.of(question.get());
        } catch (CudaException failure) {
            if (health.fail(failure) instanceof OutOfMemoryError shortage) {
                throw shortage;
            }
            return Optional.empty();
        } finally {
            closing.readLock().unlock();
        }
    }

    @Override
    public CompletableFuture<Measurement> capture(Tensor source, Contents target) {
        return health.guard(() -> {
            try {
                List<Job> jobs = snapshots.prepare(source, List.of(source), List.of(target));
                if (jobs.isEmpty()) {
                    return CompletableFuture.failedFuture(Device.unreadableSource());
                }
                return source.isOnDevice()
                        ? start(jobs.getFirst())
                        : CompletableFuture.completedFuture(run(jobs).getFirst().measurement());
            } catch (RuntimeException | Error failure) {
                snapshots.awaitGathers(source, failure);
                throw failure;
            }
        });
    }

    @Override
    public CompletableFuture<Void> copyInStreamOrder(Tensor source, List<Tensor> parts, List<Span> targets) {
        return woken(health.guard(() -> snapshots.copyInStreamOrder(source, parts, targets)));
    }

    @Override
    public CompletableFuture<Measurement> measure(Contents contents) {
        return start(Job.measure(contents));
    }

    private CompletableFuture<Measurement> start(Job job) {
        return woken(measurements.get(job.contents().span()).add(job));
    }

    @Override
    public List<Measurement> measureAgain(List<Contents> batch, List<@Nullable Measurement> expected) {
        List<Job> jobs = new ArrayList<>(batch.size());
        for (int i = 0; i < batch.size(); i++) {
            jobs.add(outboxes.jobFor(batch.get(i), expected.get(i)));
        }
        List<Measurement> found = new ArrayList<>(batch.size());
        while (found.size() < jobs.size()) {
            List<Job> launch = jobs.subList(found.size(), Math.min(jobs.size(), found.size() + Size.SMALL.batchActs));
            for (Result result : health.guard(() -> run(launch))) {
                if (!result.copied()) {
                    outboxes.wipe(batch.get(found.size()).span());
                }
                found.add(result.measurement());
            }
        }
        return found;
    }

    private List<Result> run(List<Job> jobs) {
        return meters.get(jobs.getFirst().contents().span()).borrow(meter -> meter.run(jobs));
    }

    @Override
    public List<Measurement> nodes(Contents contents) {
        return downloads.measurements(nodes.addressFor(contents), contents.pieces());
    }

    @Override
    public void copyOut(Contents contents, PieceCheck check, Region.Receiver receiver) throws IOException, Refusal {
        health.require();
        MemorySegment staged = outboxes.bytesOf(contents.span());
        if (staged != null) {
            receiver.accept(staged);
        } else if (contents.sizeBytes() > 0) {
            downloads.run(Transfer.inTheClear(contents, check), receiver);
        }
    }

    @Override
    public Registration register(MemorySegment buffer) {
        return ask(() -> registrations.add(buffer))
                .orElseThrow(() -> new IllegalStateException("the controller is closed"));
    }

    @Override
    public DeviceCipher cipher() {
        return downloads;
    }

    @Override
    @SuppressWarnings("NullAway") // A Void is always null.
    public CompletableFuture<Void> wipe(Span span) {
        outboxes.wipe(span);
        return woken(wipes.get(span).add(span));
    }

    private <T> CompletableFuture<T> woken(CompletableFuture<T> work) {
        wake();
        return work;
    }

    private void wake() {
        loop.wake();
    }

    @Override
    public Bulk bulk() {
        return bulk;
    }

    @Override
    public Sampler sampler() {
        return samplers.open();
    }

    @Override
    public OptionalInt gpu() {
        return OptionalInt.of(gpu.context().ordinal());
    }

    @Override
    public SlotMemory allocateSlot(long sizeBytes) throws Refusal {
        return slots.allocate(sizeBytes);
    }

    @Override
    public void close() {
        CompletableFuture<Void> unused = samplers.close();
        if (samplers.isWiping()) {
            var _ = scheduler.await(() -> !samplers.isWiping(), CLOSE_WAIT.toNanos());
        }
        if (unused.isDone()) {
            shut();
        } else {
            var _ = unused.thenRunAsync(this::shut, this::onWorkerOrHere);
        }
    }

    /** Frees everything, once the pool and every sampler have finished with it. */
    private void shut() {
        closing.writeLock().lock();
        try {
            closed = true;
        } finally {
            closing.writeLock().unlock();
        }
        loop.stop();
        gpu.wipePinnedMemory();
        CompletableFuture<Void> freed = CompletableFuture.runAsync(this::free, this::onWorkerOrHere);
        var _ = scheduler.await(freed::isDone, CLOSE_WAIT.toNanos());
    }

    /** Freeing waits for the GPU, but with no thread to be had the caller's wait is better than a leak. */
    private void onWorkerOrHere(Runnable freeing) {
        try {
            scheduler.execute(freeing);
        } catch (OutOfMemoryError _) {
            freeing.run();
        }
    }

    private void free() {
        try {
            if (!health.isSound() || samplers.hasMissedWipe()) {
                wipeAfterFault();
            }
            try (slots;
                    registrations) {
                events.close();
            } finally {
                gpu.free();
            }
        } catch (RuntimeException | Error fault) {
            health.fail(fault);
        }
    }

    /** Work that failed may have gone on writing. If it still does not end, this throws, and nothing is freed. */
    private void wipeAfterFault() {
        try {
            gpu.settle();
            var _ = poolWiper.run(List.of(pool));
            for (Span shares : samplers.shares()) {
                var _ = poolWiper.run(List.of(shares));
            }
        } catch (CudaException _) {
            // The context is dead: nothing runs in it any more, and nothing can read its memory.
        } finally {
            gpu.wipePinnedMemory();
        }
    }
}
