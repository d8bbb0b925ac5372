package dev.holdgate.ped.internal.budget;

import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.data.Canonical;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.ped.spi.Spending;
import dev.holdgate.spi.state.Budget;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What one rule has released for one tenant, what is in flight, and what the log has reserved for it. */
final class Account {
    /** A crash wastes at most this fraction of a limit, besides what was in flight. */
    private static final int RESERVE_DIVISOR = 16;

    /** Streams reserve at least so many bytes or tokens ahead, within that fraction, so that one answer needs one record. */
    private static final long STREAM_RESERVE = 16 << 10;

    /** The same for a generation's bytes, which include those of its log probabilities. */
    private static final long GENERATION_RESERVE_BYTES = 1 << 20;

    /** A generation reserves for up to so many of its own tokens besides, and for at most half of a limit. */
    private static final long GENERATION_RESERVE_TOKENS = 1024;

    private static final Duration MAX_WINDOW = Duration.ofDays(365_000);

    record Key(String rule, @Nullable String tenant) {
        static Key of(Entry.Balance balance) {
            return new Key(balance.rule(), balance.tenant());
        }

        Key canonical() {
            return tenant == null ? this : new Key(rule, Canonical.name(tenant));
        }
    }

    final Key key;
    private final History history;
    private final Meter bytes = new Meter(History.BYTES);
    private final Meter acts = new Meter(History.ACTS);

    /** The longest window so far, which history is kept for in case a shorter one is only passing. */
    private long keptMillis;

    private long windowMillis;

    /** Whether the log has a shorter window or another reservation than this, so that the next act must renew it. */
    private boolean logIsBehind;

    /** How many records must be on disk for the latest reservation to be, and for the one before it. */
    private long latestRecords;

    private long earlierRecords;

    Account(Key key) {
        this.key = key;
        this.history = new History(new long[0]);
    }

    /** Takes up a recorded balance. Nobody knows how much of its reservation was used, or when, so all was, now. */
    Account(Entry.Balance balance, long nowMillis) {
        this.key = Key.of(balance);
        this.history = new History(balance.spent());
        this.keptMillis = balance.windowMillis();
        this.windowMillis = keptMillis;
        if (hasReservation(balance)) {
            history.add(nowMillis, windowMillis, balance.reservedBytes(), balance.reservedActs());
        }
    }

    static boolean hasReservation(Entry.Balance balance) {
        return balance.reservedBytes() > 0 || balance.reservedActs() > 0;
    }

    /** Counts from now on over this budget's window. */
    private void adopt(Budget budget, long nowMillis) {
        windowMillis = (budget.window().compareTo(MAX_WINDOW) < 0 ? budget.window() : MAX_WINDOW).toMillis();
        logIsBehind |= windowMillis > keptMillis;
        keptMillis = Math.max(keptMillis, windowMillis);
        history.forgetBefore(nowMillis - keptMillis);
    }

    /** Returns how many bytes or tokens are left. It is negative if a limit has been lowered below its spending. */
    long room(Budget budget, long nowMillis) {
        adopt(budget, nowMillis);
        return budget.maxBytes() - bytes.used(nowMillis);
    }

    void requireRoom(Budget budget, long size, int count, long nowMillis) throws Refusal {
        adopt(budget, nowMillis);
        if (budget.amount() != null && size > budget.maxBytes() - bytes.used(nowMillis)) {
            // The amount is an argument, so the denial, which is logged, may not give it.
            throw bytes.refuse(
                    budget,
                    "the amount is more than is left of " + budget.maxBytes() + " in " + text(windowMillis),
                    budget.maxBytes(),
                    size,
                    nowMillis);
        }
        bytes.requireRoom(budget, budget.maxBytes(), size, nowMillis);
        acts.requireRoom(budget, budget.maxActs(), count, nowMillis);
    }

    /** Takes over the spending of an account that has nothing in flight. */
    void absorb(Account other) {
        history.absorb(other.history);
        other.history.forgetBefore(Long.MAX_VALUE);
        keptMillis = Math.max(keptMillis, other.keptMillis);
    }

    /** Counts an act, or a chunk of one, as in flight. It needs no memory. */
    void take(long size, int count) {
        bytes.taken += size;
        acts.taken += count;
    }

    /** Has the next reservation cover a stream that is opening, and as many of its tokens as it says it may have. */
    void expectStream(Budget budget, long maxTokens, long nowMillis) {
        long most = Math.min(GENERATION_RESERVE_TOKENS, Math.min(budget.maxBytes() / 2, room(budget, nowMillis)));
        bytes.leastAhead = maxTokens > 0 && !budget.countsTokens() ? GENERATION_RESERVE_BYTES : STREAM_RESERVE;
        bytes.expected = budget.countsTokens() ? Math.max(0, Math.min(maxTokens, most)) : 0;
    }

