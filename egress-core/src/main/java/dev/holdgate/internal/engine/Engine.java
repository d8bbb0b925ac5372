package dev.holdgate.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.ActEvent;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Status;
import dev.holdgate.data.Timeouts;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.authority.RunKey;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.DigestKeys;
import dev.holdgate.internal.sink.Latch;
import dev.holdgate.internal.sink.Permit;
import dev.holdgate.internal.sink.Sink;
import dev.holdgate.internal.watch.Trace;
import dev.holdgate.internal.watch.Watchers;
import dev.holdgate.platform.Clock;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.StackRoom;
import dev.holdgate.spi.backend.ReductionGroup;
import dev.holdgate.spi.backend.Regions;
import dev.holdgate.spi.ped.Issuer;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.spi.state.ProtectedState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of the PED and the sink, for acts of every kind. Any thread may call.
 *
 * <p>An act is decided by {@link Decisions}, waits in one of the {@link Lanes} for its destination, is taken through the
 * {@link Ring} and the sink by {@link Deliveries}, and is ended by {@link Endings}.
 */
public final class Engine {
    private static final String SHORT_OF_MEMORY = "the host is short of memory or threads";

    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long STUCK_WORKER_NANOS = TimeUnit.SECONDS.toNanos(2);

    final Platform platform;
    final Clock clock;
    final Latch latch;
    final ProtectedState state;
    final Sink sink;
    final Issuer issuer;
    final Supplier<ReductionGroup> reductions;
    final Ring ring = new Ring();
    final OpenActs open = new OpenActs();
    final Lanes lanes;
    final Decisions decisions;
    final Deliveries deliveries;
    final Parking parking;
    final Reviews reviews;
    final Endings endings;

    private final Timer timer;
    private final PolicyDomain ped;
    private final Watchers watchers;
    private final AtomicLong sequence = new AtomicLong();
    private final DigestKeys keys;
    private final UUID run;
    private final long holdNanos;

    public Engine(
            PolicyDomain ped,
            Routing routing,
            Supplier<ReductionGroup> reductions,
            Latch latch,
            Timeouts timeouts,
            Platform platform) {
        RunKey key = new RunKey(platform.random());
        this.platform = platform;
        this.clock = platform.clock();
        this.latch = latch;
        this.ped = ped;
        this.state = ped.state();
        this.reductions = reductions;
        this.keys = new DigestKeys(platform.randomBytes(DigestKey.BYTES));
        this.run = key.run();
        this.holdNanos = timeouts.hold().toNanos();
        this.sink = new Sink(
                requireNonNullElse(ped.trust(), key),
                run,
                state,
                latch,
                clock,
                timeouts.delivery().toNanos());
        this.issuer = new Issuer(state.sinkId(), key);
        this.watchers = new Watchers(platform);
        this.timer = new Timer(this);
        this.lanes = new Lanes(platform.scheduler(), this::run, timer::lookSoon, latch::noteShortage);
        this.decisions = new Decisions(this, ped, routing);
        this.deliveries = new Deliveries(this);
        this.parking = new Parking(this, holdNanos);
        this.reviews = new Reviews(this, timeouts.review());
        this.endings = new Endings(this);
        StackRoom.require(); // Its first use needs far more stack than later ones.
        state.begin(run, latch::trip);
        timer.start();
    }

    /**
     * Starts an act. A refusal, a shortage or a fault gives one that is already denied.
     *
     * @throws IllegalArgumentException if the proposal does; there is then no act
     */
    public ActHandle hold(Intent intent, Proposal proposal) {
        StackRoom.require();
        ActId id = nextId();
        Trace trace = watchers.trace(intent);
        FairShare.Ticket ticket;
        try {
            ticket = open.enter(intent);
        } catch (Refusal refusal) {
            return refuse(id, intent, proposal, refusal.denied(), trace);
        }
        Operation operation = null;
        LiveAct held = null;
        try {
            latch.requireOpen();
            operation = proposal.hold(keyOf(id));
            LiveAct made = new LiveAct(
                    this, new Act(new Act.Version(id, operation, clock.nanos() + holdNanos), intent, trace));
            made.act.passed(ActEvent.Stage.HOLD);
            open.add(made.act, ticket);
            held = made;
        } catch (IllegalArgumentException misuse) {
            throw misuse;
        } catch (Refusal | RuntimeException | OutOfMemoryError thrown) {
            if (operation != null) {
                operation.close();
            }
            return refuse(id, intent, proposal, latch.denialFor(thrown), trace);
        } finally {
            if (held == null) {
                ticket.giveBack();
            }
        }
        timer.touch();
        if (open.isClosed()) {
            held.stop(EngineDenials.CLOSED);
        }
        return held;
    }

    private ActHandle refuse(ActId id, Intent intent, Proposal proposal, Denied denial, @Nullable Trace trace) {
        Denied why = denial.withId(id.toString());
        Subject subject = proposal.refused();
        if (!open.isClosed()) {
            sink.deny(new Descriptor(id, intent, null, subject), why);
        }
        if (trace != null) {
            watchers.report(trace, id, subject.consequence(), why, false, 0, Map.of());
        }
        return new Refused(id.toString(), subject.custody(), why);
    }

