package dev.holdgate.internal.watch;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ActEvent;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.ActId;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.Scheduler;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells the flight recorder of outcomes at once, and the host's listeners on a thread of their own. Any thread may call. */
public final class Watchers {
    static final int MAX_WAITING_EVENTS = 1 << 14;

    /** While events keep coming the thread looks for them, which spares each act the cost of waking it. */
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long FLUSH_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final List<Consumer<? super ActEvent>> listeners = new CopyOnWriteArrayList<>();
    private final Queue<ActEvent> waiting = new LinkedBlockingQueue<>(MAX_WAITING_EVENTS);
    private final LongAdder dropped = new LongAdder();
    private final Platform platform;

    private volatile Scheduler.@Nullable Loop loop;
    private volatile boolean polling;
    private boolean closed;
    private boolean warned;

    public Watchers(Platform platform) {
        this.platform = platform;
    }

    public synchronized void add(Consumer<? super ActEvent> listener) {
        if (closed) {
            return;
        }
        if (loop == null) {
            loop = platform.scheduler().start("listeners", this::step);
        }
        listeners.add(listener);
    }

    public void remove(Consumer<? super ActEvent> listener) {
        listeners.remove(listener);
    }

    public long dropped() {
        return dropped.sum();
    }

    /** Starts the trace of an act, unless nobody is watching. */
    public @Nullable Trace trace(Intent intent) {
        return listeners.isEmpty() && !new ActRecord().isEnabled() ? null : new Trace(platform.clock(), intent);
    }

    public void report(
            Trace trace,
            ActId act,
            ConsequenceClass kind,
            Outcome outcome,
            boolean cutShort,
            long deliveredBytes,
            Map<String, Long> matches) {
        ActEvent event = trace.event(act, kind, outcome, cutShort, deliveredBytes, matches);
        if (!(outcome instanceof Outcome.Pending)) {
            trace.recording.finish(event);
        }
        if (listeners.isEmpty()) {
            return;
        }
        if (!waiting.offer(event)) {
            dropped.increment();
        } else if (!polling) {
            requireNonNull(loop).wake();
        }
    }

    private long step() {
        boolean busy = !waiting.isEmpty();
        polling = busy;
        // An event stays in the queue until it has been told, so that closing waits for it.
        for (ActEvent event; (event = waiting.peek()) != null; waiting.remove()) {
            tell(event);
        }
        return busy ? POLL_NANOS : Scheduler.Duty.IDLE;
    }

    private void tell(ActEvent event) {
        for (Consumer<? super ActEvent> listener : listeners) {
            try {
                listener.accept(event);
            } catch (Throwable failure) {
                System.getLogger("dev.holdgate")
                        .log(warned ? Level.DEBUG : Level.WARNING, "A listener failed", failure);
                warned = true;
            }
        }
    }

    /** Waits until no event is left to tell, and returns whether that came in time. */
    public boolean awaitTold(long timeoutNanos) {
        return platform.scheduler().await(waiting::isEmpty, timeoutNanos);
    }

    /** Gives the listeners a moment to catch up, and ends their thread. */
    public void close() {
        synchronized (this) {
            closed = true;
        }
        Scheduler.Loop running = loop;
        if (running != null) {
            running.wake();
            awaitTold(FLUSH_NANOS);
            listeners.clear();
            running.stop();
        }
    }
}
