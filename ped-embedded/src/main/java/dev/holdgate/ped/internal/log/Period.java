package dev.holdgate.ped.internal.log;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A stretch of wall time, in milliseconds since 1970, with both ends included. The clock may have run it in any order. */
public record Period(long firstMillis, long lastMillis) {
    static final Period EMPTY = new Period(Long.MAX_VALUE, Long.MIN_VALUE);
    public static final Period ALL = new Period(Long.MIN_VALUE, Long.MAX_VALUE);

    private static final Instant EARLIEST = Instant.ofEpochMilli(Long.MIN_VALUE);
    private static final Instant LATEST = Instant.ofEpochMilli(Long.MAX_VALUE);

    /** Returns the time from {@code since} on and before {@code until}. Null is no limit. */
    public static Period between(@Nullable Instant since, @Nullable Instant until) {
        return new Period(
                since == null ? Long.MIN_VALUE : millis(since),
                until == null ? Long.MAX_VALUE : millis(until.isAfter(EARLIEST) ? until.minusNanos(1) : until));
    }

    private static long millis(Instant time) {
        return time.isBefore(EARLIEST) ? Long.MIN_VALUE : time.isAfter(LATEST) ? Long.MAX_VALUE : time.toEpochMilli();
    }

    public boolean contains(Instant time) {
        return firstMillis <= millis(time) && millis(time) <= lastMillis;
    }

    boolean overlaps(Period other) {
        return Math.max(firstMillis, other.firstMillis) <= Math.min(lastMillis, other.lastMillis);
    }

    /** Widens it to a record's own time. An act's later records, and what a segment restates, have none.
     * Audits check stored summaries against this, so counting another type of record needs a new version of those. */
    Period including(Entry entry) {
        return switch (entry) {
            case Entry.Validated e -> including(e.wallMillis());
            case Entry.Referred e -> including(e.wallMillis());
            case Entry.Approved e -> including(e.wallMillis());
            case Entry.Refused e -> including(e.wallMillis());
            case Entry.RefusedMany e -> including(e.wallMillis());
            case Entry.PolicyAdopted e -> including(e.wallMillis());
            case Entry.Revoked e -> including(e.wallMillis());
            case Entry.Lifted e -> including(e.wallMillis());
            case Entry.Resolved e -> including(e.wallMillis());
            case Entry.RunBegan e -> including(e.wallMillis());
            case Entry.Stopped e -> including(e.wallMillis());
            case Entry.Recovered e -> including(e.wallMillis());
            case Entry.Time e -> including(e.wallMillis());
            default -> this;
        };
    }

    private Period including(long millis) {
        return firstMillis <= millis && millis <= lastMillis
                ? this
                : new Period(Math.min(firstMillis, millis), Math.max(lastMillis, millis));
    }
}
