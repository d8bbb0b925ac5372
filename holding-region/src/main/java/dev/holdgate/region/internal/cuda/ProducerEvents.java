package dev.holdgate.region.internal.cuda;

import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.CudaException;
import dev.holdgate.cuda.internal.driver.Event;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.data.Owner;
import dev.holdgate.platform.Scheduler.Duty;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Marks producers' work with events of our own, which the device's thread polls. No stream that serves acts ever waits
 * for a producer, so a slow one holds up nothing else, and the host's handles are not needed once a mark is made.
 */
final class ProducerEvents implements Duty {
    /** With the device's four {@link Streams}, that leaves a hardware queue for the model. */
    static final int MAX_RELAYS = 3;

    /** The streams that wait for producers' events. */
    private final SequencedSet<Stream> relays = new LinkedHashSet<>();

    private final Queue<Mark> pending = new ConcurrentLinkedQueue<>();
    private final Queue<Event> spare = new ConcurrentLinkedQueue<>();
    private final Gpu gpu;
    private final Context context;
    private final Health health;

    ProducerEvents(Gpu gpu, Health health) {
        this.gpu = gpu;
        this.context = gpu.context();
        this.health = health;
    }

    /**
     * Throws {@link IllegalArgumentException} for a stream that no snapshot of the tensor can be queued on. Unless the
     * tensor's framework has named a GPU, a default stream is that of the thread's current context. Any thread may call.
     */
    void requireUsable(long stream, Tensor tensor) {
        Owner owner = tensor.owner();
        boolean deviceIsNamed = owner != null && owner.gpu().isPresent();
        boolean virtual = Thread.currentThread().isVirtual();
        if (stream == Stream.PER_THREAD && virtual) {
            throw new IllegalArgumentException("a virtual thread has no per-thread CUDA stream: name a created stream");
        }
        if (stream >= 0 && stream <= Stream.PER_THREAD && !virtual && !deviceIsNamed && context.isAnotherCurrent()) {
            throw new IllegalArgumentException("this thread's default stream belongs to another CUDA context than the"
                    + " primary one of device " + context.ordinal());
        }
        var _ = asking(() -> context.together(() -> {
            if (Stream.isCapturing(context, stream)) {
                throw new IllegalArgumentException(
                        "the producer's stream is capturing a graph, so its work will not run");
            }
            if (Stream.isForeign(context, stream)) {
                throw new IllegalArgumentException(
                        "the producer's stream is not in the primary context of CUDA device " + context.ordinal());
            }
            return stream;
        }));
    }

    /** Any thread may call. It throws {@link IllegalArgumentException} for a producer that cannot be waited for. */
    CompletableFuture<Void> whenFinished(Producer producer) {
        return switch (producer) {
            case Producer.Stream(long stream) -> asking(() -> afterStream(stream));
            case Producer.Event(long event) -> asking(() -> afterEvent(event));
            default -> throw new IllegalArgumentException("the producer is not on a GPU");
        };
    }

    /** Holds later work on a usable stream back until somebody's event is reached. Any thread may call. */
    void order(long stream, long event) {
        var _ = asking(() -> {
            Stream.waitFor(context, stream, event);
            return stream;
        });
    }

    private <T> T asking(Supplier<T> call) {
        try {
            return call.get();
        } catch (CudaException e) {
            if (e.isBadArgument()) {
                throw new IllegalArgumentException(
                        "the producer cannot be waited for in the primary context of CUDA device " + context.ordinal()
                                + ": " + e.getMessage(),
                        e);
            }
            throw e;
        }
    }

    /** Queues work on a usable stream, as {@link Context#together} says, and marks its end. */
    CompletableFuture<Void> after(long stream, Runnable work) {
        return context.together(() -> {
            work.run();
            return afterStream(stream);
        });
    }

    private CompletableFuture<Void> afterStream(long stream) {
        Event reused = spare.poll();
        Event event = reused == null ? new Event(context) : reused;
        try {
            event.recordOn(stream);
        } catch (RuntimeException e) {
            spare.add(event);
            throw e;
        }
        Mark mark = new Mark(event, gpu.nanos());
        pending.add(mark);
        return mark.finished;
    }

    private CompletableFuture<Void> afterEvent(long theirs) {
        if (Event.isReached(context, theirs)) {
            return CompletableFuture.completedFuture(null);
        }
        // The host may record its event again, or destroy it. A stream's wait keeps what it means now.
        synchronized (relays) {
            Stream relay = nextRelay();
            Stream.waitFor(context, relay.handle(), theirs);
            return afterStream(relay.handle());
        }
    }

    /** Returns an idle relay if it can, and otherwise the one whose latest wait began first. */
    private Stream nextRelay() {
        Stream relay = relays.stream()
                .filter(Stream::isIdle)
                .findFirst()
                .orElseGet(() -> relays.size() < MAX_RELAYS ? new Stream(context, false) : relays.getFirst());
        relays.addLast(relay);
        return relay;
    }

    @Override
    public long step() {
        long pauseNanos = IDLE;
        long nowNanos = gpu.nanos();
        for (Iterator<Mark> marks = pending.iterator(); marks.hasNext(); ) {
            Mark mark = marks.next();
            if (mark.dueNanos - nowNanos <= 0) {
                poll(mark, nowNanos);
            }
            if (mark.finished.isDone()) {
                marks.remove();
                spare.add(mark.event);
            } else {
                pauseNanos = Math.min(pauseNanos, mark.dueNanos - nowNanos);
            }
        }
        return pauseNanos;
    }

    private void poll(Mark mark, long nowNanos) {
        mark.dueNanos = nowNanos + Polling.pauseNanos(nowNanos - mark.startNanos);
        try {
            if (mark.event.isReached()) {
                mark.finished.complete(null);
            }
        } catch (RuntimeException | Error fault) {
            if (!Health.isShortage(fault)) {
                mark.finished.completeExceptionally(health.fail(fault));
            }
        }
    }

    /** Call it once nothing else does. */
    void close() {
        for (Mark mark : pending) {
            mark.finished.cancel(false);
            spare.add(mark.event);
        }
        spare.forEach(Event::close);
        relays.forEach(Stream::close);
    }

    private static final class Mark {
        final CompletableFuture<Void> finished = new CompletableFuture<>();
        final Event event;
        final long startNanos;
        long dueNanos;

        Mark(Event event, long startNanos) {
            this.event = event;
            this.startNanos = startNanos;
            this.dueNanos = startNanos;
        }
    }
}
