package dev.holdgate.region.internal.cuda;

import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.CudaException;
import dev.holdgate.cuda.internal.driver.Driver;
import dev.holdgate.internal.act.Refusal;
import dev.holdgate.internal.digest.Measurement;
import dev.holdgate.internal.platform.Platform;
import dev.holdgate.internal.platform.Scheduler;
import dev.holdgate.internal.platform.Scheduler.Duty;
import dev.holdgate.internal.region.Region;
import dev.holdgate.region.internal.device.Bulk;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.DeviceCipher;
import dev.holdgate.region.internal.device.Span;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool in a GPU's memory. Producers, snapshots and wipes, which nobody waits for, belong to one thread that never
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
    private final Wiper poolWiper;
    private final Marks marks;
    private final Size.Both<Backlog<Job, Result>> snapshots;
    private final Size.Both<Backlog<Span, Span>> wipes;
    private final Size.Both<Stock<Meter>> meters;
    private final Outboxes outboxes;
    private final Copies copies;
    private final CudaCipher cipher;
    private final Bulk bulk;
    private final Scheduler.Loop loop;

    /** Keeps {@link #close} from the two calls that come before a lease is taken, and so may race it. */
    private final ReadWriteLock closing = new ReentrantReadWriteLock();

    private boolean closed;

    private CudaDevice(Gpu gpu, long capacityBytes, Scheduler scheduler, Health health) {
        this.gpu = gpu;
        this.health = health;
        this.scheduler = scheduler;
        this.pool = new Span(0, gpu.deviceMemory(capacityBytes), capacityBytes);
        this.poolWiper = new Wiper(gpu, Size.LARGE);
        this.marks = new Marks(gpu, health);
        this.snapshots =
                Size.Both.of(size -> new Backlog<>(gpu, health, size, new Meter(gpu, health, size, capacityBytes)));
        this.wipes = Size.Both.of(size -> new Backlog<>(gpu, health, size, new Wiper(gpu, size)));
        this.meters = Size.Both.of(size -> new Stock<>(METERS, _ -> new Meter(gpu, health, size, capacityBytes)));
        this.outboxes = new Outboxes(gpu);
        this.copies = new Copies(gpu, health);
        this.cipher = new CudaCipher(gpu, health);
        this.bulk = new CudaBulk(gpu, health, copies, outboxes, meters);
        var _ = run(poolWiper, List.of(pool));
        this.loop = scheduler.start(
                "holdgate-cuda", inTurn(marks, snapshots.small(), snapshots.large(), wipes.small(), wipes.large()));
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
                pauseNanos = Math.min(pauseNanos, duty.step());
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
        if (!source.strides().isDense()) {
            throw new IllegalArgumentException("the CUDA backend needs a contiguous tensor");
        }
        return source.isOnDevice()
                ? ask(() -> Source.of(gpu.context(), source).custody()).orElse(Custody.HOST)
                : Custody.HOST;
    }

    @Override
    public CompletableFuture<Void> whenFinished(Producer producer) {
        return woken(ask(() -> marks.whenFinished(producer))
                .orElseGet(() -> CompletableFuture.failedFuture(new IllegalStateException("the GPU is out of use"))));
    }

    /** Gives no answer if the device is closed or fails. Nothing is captured after either, so the act is denied. */
    private <T> Optional<T> ask(Supplier<T> question) {
        closing.readLock().lock();
        try {
            return closed ? Optional.empty() : Optional.of(question.get());
        } catch (CudaException fault) {
            health.fail(fault);
            return Optional.empty();
        } finally {
            closing.readLock().unlock();
        }
    }

    @Override
    public CompletableFuture<Measurement> capture(Tensor source, Contents target) {
        return health.guard(() -> source.isOnDevice() ? captureOnDevice(source, target) : upload(source, target));
    }

    private CompletableFuture<Measurement> captureOnDevice(Tensor source, Contents target) {
        long address;
        try {
            // It may have been freed while its producer ran.
            address = Source.of(gpu.context(), source).deviceAddress();
        } catch (IllegalArgumentException _) {
            return CompletableFuture.failedFuture(Device.unreadableSource());
        }
        return woken(snapshots.get(target.span()).add(Job.snapshot(address, target)))
                .thenApply(Result::measurement);
    }

    private CompletableFuture<Measurement> upload(Tensor source, Contents target) {
        if (!copies.upload(source.memory(), target.span())) {
            return CompletableFuture.failedFuture(Device.unreadableSource());
        }
        return CompletableFuture.completedFuture(
                measure(List.of(Job.measure(target))).getFirst().measurement());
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
            for (Result result : health.guard(() -> measure(launch))) {
                if (!result.copied()) {
                    outboxes.wipe(batch.get(found.size()).span());
                }
                found.add(result.measurement());
            }
        }
        return found;
    }

    private List<Result> measure(List<Job> jobs) {
        return meters.get(jobs.getFirst().contents().span()).borrow(meter -> run(meter, jobs));
    }

    private <T, R> List<R> run(Launcher<T, R> launcher, List<T> batch) {
        launcher.launch(batch);
        gpu.await(launcher.stream());
        return launcher.collect();
    }

    @Override
    public void copyOut(Span span, Region.Receiver receiver) throws IOException, Refusal {
        health.require();
        MemorySegment staged = outboxes.bytesOf(span);
        if (staged == null) {
            copies.download(span, receiver);
        } else if (span.sizeBytes() > 0) {
            receiver.accept(staged);
        }
    }

    @Override
    public DeviceCipher cipher() {
        return cipher;
    }

    @Override
    public CompletableFuture<Void> wipe(Span span) {
        outboxes.wipe(span);
        return woken(wipes.get(span).add(span)).thenAccept(_ -> {});
    }

    private <T> CompletableFuture<T> woken(CompletableFuture<T> work) {
        loop.wake();
        return work;
    }

    @Override
    public Bulk bulk() {
        return bulk;
    }

    @Override
    public OptionalInt gpu() {
        return OptionalInt.of(gpu.context().ordinal());
    }

    @Override
    public MemorySegment hostView(Span span) {
        throw new IllegalStateException("the landing slot is in GPU memory: use its address");
    }

    @Override
    public void close() {
        closing.writeLock().lock();
        try {
            closed = true;
        } finally {
            closing.writeLock().unlock();
        }
        loop.stop();
        gpu.wipePinnedMemory();
        CompletableFuture<Void> freed = CompletableFuture.runAsync(this::free, scheduler);
        var _ = scheduler.await(freed::isDone, CLOSE_WAIT.toNanos());
    }

    private void free() {
        try {
            if (!health.isSound()) {
                wipeAfterFault();
            }
            try {
                marks.close();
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
            var _ = run(poolWiper, List.of(pool));
        } catch (CudaException _) {
            // The context is dead: nothing runs in it any more, and nothing can read its memory.
        } finally {
            gpu.wipePinnedMemory();
        }
    }
}
