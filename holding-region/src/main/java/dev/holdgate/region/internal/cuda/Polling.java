package dev.holdgate.region.internal.cuda;

import dev.holdgate.platform.Scheduler.Duty;

/** The driver's own waits have no deadline, so the GPU is polled instead: without pause at first, then less often. */
final class Polling {
    /** Linux adds about 50 µs to any park, so this outlasts a kernel that reads a hundred mebibytes or so. */
    private static final long SPIN_NANOS = 250_000;

    static final long LONGEST_PAUSE_NANOS = 1_000_000;

    /** A pause adds at most this part of the wait so far. */
    private static final int PAUSE_DIVISOR = 16;

    private Polling() {}

    /** Returns how long to leave work that has taken this long, which may be {@link Duty#BUSY}. */
    static long pauseNanos(long waitedNanos) {
        return waitedNanos < SPIN_NANOS ? Duty.BUSY : Math.min(waitedNanos / PAUSE_DIVISOR, LONGEST_PAUSE_NANOS);
    }
}
