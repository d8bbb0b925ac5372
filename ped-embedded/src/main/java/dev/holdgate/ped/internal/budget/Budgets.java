package dev.holdgate.ped.internal.budget;

import dev.holdgate.Refusal;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.platform.Clock;
import dev.holdgate.spi.state.Budget;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Charges acts to their budgets. Callers hold the journal's monitor.
 *
 * <p>No act takes effect before a synced {@link Entry.Balance} has reserved room for it, and each of those follows an
 * {@link Entry.Time} that is no earlier than anything in it.
 */
public final class Budgets {
    /** What a tenant starts with that is the pseudonym of a subject, a payer or a payee. */
    public static final String PSEUDONYM = "hmac:";

    /** What follows a rule's name in the budget that counts its acts with marks, and limits nothing. */
    public static final String TALLY = ":once";

    private final Accounts accounts;
    private final Journal journal;
    private final BudgetClock clock;

    /** Takes up what the log says. */
    public Budgets(LoggedBudgets logged, Journal journal, Clock clock, Uptime uptime) {
        this.journal = journal;
        this.clock = new BudgetClock(clock, uptime, logged.time);
        this.accounts = new Accounts(logged, journal, this.clock);
    }

    /** Returns whether a balance's tenant is a pseudonym. */
    public static boolean isConcealed(Entry.Balance balance) {
        return balance.rule().contains(":")
                && balance.tenant() != null
                && balance.tenant().startsWith(PSEUDONYM);
    }

    public Accounts accounts() {
        return accounts;
    }

    /**
     * Sets an act's size aside in all of its budgets, in place of an earlier charge, or else changes nothing. Limits
     * that the act has met already are not asked again. A stream has no size yet, but needs room for one token.
     *
     * @param earlier {@link Charge#NONE} unless the act is open
     * @param consumed whether it may have had an effect, and so stays counted in budgets that no longer apply
     * @return a charge whose first accounts are those of these budgets, all of which {@link Accounts#areInMemory}
     */
    public Charge charge(Charge earlier, boolean consumed, List<Budget> budgets, Subject act) throws Refusal {
        if (budgets.isEmpty() && earlier.accounts.length == 0) {
            return Charge.NONE;
        }
        long now = clock.millis();
        boolean stream = act.isStream();
        long bytes = stream ? 0 : act.bytes();
        Map<Account, Budget> paid = new LinkedHashMap<>();
        for (int i = 0; i < earlier.accounts.length; i++) {
            paid.put(earlier.accounts[i], earlier.budgets.get(i));
        }
        List<Account> charged = new ArrayList<>(budgets.size());
        List<Budget> all = new ArrayList<>(budgets);
        earlier.refund();
        try {
            for (Budget budget : budgets) {
                charged.add(accounts.of(budget));
                Budget before = paid.remove(charged.getLast());
                if (before == null || !sameLimits(before, budget) || before.cost(earlier.bytes) != budget.cost(bytes)) {
                    boolean firstToken = stream && before == null && budget.countsTokens();
                    charged.getLast().requireRoom(budget, firstToken ? 1 : budget.cost(bytes), 1, now);
                }
                if (stream && before == null) {
                    charged.getLast().expectStream(budget, maxTokens(act), now);
                }
            }
            if (consumed) {
                charged.addAll(paid.keySet());
                all.addAll(paid.values());
            }
            return take(new Charge(charged.toArray(Account[]::new), all, bytes, bytes, 1), now);
        } catch (Refusal | RuntimeException | Error e) {
            earlier.take();
            throw e;
        }
    }

    /** Refuses unless budgets whose accounts {@linkplain Accounts#areInMemory are in memory} have room for an act of this size. */
    public void requireRoom(List<Budget> budgets, long bytes) throws Refusal {
        for (Budget budget : budgets) {
            accounts.of(budget).requireRoom(budget, bytes, 1, clock.millis());
        }
    }

    /** Counts an act of no size as spent now, in a budget whose account {@linkplain Accounts#areInMemory is in memory}. */
    public void countOneAct(Budget budget) throws Refusal {
        long now = clock.millis();
        Charge one = new Charge(new Account[] {accounts.of(budget)}, List.of(budget), 0, 0, 1);
        one.requireRoom(now);
        take(one, now).spend(now);
    }

    private static long maxTokens(Subject stream) {
        return stream.attributes().get(Subject.MAX_TOKENS) instanceof Value.Whole(long most) ? most : 0;
    }

    private static boolean sameLimits(Budget one, Budget other) {
        return one.maxBytes() == other.maxBytes()
                && one.maxActs() == other.maxActs()
                && one.window().equals(other.window());
    }

    Charge take(Charge charge, long nowMillis) {
        charge.takeAndReserve(nowMillis, journal, clock);
        return charge;
    }

    /** Records budget time, so that no recovery takes it up from before now. */
    public void recordTime() {
        journal.append(clock.record());
    }

    /** Returns budget time, less what a wrong wall clock could have added between runs. */
    public long certainMillis() {
        return clock.certainMillis();
    }

    /** Returns budget time. */
    public long millis() {
        return clock.millis();
    }
}
