package dev.holdgate.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.internal.sink.Permit;
import dev.holdgate.internal.sink.Sink;
import dev.holdgate.platform.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The engine's one thread. It stops the acts that are out of time or no longer allowed, and picks up any that were left
 * without a thread. It runs none of their steps, so nothing can hold it up.
 */
final class Timer implements Scheduler.Duty {
    /** How long an act that is left for its caller waits, if the caller does not come. */
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** The tick for one second after a caller has failed to come. Ticking this fast takes a few percent of a core. */
    private static final long QUICK_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long QUICK_FOR_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How often deadlines and epochs are looked at while any act is open. */
    private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How long a thread may keep a stopped act before it counts as stuck. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** How long an interrupted thread has to say what came of its act. */
    private static final long UNBLOCK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Engine engine;
    private final AtomicBoolean deciding = new AtomicBoolean();

    private volatile Scheduler.@Nullable Loop loop;
    private volatile boolean touched;
    private volatile boolean ticking;
    private volatile boolean abandoning;
    private volatile boolean ringStalled;

    private long touchedNanos;
    private long quickUntilNanos;
    private long sweptNanos;
    private long progressNanos;
    private long ringPosition;
    private long ringMovedNanos;
    private boolean ringWaits;

    Timer(Engine engine) {
        this.engine = engine;
        this.touchedNanos = engine.clock.nanos() - SWEEP_NANOS;
        this.quickUntilNanos = touchedNanos;
        this.sweptNanos = touchedNanos;
        this.progressNanos = touchedNanos;
        this.ringMovedNanos = touchedNanos;
    }

    void start() {
        loop = engine.platform.scheduler().start("timer", this);
    }

    void stop() {
        requireNonNull(loop).stop();
    }

    /** Asks for a tick soon. While acts keep coming the timer keeps ticking, which spares each the cost of waking it. */
    void touch() {
        if (!touched) {
            touched = true;
        }
        if (!ticking) {
            requireNonNull(loop).wake();
        }
    }

    /** Asks for a tick soon, or at once. */
    void lookSoon(boolean atOnce) {
        touch();
        if (atOnce) {
            requireNonNull(loop).wake();
        }
    }

    /** From now on it waits for no act. */
    void abandonAll() {
        abandoning = true;
        touch();
    }

    /** Tells whether this thread or the ring has stopped moving. */
    boolean isStalled() {
        return ringStalled || requireNonNull(loop).isStalled();
    }

    @Override
    public long step() {
        long now = engine.clock.nanos();
        ticking = now - touchedNanos < SWEEP_NANOS;
        if (touched) {
            touched = false;
            touchedNanos = now;
            ticking = true;
        }
        if (engine.lanes.attendAll()) {
            quickUntilNanos = now + QUICK_FOR_NANOS;
        }
        if (now - sweptNanos >= SWEEP_NANOS || engine.open.isClosed() || engine.latch.isShut()) {
            sweptNanos = now;
            sweep(now);
        }
        if (ticking) {
            return quickUntilNanos - now > 0 || engine.open.isClosed() ? QUICK_TICK_NANOS : TICK_NANOS;
        }
        return engine.open.isEmpty() && !ringWaits ? IDLE : SWEEP_NANOS;
    }

    private void sweep(long now) {
        // An idle timer does not sweep, so a wait counts only from the sweep that first saw it.
        boolean waitedBefore = ringWaits;
        ringWaits = engine.ring.backlog() > 0;
        if (!ringWaits || !waitedBefore || engine.ring.position() != ringPosition) {
            ringPosition = engine.ring.position();
            ringMovedNanos = now;
        }
        ringStalled = now - ringMovedNanos >= Scheduler.Loop.STALL_NANOS;
        boolean progressDue = now - progressNanos >= PROGRESS_NANOS;
        progressNanos = progressDue ? now : progressNanos;
        List<Act> undecided = new ArrayList<>();
        for (Act act : engine.open.snapshot()) {
            try {
                if (act.stopped() == null) {
                    requireMayGoOn(act, now, undecided);
                }
                if (progressDue) {
                    act.operation().recordProgress();
                }
            } catch (Refusal | RuntimeException thrown) {
                engine.markStopped(act, engine.latch.denialFor(thrown));
            }
            try {
                if (act.stopped() != null) {
                    hurry(act, now);
                }
                engine.lanes.attend(act);
            } catch (OutOfMemoryError _) {
                engine.latch.noteShortage(); // The next sweep tries again.
            }
        }
        if (!undecided.isEmpty() && deciding.compareAndSet(false, true)) {
            try {
                engine.platform.scheduler().execute(() -> decideAgain(undecided));
            } catch (OutOfMemoryError _) {
                engine.latch.noteShortage();
                deciding.set(false);
            }
        }
    }

