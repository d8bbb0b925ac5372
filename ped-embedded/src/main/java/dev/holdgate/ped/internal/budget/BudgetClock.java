package dev.holdgate.ped.internal.budget;

import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.platform.Clock;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Budget time: milliseconds that go on from run to run, and never faster than real time. A run counts on the monotonic
 * clock. The gap before it counts only as far as the kernel's uptime vouches for it.
 */
final class BudgetClock {
    private final Clock clock;
    private final Uptime uptime;
    private final long startMillis;
    private final long startNanos;
    private final long uncertainMillis;
    private volatile Anchor anchor;

    /** A reading of the uptime, and a time on the monotonic clock from just before it. */
    private record Anchor(long nanos, Uptime.Reading uptime) {}

    BudgetClock(Clock clock, Uptime uptime, Entry.@Nullable Time last) {
        this.clock = clock;
        this.uptime = uptime;
        this.anchor = new Anchor(clock.nanos(), uptime.read());
        this.startMillis =
                last == null ? 0 : last.budgetMillis() + Math.max(0, millisSince(last, anchor.uptime, clock));
        this.startNanos = clock.nanos();
        this.uncertainMillis = last == null
                ? 0
                : anchor.uptime.isOf(last.boot()) ? last.uncertainMillis() : startMillis - last.certainMillis();
    }

    /**
     * Within one boot the uptime is exact. A later boot began after the last record, so its uptime has passed too.
     * The wall clock must agree, in case the directory has moved to a machine that was up all along, or out of a
     * container with an uptime of its own.
     */
    private static long millisSince(Entry.Time last, Uptime.Reading now, Clock clock) {
        long upMillis =
                now.isOf(last.boot()) ? now.millis() - last.uptimeMillis() - Uptime.Reading.TICK_MILLIS : now.millis();
        return Math.min(upMillis, clock.wallMillis() - last.wallMillis());
    }

    long millis() {
        return startMillis + TimeUnit.NANOSECONDS.toMillis(clock.nanos() - startNanos);
    }

    /** Leaves out every gap between runs that spans boots. On a machine that was up all along, only the wall clock gave it. */
    long certainMillis() {
        return millis() - uncertainMillis;
    }

    /** Reads the uptime again, at most once a second. That is a file call, so {@link #record} goes by the last reading. */
    void refresh() {
        long nanos = clock.nanos();
        if (nanos - anchor.nanos >= TimeUnit.SECONDS.toNanos(1)) {
            Uptime.Reading now = uptime.read();
            anchor = now.equals(Uptime.Reading.UNKNOWN) ? anchor : new Anchor(nanos, now);
        }
    }

    /** Reads budget time first, so that a pause between the readings is not counted twice. */
    Entry.Time record() {
        long budgetMillis = millis();
        Anchor last = anchor;
        long upMillis = last.uptime.millis() + Math.ceilDiv(clock.nanos() - last.nanos, 1_000_000);
        return new Entry.Time(budgetMillis, clock.wallMillis(), last.uptime.boot(), upMillis, uncertainMillis);
    }
}
