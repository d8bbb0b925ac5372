package dev.holdgate.ped.internal.budget;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.StreamMeter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * A stream's bytes and tokens in its budgets. Only its latest chunk and its latest tokens are ever in flight, so a long stream holds no room that it has
 * not used, and its early bytes pass out of the window like any others. Callers hold the journal's monitor.
 */
public final class StreamCharge {
    private final Budgets all;

    /** The charge of the stream's validation, which keeps its accounts in memory. Chunks count in its first ones. */
    private Charge opening = Charge.NONE;

    private int counted;
    private Charge inFlight = Charge.NONE;

    /** The latest payments for tokens, oldest first, which may yet be given back. */
    private final Deque<Charge> prepaid = new ArrayDeque<>(4);

    private long prepaidTokens;
    private long spentBytes;
    private boolean ended;

    /** Starts after the bytes that the stream released while it had no budget. */
    public StreamCharge(Budgets all, long releasedBytes) {
        this.all = all;
        this.spentBytes = releasedBytes;
    }

    /** Counts later chunks in this many of a charge's budgets. It needs no memory. */
    public void countIn(Charge validated, int budgets) {
        opening = validated;
        counted = budgets;
    }

    /** Sets a chunk aside in all budgets or in none, and returns how many records must be synced before it leaves. */
    public long take(long bytes, long tokens) throws Refusal {
        requireOpen();
        long now = all.millis();
        spendInFlight(now);
        Charge chunk = new Charge(Arrays.copyOf(opening.accounts, counted), opening.budgets, bytes, tokens, 0);
        chunk.requireRoom(now);
        inFlight = all.take(chunk, now);
        return inFlight.recordsNeeded();
    }

    /** Some tokens that are paid for, and how many records must be synced before any of them leaves. */
    public record Payment(long tokens, long recordsNeeded) {}

    /** Sets as many tokens aside as all budgets have room for, from one up to a limit. */
    public Payment takeTokens(long most) throws Refusal {
        requireOpen();
        long now = all.millis();
        while (!prepaid.isEmpty() && prepaidTokens - prepaid.getFirst().tokens >= StreamMeter.RETURNABLE_TOKENS) {
            spendOldestTokens(now);
        }
        List<Account> accounts = new ArrayList<>();
        List<Budget> budgets = new ArrayList<>();
        long count = most;
        for (int i = 0; i < counted; i++) {
            if (opening.budgets.get(i).countsTokens()) {
                accounts.add(opening.accounts[i]);
                budgets.add(opening.budgets.get(i));
                count = Math.min(count, accounts.getLast().room(budgets.getLast(), now));
            }
        }
        Charge payment = new Charge(accounts.toArray(Account[]::new), budgets, 0, Math.max(1, count), 0);
        payment.requireRoom(now);
        prepaid.add(payment);
        try {
            var _ = all.take(payment, now);
        } catch (RuntimeException | Error e) {
            prepaid.removeLast();
            throw e;
        }
        prepaidTokens += payment.tokens;
        return new Payment(payment.tokens, payment.recordsNeeded());
    }

    /** Gives tokens back to the budgets that paid for them, the latest first. */
    public void returnTokens(long count) {
        for (long left = count; left > 0 && !prepaid.isEmpty(); ) {
            long back = Math.min(left, prepaid.getLast().tokens);
            Charge rest = prepaid.getLast().withTokens(prepaid.getLast().tokens - back);
            prepaid.removeLast().refund();
            if (rest.tokens > 0) {
                rest.take();
                prepaid.add(rest);
            }
            prepaidTokens -= back;
            left -= back;
        }
    }

    private void spendOldestTokens(long nowMillis) {
        prepaid.getFirst().spend(nowMillis);
        prepaidTokens -= prepaid.removeFirst().tokens;
    }

    private void requireOpen() throws Refusal {
        if (ended) {
            throw new Refusal(Code.FAIL_CLOSED, "state:stream", "the stream has ended", "Open a new stream.");
        }
    }

    /** Counts the latest chunk as spent, whatever becomes of it. */
    public void spendLatest() {
        spendInFlight(all.millis());
    }

    /** Notes how many bytes the destination has taken in all. */
    public void delivered(long bytes) {
        if (bytes > spentBytes) {
            spendInFlight(all.millis());
        }
    }

    /** Hands back a chunk that is not known to be {@link #delivered}, unless it may have left even so. Tokens stay spent. */
    public void end(boolean inDoubt, long nowMillis) {
        while (!prepaid.isEmpty()) {
            spendOldestTokens(nowMillis);
        }
        if (inDoubt) {
            spendInFlight(nowMillis);
        }
        inFlight.refund();
        inFlight = Charge.NONE;
        ended = true;
    }

    private void spendInFlight(long nowMillis) {
        if (inFlight.bytes > 0 || inFlight.tokens > 0) {
            inFlight.spend(nowMillis);
            spentBytes += inFlight.bytes;
            inFlight = Charge.NONE;
        }
    }
}