    /** Releases acts as one group once all are measured, so that they share each launch and each write to the log. */
    public void releaseTogether(List<ActHandle> handles) {
        StackRoom.require();
        List<Act> acts = new ArrayList<>(handles.size());
        Pass pass = new Pass(this, false, true);
        for (ActHandle handle : handles) {
            if (handle instanceof LiveAct live && live.askRelease()) {
                acts.add(live.act);
            }
        }
        pass.runOnceMeasured(acts);
    }

    ActId nextId() {
        return new ActId(run, sequence.incrementAndGet());
    }

    DigestKey keyOf(ActId id) {
        return keys.forAct(id.sequence());
    }

    private void run(List<Act> acts, boolean mayBlock) {
        Pass pass;
        try {
            pass = new Pass(this, mayBlock, false);
        } catch (OutOfMemoryError shortage) {
            for (int i = 0; i < acts.size(); i++) {
                markStopped(acts.get(i), latch.denialFor(shortage));
                lanes.putDown(acts.get(i), false);
            }
            return;
        }
        try {
            pass.run(acts);
        } catch (RuntimeException | Error fault) {
            var _ = latch.trip(fault); // The timer then gives these acts their outcomes.
        }
    }

    /**
     * Runs an act's steps on this thread until a condition holds, unless another thread is doing so. An interrupt stays set.
     *
     * @throws OutOfMemoryError if there is none to end the act with, since this thread may be the one that must free some
     */
    void await(Act act, BooleanSupplier done, @Nullable Runnable onInterrupt) {
        StackRoom.require();
        if (!lanes.beginWait(act)) {
            return; // Another thread does the work, and the caller goes on to wait for its future.
        }
        boolean interrupted = false;
        try {
            while (!done.getAsBoolean()) {
                if (Thread.interrupted()) {
                    interrupted = true;
                    if (onInterrupt != null) {
                        onInterrupt.run();
                    }
                }
                lanes.runOrPark(act, done);
                OutOfMemoryError shortage = act.ending.shortage;
                if (shortage != null && !done.getAsBoolean()) {
                    throw shortage;
                }
            }
        } finally {
            lanes.endWait(act);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Stops an act, and has it ended. It does not wait. */
    void stop(Act act, Denied why) {
        if (!act.outcome.isDone() || act.review != null) {
            markStopped(act, why);
            queueEnding(act, false);
            try {
                act.operation().onStop(platform.scheduler());
            } catch (OutOfMemoryError _) {
                latch.noteShortage(); // The timer tries again.
            }
        }
    }

    /** Stops an act, and leaves its ending to the thread that has it, or else to the timer. It needs no memory. */
    void markStopped(Act act, Denied why) {
        act.stop(why, clock.nanos());
    }

    /** Queues a stopped act to be ended, unless a thread has it. */
    void queueEnding(Act act, boolean byCaller) {
        try {
            lanes.queue(List.of(act), Lanes.Work.PAYLOAD, byCaller);
        } catch (OutOfMemoryError _) {
            latch.noteShortage(); // The timer tries again.
        }
    }

    void report(Act act, Outcome outcome) {
        if (act.trace != null) {
            Permit permit = act.permit();
            watchers.report(
                    act.trace,
                    act.held.id(),
                    act.operation().subject().consequence(),
                    outcome,
                    outcome instanceof Outcome.InDoubt && permit != null && permit.wasCutCleanly(),
                    act.deliveredBytes(),
                    act.matches());
        }
    }

    /** Refuses unless new acts are being taken. */
    public void requireOpen() throws Refusal {
        if (open.isClosed()) {
            throw new Refusal(EngineDenials.CLOSED);
        }
        latch.requireOpen();
    }

    public boolean isReady() {
        return whyNotReady() == null;
    }

    /** Returns null if it is ready. */
    public @Nullable String whyNotReady() {
        try {
            requireOpen();
            state.requireCurrent();
            if (latch.isShort()) {
                return SHORT_OF_MEMORY;
            }
            String why = timer.isStalled() ? "the thread that keeps deadlines has stalled" : state.whyNotReady();
            return why != null ? why : ped.whyNotReady();
        } catch (Refusal refusal) {
            return refusal.denied().reason();
        } catch (OutOfMemoryError _) {
            return SHORT_OF_MEMORY;
        }
    }

    public Watchers watchers() {
        return watchers;
    }

    public Status status(Regions.Usage pool) {
        return new Load(
                open.count(),
                reviews.count(),
                ring.backlog(),
                pool.bytes(),
                pool.capacityBytes(),
                pool.parkedBytes(),
                watchers.dropped());
    }

    private record Load(
            int acts,
            int actsInReview,
            int ringBacklog,
            long poolBytes,
            long poolCapacityBytes,
            long parkedBytes,
            long droppedEvents)
            implements Status {}

    /** Gives every act its outcome. Call it once. */
    public void close() {
        open.close();
        timer.touch();
        if (!platform.scheduler().await(open::isEmpty, CLOSE_NANOS)) {
            timer.abandonAll();
            var _ = platform.scheduler().await(open::isEmpty, STUCK_WORKER_NANOS);
        }
        timer.stop();
        watchers.close();
    }

    /** Is asked, once an act is allowed, whether its target is still what its name stands for. */
    public interface Routing {
        void requireCurrent(Descriptor act) throws Refusal;
    }

    /** An act that is yet to be held. */
    public interface Proposal {
        /** Takes hold of the operation. It may wait for room. */
        Operation hold(DigestKey key) throws Refusal;

        /** Gives up what the proposal owns, and describes the act for the record of its denial. */
        Subject refused();
    }
}
