package dev.holdgate.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.internal.engine.Operation.Access;
import dev.holdgate.platform.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which thread runs an act's next step: its caller if that is waiting, and otherwise a worker. An act is at any
 * moment with one thread, in one {@link Lane}, or idle. Any thread may call, and the monitor is never held while an act runs.
 *
 * <p>A release is often followed at once by a wait for it. So an act or a batch that is alone is left for its caller, and goes
 * to a worker only if the caller asks for a future, releases another act, or has not come by the timer's next tick.
 */
final class Lanes {
    private static final int MAX_BATCH_ACTS = 512;

    /** Acts wait for a destination before their authority is consumed, so few are ever stuck behind a stalled one. */
    private static final int MAX_DESTINATION_BATCH_ACTS = 32;

    /** What an act is queued for. */
    enum Work {
        /** Steps that never wait, such as a decision. */
        DECIDE,
        /** Work on the payload alone: parking it, or wiping it. */
        PAYLOAD,
        DELIVER
    }

    /** Where an act is. The monitor of the lanes guards it. */
    static final class Place {
        /** Shared by the acts that were released together. */
        @Nullable
        Object group;

        long releasedBy;
        boolean finished;
        private @Nullable Thread takenBy;
        private boolean ending;
        private boolean forCaller;
        private @Nullable Lane queuedIn;
        private @Nullable Lane turnIn;
        private volatile @Nullable Thread waiter;
        private volatile boolean signalled;

        /** Wakes its waiting caller, if it has one, to look at it again. */
        void signal() {
            signalled = true;
            Thread waiting = waiter;
            if (waiting != null && !waiting.equals(Thread.currentThread())) {
                LockSupport.unpark(waiting);
            }
        }
    }

    /** Is told that acts are left for their caller. */
    interface Unattended {
        /** A batch or a large act is costly: beside its work, waking the timer at once costs little. */
        void note(boolean costly);
    }

    interface Runner {
        void run(List<Act> acts, boolean mayBlock);
    }

    private final Scheduler scheduler;
    private final Runner runner;
    private final Unattended onUnattended;
    private final Runnable onShortage;

    /** A decision can be slow, so each tenant has a lane. Acts that were released together have one of their own. */
    private final Map<Object, Lane> deciding = new HashMap<>();

    /** For small acts that need no I/O but the log's. Those that may need a sync go apart, so that only they wait for it. */
    private final Lane memory = new Lane(null, false, true, MAX_BATCH_ACTS);

    private final Lane memoryAfterSync = new Lane(null, false, true, MAX_BATCH_ACTS);
    private final IdentityHashMap<Object, Lane> byTarget = new IdentityHashMap<>();
    private final List<Lane> unattended = new ArrayList<>();

    Lanes(Scheduler scheduler, Runner runner, Unattended onUnattended, Runnable onShortage) {
        this.scheduler = scheduler;
        this.runner = runner;
        this.onUnattended = onUnattended;
        this.onShortage = onShortage;
    }

    /** Gives an idle act to the calling thread, and returns whether it was idle. */
    synchronized boolean take(Act act) {
        boolean idle = isIdle(act.place);
        if (idle) {
            act.place.takenBy = Thread.currentThread();
        }
        return idle;
    }

    private static boolean isIdle(Place place) {
        return place.takenBy == null && place.queuedIn == null && !place.finished;
    }

    synchronized boolean isTaken(Act act) {
        return act.place.takenBy != null;
    }

    synchronized boolean isWithThisThread(Act act) {
        return Thread.currentThread().equals(act.place.takenBy);
    }

    /** Takes an act from the calling thread, and leaves it idle, or finished for good. */
    void putDown(Act act, boolean finished) {
        Lane freed;
        synchronized (this) {
            act.place.takenBy = null;
            act.place.finished |= finished;
            freed = act.place.turnIn;
            act.place.turnIn = null;
            if (freed == null || --freed.turns > 0 || !needsWorker(freed)) {
                return;
            }
        }
        startWorker(freed);
    }

