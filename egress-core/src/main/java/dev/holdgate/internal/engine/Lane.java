package dev.holdgate.internal.engine;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue of acts that are ready for a thread, with at most one worker. The monitor of {@link Lanes} guards it. */
final class Lane {
    /** What it is found by. A lane that is always there, or is for one act alone, has none. */
    final @Nullable Object key;

    /** Whether its acts take turns, so that none starts until those before it have finished. */
    final boolean exclusive;

    /** Whether its steps may wait for a disk, a device or the host's code. */
    final boolean mayBlock;

    /** An {@code ArrayDeque} that runs out of memory as it grows loses all that it holds. */
    @SuppressWarnings("JdkObsolete")
    final Deque<Act> queue = new LinkedList<>();

    private final int maxBatch;

    /** What its worker is running. */
    List<Act> batch = List.of();

    /** How many acts have their turn now. */
    int turns;

    boolean hasWorker;

    /** Whether it has acts that are left to their callers, and that the timer has yet to look at. */
    boolean unattended;

    /** Whether a worker should take its acts. One that lingers reads this without the monitor. */
    volatile boolean due;

    Lane(@Nullable Object key, boolean exclusive, boolean mayBlock, int maxBatch) {
        this.key = key;
        this.exclusive = exclusive;
        this.mayBlock = mayBlock;
        this.maxBatch = maxBatch;
    }

    /** Returns the next batch: one large act, some small ones, or acts that were released together. */
    List<Act> peekBatch() {
        List<Act> next = new ArrayList<>();
        for (Act act : queue) {
            if (!next.isEmpty() && !joins(act, next)) {
                break;
            }
            next.add(act);
        }
        return next;
    }

    private boolean joins(Act act, List<Act> others) {
        Act last = others.getLast();
        return (act.place.group != null && act.place.group.equals(last.place.group))
                || (others.size() < maxBatch
                        && act.operation().isSmall()
                        && last.operation().isSmall());
    }

    /** Tells whether an act's caller may take it now. The acts that one thread has released keep their order. */
    boolean canGive(Act act) {
        if (exclusive) {
            return turns == 0 && act.equals(queue.peek());
        }
        return (queue.size() == 1 || !hasSibling(queue, act)) && (batch.isEmpty() || !hasSibling(batch, act));
    }

    /** Returns the acts that this thread has released together with this one, if it may take them all now. */
    List<Act> batchOf(Act act) {
        Object group = act.place.group;
        if (group == null || act.place.releasedBy != Thread.currentThread().threadId() || hasSibling(batch, act)) {
            return List.of();
        }
        return queue.stream().allMatch(other -> group.equals(other.place.group)) ? List.copyOf(queue) : List.of();
    }

    private static boolean hasSibling(Collection<Act> acts, Act act) {
        for (Act other : acts) {
            if (!other.equals(act) && other.place.releasedBy == act.place.releasedBy && !other.place.finished) {
                return true;
            }
        }
        return false;
    }
}
