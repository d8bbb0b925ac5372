package dev.holdgate.region.internal.cuda;

import dev.holdgate.cuda.internal.driver.CudaException;
import dev.holdgate.cuda.internal.driver.Event;
import dev.holdgate.cuda.internal.driver.Stream;

/** Tells when one user's work on a shared stream has finished. One thread at a time uses it. */
final class Fence {
    private final Gpu gpu;
    private final Stream stream;
    private final Event event;
    private boolean pending;

    Fence(Gpu gpu, Stream stream, Event event) {
        this.gpu = gpu;
        this.stream = stream;
        this.event = event;
    }

    Stream stream() {
        return stream;
    }

    /** Queues work, and moves the fence behind it. If the work throws, part of it may be queued, and is fenced too. */
    void queue(Runnable work) {
        pending = true;
        try {
            work.run();
        } catch (RuntimeException | Error failure) {
            try {
                event.recordOn(stream.handle());
            } catch (CudaException another) {
                failure.addSuppressed(another);
            }
            throw failure;
        }
        event.recordOn(stream.handle());
    }

    /** Returns whether the work that was queued at this time has finished, or throws if that is overdue. */
    boolean isReached(long startNanos) {
        pending = pending && !gpu.hasFinished(event::isReached, startNanos);
        return !pending;
    }

    /** Waits for the work, if there is any. The host then sees what it wrote. */
    void await() {
        if (pending) {
            gpu.await(event::isReached);
            pending = false;
        }
    }

    void run(Runnable work) {
        queue(work);
        await();
    }
}
