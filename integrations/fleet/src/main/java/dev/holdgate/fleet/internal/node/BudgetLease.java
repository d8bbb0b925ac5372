package dev.holdgate.fleet.internal.node;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Retry;
import dev.holdgate.spi.state.Budget;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What this node has of one budget, and what it is asking for. The monitor of {@link Slices} guards it. */
final class BudgetLease {
    /** No slice is more than this fraction of a limit, unless one act needs that. */
    private static final int SLICE_DIVISOR = 16;

    private static final Duration MIN_LIFE = Duration.ofSeconds(1);
    private static final Duration MAX_LIFE = Duration.ofMinutes(1);

    /** After the database has said that there is no room, it is not asked again for this long. */
    private static final long REFUSAL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    final byte[] key;

    /** Oldest first. */
    final Deque<Slice> slices = new ArrayDeque<>(2);

    @Nullable
    Request asking;

    private @Nullable Request refused;
    private long refusedNanos;
    private long waitMillis;

    /** Whether spending under its tenant's other spellings has been moved here. Only the worker uses it. */
    List<String> merged = List.of();

    /** A request for a slice. It needs room for one act, and wants more for the acts that wait and those that may come. */
    static final class Request {
        final CompletableFuture<Optional<Denied>> answer = new CompletableFuture<>();
        final Budget budget;
        final long needBytes;
        final long needActs;
        boolean awaited;
        private double wantBytes;
        private double wantActs;

        Request(Budget budget, long needBytes, long needActs) {
            this.budget = budget;
            this.needBytes = needBytes;
            this.needActs = needActs;
        }

        void want(double bytes, double acts) {
            wantBytes += bytes;
            wantActs += acts;
        }

        boolean isLarge() {
            return needBytes > budget.maxBytes() / SLICE_DIVISOR;
        }

        long wantBytes() {
            return Math.min((long) wantBytes, budget.maxBytes() / SLICE_DIVISOR);
        }

        long wantActs() {
            return Math.min((long) wantActs, budget.maxActs() / SLICE_DIVISOR);
        }

        /** Returns how long the slice may be spent from. The unused part then goes back to the database. */
        Duration life() {
            return Duration.ofMillis(
                    Math.clamp(budget.window().toMillis() / 32, MIN_LIFE.toMillis(), MAX_LIFE.toMillis()));
        }
    }

    BudgetLease(byte[] key) {
        this.key = key;
    }

    /** Remembers that the database had no room. The wait is not positive if it cannot tell when there will be. */
    void refuse(Request request, long waitMillis) {
        this.waitMillis = waitMillis;
        refused = request;
        refusedNanos = System.nanoTime();
    }

    /** Returns when to try again after the last refusal. */
    Retry retry(long nowNanos) {
        Duration left = Duration.ofMillis(waitMillis).minusNanos(nowNanos - refusedNanos);
        return left.isPositive() ? new Retry.After(left) : Retry.LATER;
    }

    boolean hasJustRefused(Budget budget, long bytes, long acts, long nowNanos) {
        return refused != null
                && nowNanos - refusedNanos < REFUSAL_NANOS
                && bytes >= refused.needBytes
                && acts >= refused.needActs
                && budget.maxBytes() <= refused.budget.maxBytes()
                && budget.maxActs() <= refused.budget.maxActs();
    }

    boolean isUnused(long nowNanos) {
        return slices.isEmpty() && asking == null && (refused == null || nowNanos - refusedNanos >= REFUSAL_NANOS);
    }
}
