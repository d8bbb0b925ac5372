package dev.holdgate.region.internal.pool;

import dev.holdgate.Refusal;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lends out a device's memory and takes it back. Free memory is always zero: the only way back is through a wipe, and a
 * wipe that fails closes the pool. One that meets a shortage is tried again at the next request. The device is closed after
 * the last lease. Any thread may call.
 */
final class Leases {
    private final Continuation.Retries retries = new Continuation.Retries();
    private final Device device;
    private final LeaseQueue queue;
    private final Slots slots;
    private final Function<Span, CompletableFuture<Void>> wipeSpan;
    private final long maxWaitNanos;
    private final Executor workers;
    private final Consumer<Throwable> onFault;
    private boolean deviceClosed;

    Leases(Device device, PoolSettings limits, Executor workers, Consumer<Throwable> onFault) {
        this.device = device;
        this.queue = new LeaseQueue(this, limits, device.base());
        this.slots = new Slots(device, limits.capacityBytes());
        this.maxWaitNanos = limits.maxWait().toNanos();
        this.wipeSpan = device::wipe;
        this.workers = workers;
        this.onFault = onFault;
    }

    Lease take(LeaseRequest request) throws Refusal {
        return take(request, maxWaitNanos);
    }

    Lease take(LeaseRequest request, long waitNanos) throws Refusal {
        retries.run();
        return queue.take(request, waitNanos);
    }

    Continuation.Retries retries() {
        return retries;
    }

    Slots slots() {
        return slots;
    }

    long leasedBytes() {
        retries.run();
        return queue.leasedBytes();
    }

    Lease takeNow(LeaseRequest request) throws Refusal {
        return queue.takeNow(request);
    }

    Lease.Pair split(Lease lease, long keptBytes) {
        return queue.split(lease, keptBytes);
    }

    /** Ends a lease that nothing touches any more. */
    void end(Lease lease) {
        endAfter(Continuation.DONE, lease);
    }

    /** Ends a lease once its last use has ended. */
    void endAfter(CompletableFuture<?> lastUse, Lease lease) {
        lease.endAfter(lastUse, wipeSpan);
    }

    /** Has requests wait for an ended lease, which only this work of the device keeps from them. */
    void expectBack(Lease lease, CompletableFuture<?> work) {
        try {
            if (!work.isDone()) {
                queue.expectBack(lease);
            }
        } catch (OutOfMemoryError _) {
            // At worst a request is refused that could have waited.
        }
    }

    /** Ends a lease at the next {@link #sweep}, which comes at the latest when a request finds no room. */
    void endLater(Lease lease) {
        try {
            device.bulk().unstage(lease.span());
            if (queue.putOff(lease)) {
                return;
            }
        } catch (OutOfMemoryError _) {
            // It is wiped alone instead.
        }
        end(lease);
    }

    /** Starts wiping every lease that was put off. */
    void sweep() {
        List<Lease> ended = List.of();
        try {
            List<Lease> taken = queue.takePutOff();
            ended = taken;
            if (!taken.isEmpty()) {
                workers.execute(() -> endNow(taken));
            }
        } catch (OutOfMemoryError _) {
            endEach(ended);
        }
    }

    /** Ends leases that have no staged copy, with one wipe that it waits for. */
    void endNow(List<Lease> ended) {
        CompletableFuture<Void> wipe = Continuation.DONE;
        try {
            List<Span> spans = new ArrayList<>(ended.size());
            ended.forEach(lease -> spans.add(lease.span()));
            device.bulk().wipe(spans);
        } catch (OutOfMemoryError _) {
            endEach(ended);
            return;
        } catch (RuntimeException | Error fault) {
            wipe = CompletableFuture.failedFuture(fault);
        }
        for (int i = 0; i < ended.size(); i++) {
            ended.get(i).giveBackAfter(wipe);
        }
    }

    /** Needs neither a thread nor an iterator, since it is what happens when there is none. */
    private void endEach(List<Lease> ended) {
        for (int i = 0; i < ended.size(); i++) {
            end(ended.get(i));
        }
    }

    void close() {
        queue.close();
        retries.run();
        sweep();
        if (queue.settle()) {
            closeDevice();
        }
    }

    /** Takes a lease back after its wipe. It can be repeated. */
    void wiped(Lease lease, @Nullable Throwable wipeFault) {
        try {
            if (wipeFault != null) {
                queue.close();
                onFault.accept(wipeFault);
            }
            if (queue.giveBack(lease)) {
                workers.execute(this::closeDevice);
            }
        } catch (RuntimeException fault) {
            onFault.accept(fault);
        }
    }

    /** It is synchronized so that {@link #close} cannot return while a worker is still freeing the memory. */
    private synchronized void closeDevice() {
        if (!deviceClosed) {
            deviceClosed = true;
            try (device) {
                slots.close();
            } catch (RuntimeException fault) {
                onFault.accept(fault);
            }
        }
    }
}
