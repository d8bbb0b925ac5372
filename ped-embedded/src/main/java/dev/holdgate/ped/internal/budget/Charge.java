package dev.holdgate.ped.internal.budget;

import dev.holdgate.Refusal;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.spi.state.Budget;
import java.util.List;

/** One act's share of its budgets, from its validation until it is spent or refunded. Callers hold the journal's monitor. */
public final class Charge {
    public static final Charge NONE = new Charge(new Account[0], List.of(), 0, 0, 0);

    final Account[] accounts;
    final List<Budget> budgets;
    final long bytes;
    final long tokens;

    /** 1, or 0 for a chunk of a stream. */
    private final int acts;

    private long recordsNeeded;

    Charge(Account[] accounts, List<Budget> budgets, long bytes, long tokens, int acts) {
        this.budgets = budgets;
        this.accounts = accounts;
        this.bytes = bytes;
        this.tokens = tokens;
        this.acts = acts;
    }

    private long cost(int account) {
        Budget budget = budgets.get(account);
        return budget.countsTokens() ? tokens : acts == 0 ? bytes : budget.cost(bytes);
    }

    /** Refuses unless all of its budgets have room for it. */
    void requireRoom(long nowMillis) throws Refusal {
        for (int i = 0; i < accounts.length; i++) {
            accounts[i].requireRoom(budgets.get(i), cost(i), acts, nowMillis);
        }
    }

    /** Returns a charge of another number of tokens in the same budgets. */
    Charge withTokens(long count) {
        return new Charge(accounts, budgets, bytes, count, acts);
    }

    /** Takes it and has the log reserve for it, or else takes nothing. */
    void takeAndReserve(long nowMillis, Journal journal, BudgetClock clock) {
        take();
        try {
            for (int i = 0; i < accounts.length; i++) {
                accounts[i].reserve(budgets.get(i), nowMillis, journal, clock);
                recordsNeeded = Math.max(recordsNeeded, accounts[i].recordsNeeded());
            }
        } catch (RuntimeException | Error e) {
            refund();
            throw e;
        }
    }

    /** Undoes a {@link #refund}. It needs no memory. */
    public void take() {
        for (int i = 0; i < accounts.length; i++) {
            accounts[i].take(cost(i), acts);
        }
    }

    /** Gives it back. It needs no memory. */
    public void refund() {
        for (int i = 0; i < accounts.length; i++) {
            accounts[i].refund(cost(i), acts);
        }
    }

    /** Takes the memory that its accounts need to spend at this time. */
    public void makeRoom(long nowMillis) {
        for (Account account : accounts) {
            account.makeRoom(nowMillis);
        }
    }

    /** Counts it from now on in all of its budgets, or in none if there is no memory. */
    public void spend(long nowMillis) {
        makeRoom(nowMillis);
        for (int i = 0; i < accounts.length; i++) {
            accounts[i].spend(cost(i), acts, nowMillis);
        }
    }

    /** Returns how many of the log's records must be synced before the act's effect, whatever its durability. */
    public long recordsNeeded() {
        return recordsNeeded;
    }
}