    /** Records a new reservation if the last is running low. */
    void reserve(Budget budget, long nowMillis, Journal journal, BudgetClock clock) {
        if (logIsBehind || bytes.isRunningLow() || acts.isRunningLow()) {
            boolean earlierHolds = !logIsBehind;
            // This stays set if the records cannot be appended.
            logIsBehind = true;
            bytes.reserve(budget.maxBytes(), nowMillis);
            acts.reserve(budget.maxActs(), nowMillis);
            journal.append(clock.record());
            long records = journal.append(balance()) + 1;
            earlierRecords = earlierHolds ? latestRecords : records;
            latestRecords = records;
            logIsBehind = false;
        }
        bytes.expected = 0;
    }

    /** Returns how many records must be on disk before all that has been taken may take effect. */
    long recordsNeeded() {
        return bytes.taken <= bytes.earlierCeiling && acts.taken <= acts.earlierCeiling
                ? earlierRecords
                : latestRecords;
    }

    /** Takes the memory that {@link #spend} would need at this time. */
    void makeRoom(long nowMillis) {
        history.makeRoom(nowMillis, windowMillis);
    }

    void spend(long size, int count, long nowMillis) {
        history.add(nowMillis, windowMillis, size, count);
        bytes.spent += size;
        acts.spent += count;
    }

    void refund(long size, int count) {
        bytes.taken -= size;
        acts.taken -= count;
    }

    /** Gives up what is reserved and not in flight, and returns whether the log has yet to be told. */
    boolean handBack() {
        bytes.ceiling = bytes.taken;
        acts.ceiling = acts.taken;
        boolean untold = latestRecords > 0 || (logIsBehind && !history.isEmpty());
        logIsBehind = true;
        return untold;
    }

    Spending spending(Duration window, long nowMillis) {
        long from = nowMillis - window.toMillis();
        return new Spending(key.rule(), key.tenant(), bytes.usedSince(from), acts.usedSince(from));
    }

    /** Returns whether no open act counts in it. */
    boolean isIdle() {
        return acts.taken == acts.spent;
    }

    boolean isUnused(long nowMillis) {
        history.forgetBefore(nowMillis - keptMillis);
        return history.isEmpty() && isIdle();
    }

    Entry.Balance balance() {
        return new Entry.Balance(
                key.rule(),
                key.tenant(),
                keptMillis,
                history.toArray(),
                bytes.ceiling - bytes.spent,
                acts.ceiling - acts.spent);
    }

    /** One unit's counts since this run began: {@code spent <= taken <= ceiling}, and the rest of taken is in flight. */
    private final class Meter {
        private final int unit;
        private long spent;
        private long taken;
        private long ceiling;
        private long earlierCeiling;
        private long renewAbove;
        private long leastAhead;
        private long expected;

        Meter(int unit) {
            this.unit = unit;
        }

        private long used(long nowMillis) {
            return usedSince(nowMillis - windowMillis);
        }

        long usedSince(long millis) {
            return history.since(millis, unit) + taken - spent;
        }

        void requireRoom(Budget budget, long limit, long amount, long nowMillis) throws Refusal {
            long used = used(nowMillis);
            if (amount > limit - used) {
                String name = unit == History.ACTS ? "acts" : budget.countsTokens() ? "tokens" : "bytes";
                throw refuse(
                        budget,
                        "the budget of " + limit + " " + name + " in " + text(windowMillis) + " has "
                                + Math.max(0, limit - used) + " left, and the act needs " + amount,
                        limit,
                        amount,
                        nowMillis);
            }
        }

        Refusal refuse(Budget budget, String reason, long limit, long amount, long nowMillis) {
            if (amount > limit) {
                return budget.refuse(
                        reason, "No wait will help: release less at a time, or raise the rule's budget.", Retry.NEVER);
            }
            long room = limit - amount - (taken - spent);
            long from = room < 0 ? nowMillis : history.lastToPass(room, unit);
            Retry.After wait =
                    new Retry.After(Duration.ofMillis(Math.min(windowMillis, from + windowMillis + 1 - nowMillis)));
            return budget.refuse(
                    reason,
                    "Enough of it frees up in " + text(wait.seconds() * 1000) + ": wait, or raise the rule's budget.",
                    wait);
        }

        boolean isRunningLow() {
            return taken + expected > renewAbove;
        }

        /**
         * Reserves in step with use, and renews at half, so that the background's sync is usually in time. A stream's
         * reservation of all that is left is not renewed early, which would add nothing to it.
         */
        void reserve(long limit, long nowMillis) {
            long used = used(nowMillis);
            long left = Math.max(0, limit - used);
            long ahead = expected + Math.min(Math.max(leastAhead, Math.min(taken, used)), limit / RESERVE_DIVISOR);
            earlierCeiling = ceiling;
            ceiling = Math.max(ceiling, taken + Math.min(ahead, left));
            renewAbove =
                    leastAhead > 0 && ahead >= left ? ceiling : ceiling - Math.ceilDiv(ceiling - taken - expected, 2);
        }
    }

    private static String text(long millis) {
        return Duration.ofMillis(millis).toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }
}
