package dev.holdgate.region.internal.device;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.spi.backend.Sampler;

/** The rows of a sampler's memory, of which each step takes a run. Any thread may call. */
public final class StepRows {
    /** The most rows in a sampler's open steps: 2,048 steps of 256 rows. */
    public static final int MAX_OPEN = Sampler.MAX_OPEN_ROWS;

    private final FreeList free;
    private final int capacity;
    private final Runnable whenUnused;
    private int steps;
    private boolean closed;

    /** Takes what to run, once, when it has been closed and every run is back. */
    public StepRows(int capacity, Runnable whenUnused) {
        this.free = new FreeList(capacity);
        this.capacity = capacity;
        this.whenUnused = whenUnused;
    }

    /** Returns the first row of a run. */
    public synchronized int take(int rows) throws Refusal {
        if (closed) {
            throw new Refusal(Code.FAIL_CLOSED, "sampler:closed", "the decoder is closed", "Open another decoder.");
        }
        long first = free.takeLowest(Math.max(1, rows));
        if (first == FreeList.NONE) {
            throw new Refusal(
                    Code.FAIL_CLOSED,
                    "sampler:rows",
                    "the decoder has room for " + capacity + " rows in unfinished steps, and this step does not fit",
                    "Let earlier steps finish, and leave paused requests out of the batch.",
                    Retry.LATER);
        }
        steps++;
        return (int) first;
    }

    /** Takes back a run that has been wiped. */
    public void giveBack(int first, int rows) {
        synchronized (this) {
            free.giveBack(first, Math.max(1, rows));
            if (--steps > 0 || !closed) {
                return;
            }
        }
        whenUnused.run();
    }

    /** Refuses further steps. It can be repeated. */
    public void close() {
        synchronized (this) {
            boolean wasClosed = closed;
            closed = true;
            if (wasClosed || steps > 0) {
                return;
            }
        }
        whenUnused.run();
    }
}