    /**
     * Queues the acts that are idle, all at once so that they can share a batch. One that has been stopped is queued to be
     * ended instead, wherever it was waiting.
     *
     * @param byCaller whether this is their caller, who may be about to wait
     */
    void queue(List<Act> acts, Work work, boolean byCaller) {
        List<Lane> starting = new ArrayList<>(0);
        boolean anyLeft = false;
        synchronized (this) {
            for (Act act : acts) {
                Place place = act.place;
                boolean stopped = act.stopped() != null;
                Lane left = place.queuedIn;
                if (stopped && left != null && !place.ending) {
                    dequeue(act, left);
                    if (needsWorker(left)) {
                        starting.add(left);
                    }
                }
                if (isIdle(place)) {
                    Work due = stopped ? Work.PAYLOAD : work;
                    Lane lane = laneFor(act, due);
                    place.ending = stopped;
                    place.forCaller = due != Work.DELIVER || act.operation().access() != Access.SERIAL_ON_WORKER;
                    if (add(act, lane, byCaller, acts.size() == 1)) {
                        starting.add(lane);
                    }
                    anyLeft |= lane.unattended;
                }
            }
        }
        if (anyLeft) {
            onUnattended.note(acts.size() > 1 || !acts.getFirst().operation().isSmall());
        }
        starting.forEach(this::startWorker);
    }

    private Lane laneFor(Act act, Work work) {
        Operation operation = act.operation();
        Access access = work == Work.DELIVER ? operation.access() : Access.MEMORY;
        boolean exclusive = access == Access.SERIAL || access == Access.SERIAL_ON_WORKER;
        if (work == Work.DECIDE) {
            Object owner =
                    requireNonNullElse(act.place.group, act.intent.tenant().orElse(""));
            return deciding.computeIfAbsent(owner, key -> new Lane(key, false, false, MAX_BATCH_ACTS));
        }
        if (!exclusive && !operation.isSmall()) {
            return new Lane(null, false, true, 1);
        }
        if (access == Access.MEMORY) {
            return work == Work.DELIVER
                            && requireNonNull(act.allowed).decision().needsSync()
                    ? memoryAfterSync
                    : memory;
        }
        return byTarget.computeIfAbsent(
                operation.turn(), key -> new Lane(key, exclusive, true, MAX_DESTINATION_BATCH_ACTS));
    }

    /** Returns whether the caller must start a worker for the lane. */
    private boolean add(Act act, Lane lane, boolean byCaller, boolean single) {
        Place place = act.place;
        Act last = lane.queue.peekLast();
        lane.queue.add(act);
        place.queuedIn = lane;
        boolean alone = last == null || (single && !lane.exclusive && last.place.releasedBy != place.releasedBy);
        if (place.forCaller && alone && place.waiter != null) {
            place.signal();
            return false;
        }
        boolean wholeBatch =
                isForMemory(lane) && place.group != null && place.group.equals(lane.queue.element().place.group);
        if (!place.forCaller || !byCaller || !(single ? alone : wholeBatch)) {
            return needsWorker(lane);
        }
        if (!lane.unattended) {
            unattended.add(lane);
            lane.unattended = true;
        }
        return false;
    }

    private boolean isForMemory(Lane lane) {
        return lane.equals(memory) || lane.equals(memoryAfterSync);
    }

    /** Sees to it that a lane's acts will be run, and returns whether the caller must start a worker for that. */
    private boolean needsWorker(Lane lane) {
        Act first = lane.queue.peek();
        if (first == null || lane.turns > 0) {
            forgetIfIdle(lane);
            return false;
        }
        if (lane.queue.size() == 1 && first.place.forCaller && first.place.waiter != null && lane.canGive(first)) {
            first.place.signal();
            return false;
        }
        lane.due = true;
        return !lane.hasWorker;
    }

    private void forgetIfIdle(Lane lane) {
        if (lane.key != null && lane.queue.isEmpty() && lane.turns == 0 && !lane.hasWorker) {
            var _ = lane.mayBlock ? byTarget.remove(lane.key, lane) : deciding.remove(lane.key, lane);
        }
    }

