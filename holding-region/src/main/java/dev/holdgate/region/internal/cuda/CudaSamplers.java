package dev.holdgate.region.internal.cuda;

import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.spi.backend.Sampler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a device's samplers share. Freeing GPU memory would stall the model, so a closed sampler's memory is kept for the
 * next, and goes with the device. Any thread may call.
 */
final class CudaSamplers {
    final Gpu gpu;
    final Health health;
    final ProducerEvents events;
    final Executor workers;
    final Kernel sample;

    private final Kernel release;
    private final Snapshots snapshots;
    private final Runnable wake;
    private final Function<Span, CompletableFuture<Void>> wiper;
    private final AtomicLong sequences = new AtomicLong();
    private final AtomicInteger wiping = new AtomicInteger();
    private final CompletableFuture<Void> unused = new CompletableFuture<>();
    private final List<SamplerMemory> all = new ArrayList<>();
    private final List<SamplerMemory> idle = new ArrayList<>();
    private volatile boolean missedWipe;
    private boolean closed;

    CudaSamplers(
            Gpu gpu,
            Health health,
            ProducerEvents events,
            Snapshots snapshots,
            Runnable wake,
            Function<Span, CompletableFuture<Void>> wiper,
            Executor workers) {
        this.gpu = gpu;
        this.health = health;
        this.events = events;
        this.snapshots = snapshots;
        this.wake = wake;
        this.wiper = wiper;
        this.workers = workers;
        this.sample = gpu.kernel("sample_rows");
        this.release = gpu.kernel("release_samples");
    }

    /** Takes new memory unless some is idle, which may wait for the GPU. */
    synchronized Sampler open() {
        if (closed) {
            throw new IllegalStateException("the controller is closed");
        }
        if (idle.isEmpty()) {
            SamplerMemory memory = health.guard(() -> SamplerMemory.allocate(gpu, release));
            all.add(memory);
            idle.add(memory);
        }
        Sampler sampler = new CudaSampler(this, idle.getLast());
        idle.removeLast();
        return sampler;
    }

    /** Returns a number above 0 that no earlier launch had. */
    long nextSequence() {
        return sequences.incrementAndGet();
    }

    /** Queues work on the engine's stream, and has the device's thread report its end. If it throws, nothing is left queued. */
    void onStream(long stream, Runnable work, Consumer<@Nullable Throwable> onEnd) {
        var _ = snapshots.onStream(
                stream, () -> events.after(stream, work).whenComplete((_, failure) -> onEnd.accept(failure)));
        wake.run();
    }

    /** Wipes a step's shares once its kernel has ended, and then runs {@code giveBack}. */
    void wipeAfter(CompletableFuture<?> kernel, Span shares, Runnable giveBack) {
        wiping.incrementAndGet();
        var _ = kernel.handle((_, _) -> shares).thenCompose(wiper).whenComplete((_, failure) -> {
            try {
                if (failure != null) {
                    missedWipe = true;
                }
                giveBack.run();
            } finally {
                wiping.decrementAndGet();
            }
        });
    }

    /** Returns whether a fault or a full heap has left shares behind, for the device to wipe when it closes. */
    boolean hasMissedWipe() {
        return missedWipe;
    }

    boolean isWiping() {
        return wiping.get() > 0;
    }

    /** Takes back the memory of a closed sampler, all of whose steps have been wiped. */
    synchronized void giveBack(SamplerMemory memory) {
        idle.add(memory);
        noteIfUnused();
    }

    synchronized List<Span> shares() {
        return all.stream().map(SamplerMemory::shares).toList();
    }

    /** Refuses further samplers. The future completes, perhaps on the device's thread, once all have given back their memory. */
    synchronized CompletableFuture<Void> close() {
        closed = true;
        noteIfUnused();
        return unused;
    }

    private void noteIfUnused() {
        if (closed && idle.size() == all.size()) {
            unused.complete(null);
        }
    }
}
