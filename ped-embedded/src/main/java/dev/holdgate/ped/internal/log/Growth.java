package dev.holdgate.ped.internal.log;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** How fast a total has grown over the last hour. Any thread may call. */
final class Growth {
    private static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MINUTES = 60;

    /** What was added in each of the last minutes, the present one included. */
    private final long[] added = new long[MINUTES];

    private final long startNanos;
    private long minute;
    private long total;

    Growth(long startNanos) {
        this.startNanos = startNanos;
    }

    /** Leaves out all that has been added so far. */
    synchronized void restart(long nowNanos, long newTotal) {
        note(nowNanos, newTotal);
        Arrays.fill(added, 0);
    }

    /** Counts what has been added since the last call as added now. It needs no memory. */
    synchronized void note(long nowNanos, long newTotal) {
        long now = (nowNanos - startNanos) / MINUTE_NANOS;
        for (long passed = Math.max(minute, now - MINUTES) + 1; passed <= now; passed++) {
            added[(int) (passed % MINUTES)] = 0;
        }
        minute = Math.max(minute, now);
        added[(int) (minute % MINUTES)] += Math.max(0, newTotal - total);
        total = Math.max(total, newTotal);
    }

    synchronized double perSecond(long nowNanos, long newTotal) {
        note(nowNanos, newTotal);
        long spanNanos = nowNanos - startNanos - Math.max(0, minute - MINUTES + 1) * MINUTE_NANOS;
        return (double) Arrays.stream(added).sum() * SECOND_NANOS / Math.max(SECOND_NANOS, spanNanos);
    }
}