    private static void dequeue(Act act, Lane lane) {
        lane.queue.remove(act);
        act.place.queuedIn = null;
    }

    private static void give(Act act, Lane lane) {
        dequeue(act, lane);
        act.place.takenBy = Thread.currentThread();
        if (lane.exclusive) {
            act.place.turnIn = lane;
            lane.turns++;
        }
    }

    /** Makes sure that a queued act is run, although its caller does not wait for it. */
    void attend(Act act) {
        Lane lane;
        synchronized (this) {
            lane = act.place.queuedIn;
            if (lane == null || !needsWorker(lane)) {
                return;
            }
        }
        startWorker(lane);
    }

    /** Gives workers the acts whose callers have not come for them, and returns whether there were any. */
    boolean attendAll() {
        for (boolean any = false; ; ) {
            Lane lane;
            synchronized (this) {
                if (unattended.isEmpty()) {
                    return any;
                }
                lane = unattended.removeLast();
                lane.unattended = false;
                any |= !lane.due && !lane.queue.isEmpty();
                if (!needsWorker(lane)) {
                    continue;
                }
            }
            startWorker(lane);
        }
    }

    /** With no memory for a worker, the acts stay queued, and the timer tries again. */
    private void startWorker(Lane lane) {
        // Claimed only here, so that running out of memory on the way cannot leave a lane with a worker that never
        // came.
        synchronized (this) {
            if (lane.hasWorker) {
                return;
            }
            lane.hasWorker = true;
        }
        try {
            scheduler.execute(() -> work(lane));
        } catch (OutOfMemoryError _) {
            onShortage.run();
            retire(lane);
        }
    }

    private void work(Lane lane) {
        try {
            for (List<Act> batch = nextBatch(lane); !batch.isEmpty(); batch = nextBatch(lane)) {
                runner.run(batch, lane.mayBlock);
                if (lane.equals(memory)) {
                    scheduler.spin(() -> lane.due);
                }
            }
        } catch (OutOfMemoryError _) {
            onShortage.run();
            retire(lane);
        }
    }

    private synchronized void retire(Lane lane) {
        lane.batch = List.of();
        lane.hasWorker = false;
        forgetIfIdle(lane);
    }

    private synchronized List<Act> nextBatch(Lane lane) {
        List<Act> batch = lane.due && lane.turns == 0 ? lane.peekBatch() : List.of();
        lane.batch = batch;
        for (int i = 0; i < batch.size(); i++) {
            give(batch.get(i), lane);
        }
        lane.due = !lane.queue.isEmpty() && !batch.isEmpty();
        if (batch.isEmpty()) {
            retire(lane);
        }
        return batch;
    }

    /** Makes the calling thread the one that runs an act's steps, unless another already waits for it. */
    synchronized boolean beginWait(Act act) {
        if (act.place.waiter == null) {
            act.place.waiter = Thread.currentThread();
        }
        return Thread.currentThread().equals(act.place.waiter);
    }

    void endWait(Act act) {
        synchronized (this) {
            act.place.waiter = null;
        }
        attend(act);
    }

    /** Runs an act's next step on its waiting caller if it can, and otherwise parks until a signal or an interrupt. */
    void runOrPark(Act act, BooleanSupplier done) {
        Place place = act.place;
        List<Act> own = List.of();
        Lane lane;
        synchronized (this) {
            place.signalled = false;
            lane = place.queuedIn;
            if (lane != null && place.forCaller) {
                own = lane.canGive(act) ? List.of(act) : isForMemory(lane) ? lane.batchOf(act) : own;
                for (int i = 0; i < own.size(); i++) {
                    give(own.get(i), lane);
                }
                forgetIfIdle(lane);
            }
        }
        if (lane != null && !own.isEmpty()) {
            runner.run(own, lane.mayBlock);
        } else {
            attend(act);
            scheduler.park(() -> place.signalled || done.getAsBoolean());
        }
    }
}
