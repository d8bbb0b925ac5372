package dev.holdgate.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.internal.engine.Act.Step;
import dev.holdgate.spi.backend.ReductionGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * One thread's turn at some acts. Each act's step says here what comes next for it: to wait, to queue, to be reduced or to be
 * delivered. Those that have the same need go on together, and so share a launch or a write to the log.
 */
final class Pass {
    private static final CompletableFuture<?> MEASURED = CompletableFuture.completedFuture(true);

    private final Engine engine;
    private final boolean mayBlock;
    private final boolean byCaller;

    private final List<Act> queued = new ArrayList<>(0);
    private final List<Act> delivering = new ArrayList<>(0);
    private final List<Act> reduced = new ArrayList<>(0);
    private @Nullable ReductionGroup reductions;

    Pass(Engine engine, boolean mayBlock, boolean byCaller) {
        this.engine = engine;
        this.mayBlock = mayBlock;
        this.byCaller = byCaller;
    }

    /** Runs the next step of acts that the calling thread has. What one throws ends that act alone. */
    void run(List<Act> acts) {
        try {
            runSteps(acts);
        } catch (OutOfMemoryError shortage) {
            // Even ending an act can run out of memory. One that this thread kept would never be freed.
            for (int i = 0; i < acts.size(); i++) {
                if (engine.lanes.isWithThisThread(acts.get(i))) {
                    engine.markStopped(acts.get(i), engine.latch.denialFor(shortage));
                    engine.lanes.putDown(acts.get(i), false);
                }
            }
        }
    }

    private void runSteps(List<Act> acts) {
        for (int i = 0; i < acts.size(); i++) {
            Act act = acts.get(i);
            try {
                act.requireNotStopped();
                act.moveTo(ActState.HELD);
                act.next.run(act, this);
            } catch (Throwable thrown) {
                fail(act, thrown);
            }
        }
        if (!delivering.isEmpty()) {
            engine.deliveries.deliver(delivering, this);
        }
        if (reductions != null) {
            startReductions(reductions);
        }
        if (!queued.isEmpty()) {
            queue(queued, Lanes.Work.DELIVER);
        }
    }

    /** Runs the next step of acts together, once each has been measured. */
    void runOnceMeasured(List<Act> acts) {
        CompletableFuture<?> measured;
        try {
            measured = allMeasured(acts);
        } catch (OutOfMemoryError shortage) {
            abort(acts, shortage);
            putDown(acts);
            return;
        }
        if (measured.isDone()) {
            run(acts);
        } else {
            await(acts, measured);
        }
    }

    /** Ends an act: here if this thread may wait for that, and otherwise on another. */
    void fail(Act act, Throwable thrown) {
        engine.markStopped(act, engine.latch.denialFor(thrown));
        if (mayBlock) {
            engine.endings.end(act);
        } else {
            engine.lanes.putDown(act, false);
            engine.queueEnding(act, byCaller);
        }
    }

    /**
     * The one way for an act to wait. It holds no thread meanwhile.
     *
     * @param event gives a denial, or anything else if the act may go on. If it fails, so does the act.
     */
    void await(Act act, CompletableFuture<?> event, Step then) {
        act.next = then;
        await(List.of(act), event);
    }

    /** Has acts wait for one event, and then take their next steps together. */
    private void await(List<Act> acts, CompletableFuture<?> event) {
        putDown(acts);
        try {
            boolean atOnce = byCaller && event.isDone();
            var _ = event.whenComplete((answer, failure) -> resume(acts, answer, failure, atOnce));
            for (Act act : acts) {
                if (act.stopped() != null) {
                    engine.queueEnding(act, byCaller);
                }
            }
        } catch (OutOfMemoryError shortage) {
            abort(acts, shortage);
        }
    }

    private void resume(List<Act> acts, @Nullable Object answer, @Nullable Throwable failure, boolean atOnce) {
        try {
            for (Act act : acts) {
                if (failure != null) {
                    Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
                    engine.markStopped(act, engine.latch.denialFor(cause == null ? failure : cause));
                } else if (answer instanceof Optional<?> given && given.orElse(null) instanceof Denied denial) {
                    engine.markStopped(act, denial);
                }
            }
            engine.lanes.queue(acts, Lanes.Work.DECIDE, atOnce);
        } catch (OutOfMemoryError shortage) {
            abort(acts, shortage);
        }
    }

    /** Queues an allowed act for its destination. */
    void queueDelivery(Act act) {
        act.next = (ready, pass) -> pass.delivering.add(ready);
        queued.add(act);
    }

    /** Runs a step that may block, on a thread that may. */
    void offload(Act act, Step step) {
        act.next = step;
        queue(List.of(act), Lanes.Work.PAYLOAD);
    }

    /** Puts a reduction in the place of what was held. The parent never has authority, so it cannot leave. */
    void reduce(Act act, Reduction reduction, Step then) throws Refusal {
        Act.Version parent = act.version;
        ActId id = engine.nextId();
        Operation result = parent.operation().reduce(this::reductions, parent.id(), reduction, engine.keyOf(id));
        act.version = new Act.Version(id, result, parent.deadlineNanos());
        act.next = then;
        reduced.add(act);
    }

    private ReductionGroup reductions() {
        if (reductions == null) {
            reductions = engine.reductions.get();
        }
        return reductions;
    }

    private void startReductions(ReductionGroup group) {
        try {
            group.start();
        } catch (RuntimeException | Error thrown) {
            for (int i = 0; i < reduced.size(); i++) {
                fail(reduced.get(i), thrown);
            }
            return;
        }
        new Pass(engine, mayBlock, byCaller).runOnceMeasured(reduced);
    }

    /** Groups acts, and returns what completes once each has been measured, well or badly. */
    private static CompletableFuture<?> allMeasured(List<Act> acts) {
        CompletableFuture<?>[] measured = new CompletableFuture<?>[acts.size()];
        boolean done = true;
        for (int i = 0; i < measured.length; i++) {
            Lanes.Place place = acts.get(i).place;
            place.group = requireNonNullElse(place.group, measured);
            measured[i] = acts.get(i).operation().measured();
            done &= measured[i].isDone();
        }
        return done ? MEASURED : CompletableFuture.allOf(measured).handle((_, _) -> true);
    }

    private void queue(List<Act> acts, Lanes.Work work) {
        putDown(acts);
        try {
            engine.lanes.queue(acts, work, byCaller);
        } catch (OutOfMemoryError shortage) {
            abort(acts, shortage);
        }
    }

    private void putDown(List<Act> acts) {
        for (int i = 0; i < acts.size(); i++) {
            acts.get(i).moveTo(ActState.WAITING);
            engine.lanes.putDown(acts.get(i), false);
        }
    }

    /** Stops acts that nothing may ever resume. It needs no memory, and leaves their endings to the timer. */
    private void abort(List<Act> acts, OutOfMemoryError shortage) {
        for (int i = 0; i < acts.size(); i++) {
            engine.markStopped(acts.get(i), engine.latch.denialFor(shortage));
        }
    }
}