    /** Adds to the list a stream that the policy in force has yet to decide. */
    private void requireMayGoOn(Act act, long now, List<Act> undecided) throws Refusal {
        Permit permit = act.permit();
        boolean stream = act.operation().isOpenEnded();
        engine.latch.requireOpen();
        if (engine.open.isClosed() && (abandoning || !act.releaseAsked || stream || act.isInReview())) {
            throw new Refusal(act.isInReview() ? EngineDenials.CLOSED_IN_REVIEW : EngineDenials.CLOSED);
        }
        if (isOverdue(act, now)) {
            throw new Refusal(permit == null ? Decisions.expiryOf(act) : Sink.overdue(permit));
        }
        // A delivery checks its epochs at each step. These may not take another step for hours.
        if (act.isInReview() || (stream && permit != null)) {
            long revocationEpoch = engine.state.epochs().revocation();
            if (act.checkedRevocations != revocationEpoch) {
                engine.state.requireNotRevoked(act.describe());
                act.checkedRevocations = revocationEpoch;
            }
        }
        if (stream && permit != null) {
            permit.requireNotStopped();
            if (requireNonNull(act.allowed).policyEpoch()
                    != engine.state.epochs().policy()) {
                undecided.add(act);
            }
        }
    }

    private static boolean isOverdue(Act act, long now) {
        Permit permit = act.permit();
        return now - (permit == null ? act.version.deadlineNanos() : permit.deadlineNanos()) >= 0;
    }

    /** Cuts the streams that a new policy forbids, even if they are silent. The others get new authority at their next chunk. */
    private void decideAgain(List<Act> streams) {
        try {
            for (Act act : streams) {
                try {
                    if (!act.outcome.isDone()) {
                        Decisions.requireMayGoOn(act, engine.decisions.ask(act));
                    }
                } catch (Refusal | RuntimeException thrown) {
                    engine.stop(act, engine.latch.denialFor(thrown));
                }
            }
        } finally {
            deciding.set(false);
        }
    }

    /**
     * Sees a stopped act to its end. A thread that is stuck with it is interrupted, and if that does not free it the act gets
     * its outcome without that thread.
     */
    private void hurry(Act act, long now) {
        if (!engine.lanes.isTaken(act)) {
            engine.queueEnding(act, false);
            return;
        }
        Scheduler workers = engine.platform.scheduler();
        Endings.Ending ending = act.ending;
        Permit permit = act.permit();
        act.operation().onStop(workers);
        if (ending.interruptedNanos.isEmpty() && isStuck(act, now)) {
            if (permit != null) {
                workers.execute(permit::interrupt);
            }
            ending.interruptedNanos = OptionalLong.of(now);
        }
        if (!ending.abandoned
                && ending.interruptedNanos.isPresent()
                && now - ending.interruptedNanos.getAsLong() >= UNBLOCK_NANOS) {
            ending.abandoned = true;
            try {
                workers.execute(() -> engine.endings.abandon(act));
            } catch (OutOfMemoryError shortage) {
                ending.abandoned = false;
                throw shortage;
            }
        }
    }

    /** A write that has begun may finish until its deadline, since to interrupt it would leave the act in doubt. */
    private boolean isStuck(Act act, long now) {
        boolean outOfGrace = now - act.stoppedNanos() >= GRACE_NANOS;
        if (act.operation().isOpenEnded()) {
            return outOfGrace;
        }
        return abandoning || engine.latch.isShut() || isOverdue(act, now) || (act.permit() == null && outOfGrace);
    }
}
