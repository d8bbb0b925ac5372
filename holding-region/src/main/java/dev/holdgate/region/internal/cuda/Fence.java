package dev.holdgate.region.internal.cuda;

import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.Event;
import dev.holdgate.cuda.internal.driver.Stream;
import java.util.function.BooleanSupplier;

/** Tells when one user's work on a shared stream has finished. One thread at a time uses it. */
final class Fence {
    private final Gpu gpu;
    private final Stream stream;
    private final Event event;

    /** Made in advance, so that a wait needs no heap to start. */
    private final BooleanSupplier reached = this::isReached;

    private boolean pending;
    private boolean recorded;

    Fence(Gpu gpu, Stream stream, Event event) {
        this.gpu = gpu;
        this.stream = stream;
        this.event = event;
    }

    Stream stream() {
        return stream;
    }

    /**
     * Queues work, and moves the fence behind it. If this throws, part of the work may be queued, and is fenced too. The
     * work runs as {@link Context#together} says.
     */
    void queue(Runnable work) {
        pending = true;
        recorded = false;
        var _ = gpu.context().together(() -> {
            work.run();
            record();
            return this;
        });
    }

    private void record() {
        if (!recorded) {
            event.recordOn(stream.handle());
            recorded = true;
        }
    }

    /** Returns whether all its work has finished. */
    boolean isReached() {
        if (pending) {
            record();
            pending = !event.isReached();
        }
        return !pending;
    }

    /** Waits for the work, if there is any. The host then sees what it wrote. */
    void await() {
        gpu.await(reached);
    }

    /** Waits for all that is on the stream now, whoever queued it. */
    void awaitStream() {
        pending = true;
        recorded = false;
        await();
    }

    /** Queues work and waits for it. It waits after a shortage too, since the work's memory will be used again. */
    void run(Runnable work) {
        try {
            queue(work);
        } catch (RuntimeException | Error failure) {
            if (Health.isShortage(failure)) {
                await();
            }
            throw failure;
        }
        await();
    }
}
