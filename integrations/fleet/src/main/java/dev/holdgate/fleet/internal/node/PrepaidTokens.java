package dev.holdgate.fleet.internal.node;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.spi.state.StreamMeter;
import java.util.ArrayDeque;
import java.util.Deque;

/** A generation's latest payments for tokens. Their slices are not settled while they may yet be given back. */
final class PrepaidTokens {
    private final Slices slices;

    /** Oldest first. */
    private final Deque<Payment> payments = new ArrayDeque<>(4);

    private long total;
    private boolean ended;

    private static final class Payment {
        final Slices.Share[] shares;
        long tokens;

        Payment(Slices.Share[] shares, long tokens) {
            this.shares = shares;
            this.tokens = tokens;
        }
    }

    PrepaidTokens(Slices slices) {
        this.slices = slices;
    }

    /** Takes over a share in each budget for so many tokens, and returns that number. */
    synchronized long add(Slices.Share[] shares, long tokens) throws Refusal {
        if (ended) {
            slices.end(shares, false);
            throw new Refusal(Code.FAIL_CLOSED, "state:stream", "the stream has ended", "Open a new stream.");
        }
        while (!payments.isEmpty() && total - payments.getFirst().tokens >= StreamMeter.RETURNABLE_TOKENS) {
            spendOldest();
        }
        payments.add(new Payment(shares, tokens));
        total += tokens;
        return tokens;
    }

    synchronized void giveBack(long count) {
        for (long left = count; left > 0 && !payments.isEmpty(); ) {
            Payment latest = payments.getLast();
            long back = Math.min(left, latest.tokens);
            for (int i = 0; i < latest.shares.length; i++) {
                latest.shares[i] = slices.reduce(latest.shares[i], back);
            }
            latest.tokens -= back;
            total -= back;
            left -= back;
            if (latest.tokens == 0) {
                slices.end(payments.removeLast().shares, true);
            }
        }
    }

    synchronized void end() {
        ended = true;
        while (!payments.isEmpty()) {
            spendOldest();
        }
    }

    private void spendOldest() {
        Payment oldest = payments.removeFirst();
        total -= oldest.tokens;
        slices.end(oldest.shares, true);
    }
}
