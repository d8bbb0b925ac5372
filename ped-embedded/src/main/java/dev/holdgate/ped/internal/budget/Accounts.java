package dev.holdgate.ped.internal.budget;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.ped.internal.log.Tables;
import dev.holdgate.ped.spi.Spending;
import dev.holdgate.ped.spi.StandaloneState;
import dev.holdgate.spi.state.Budget;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Every budget's account. Those used lately are in memory, under the journal's monitor, and the rest are in {@link
 * SpilledBalances}. The log has them all. A method that throws {@link IOException} is called without the monitor.
 */
public final class Accounts {
    /** So many are handled each time the journal's monitor is taken. */
    private static final int BATCH = 256;

    /** The least recently used come first. */
    private final SequencedMap<Account.Key, Account> inMemory = new LinkedHashMap<>(16, 0.75f, true);

    private final List<Account> recovered = new ArrayList<>();
    private final SpilledBalances spilled;
    private final int maxInMemory;
    private final Journal journal;
    private final BudgetClock clock;

    /** Rises with each eviction, after which a balance that was read before it may be out of date. */
    private long evictions;

    private volatile int count;

    Accounts(LoggedBudgets logged, Journal journal, BudgetClock clock) {
        this.spilled = logged.spilled;
        this.maxInMemory = logged.maxInMemory;
        this.journal = journal;
        this.clock = clock;
        long now = clock.millis();
        logged.balances.forEach((key, balance) -> {
            Account account = new Account(balance, now);
            inMemory.put(key, account);
            if (Account.hasReservation(balance)) {
                recovered.add(account);
            }
        });
        logged.balances.clear();
        count = inMemory.size();
    }

    /** Records the time, and the reservations that a crash has turned into spending, so that it does so only once. */
    public void recordStart() throws IOException {
        List<Account.Key> keys;
        synchronized (journal) {
            journal.append(clock.record());
            recovered.forEach(account -> journal.append(account.balance()));
            recovered.clear();
            keys = List.copyOf(inMemory.keySet());
        }
        for (Account.Key key : keys) {
            if (!key.equals(key.canonical())) {
                bringIn(List.of(List.of(key.canonical(), key)));
            }
        }
    }

    /** Returns whether {@link #of} can be called for these without a {@link #load}. */
    public boolean areInMemory(List<Budget> budgets) {
        return spilled.isEmpty() || allInMemory(budgets);
    }

    private boolean allInMemory(List<Budget> budgets) {
        return budgets.stream().allMatch(budget -> inMemory.containsKey(key(budget)));
    }

    /** Returns whether these would add to a table that is far over its size. It is called without the monitor. */
    public boolean mustWaitForRoom(List<Budget> budgets) {
        if (count <= maxInMemory + maxInMemory / 2) {
            return false;
        }
        synchronized (journal) {
            return !allInMemory(budgets);
        }
    }

    Account of(Budget budget) {
        return of(key(budget));
    }

    private Account of(Account.Key key) {
        Account account = inMemory.computeIfAbsent(key, Account::new);
        count = inMemory.size();
        return account;
    }

    private static Account.Key key(Budget budget) {
        return new Account.Key(budget.rule(), budget.tenant());
    }

    /** Brings these budgets' accounts into memory, along with what was spent under their tenants' other spellings. */
    public void load(List<Budget> budgets) throws IOException {
        List<List<Account.Key>> wanted = new ArrayList<>();
        for (Budget budget : budgets) {
            if (!spilled.isEmpty() || !budget.otherSpellings().isEmpty()) {
                List<Account.Key> spellings = new ArrayList<>(List.of(key(budget)));
                budget.otherSpellings().forEach(other -> spellings.add(new Account.Key(budget.rule(), other)));
                wanted.add(spellings);
            }
        }
        for (int from = 0; from < wanted.size(); from += BATCH) {
            bringIn(wanted.subList(from, Math.min(wanted.size(), from + BATCH)));
        }
    }

    /** Each list is the spellings of one account, the canonical one first. */
    private void bringIn(List<List<Account.Key>> wanted) throws IOException {
        while (true) {
            List<Account.Key> missing = new ArrayList<>();
            long seen;
            synchronized (journal) {
                seen = evictions;
                wanted.forEach(spellings -> spellings.stream()
                        .filter(key -> inMemory.get(key) == null)
                        .forEach(missing::add));
            }
            List<Account> found = new ArrayList<>();
            for (Account.Key key : missing) {
                Entry.Balance balance = spilled.get(key);
                if (balance != null) {
                    found.add(new Account(balance, clock.millis()));
                }
            }
            synchronized (journal) {
                if (seen == evictions) {
                    found.forEach(account -> inMemory.putIfAbsent(account.key, account));
                    wanted.forEach(this::merge);
                    return;
                }
            }
        }
    }

    /** Moves spending to the canonical spelling of its tenant. A crash between the two balances counts it twice. */
    private void merge(List<Account.Key> spellings) {
        Account account = of(spellings.getFirst());
        for (Account.Key other : spellings.subList(1, spellings.size())) {
            Account stray = inMemory.get(other);
            if (stray != null && !stray.equals(account) && !stray.isUnused(clock.millis())) {
                account.absorb(stray);
                journal.append(List.of(clock.record(), account.balance(), stray.balance()));
            }
        }
    }

    /** Moves the least recently used to the disk if memory has too many. */
    public synchronized void tidy() throws IOException {
        clock.refresh();
        for (int left = count > maxInMemory ? count : 0; left > 0 && count > maxInMemory * 3L / 4; left -= BATCH) {
            synchronized (journal) {
                for (int i = 0; i < BATCH && count > maxInMemory * 3L / 4; i++) {
                    // Looking it up moves it to the end, so one that is in use is passed over.
                    Account oldest =
                            requireNonNull(inMemory.get(inMemory.firstEntry().getKey()));
                    if (oldest.isIdle()) {
                        evict(oldest);
                    }
                }
            }
        }
        spilled.flush(clock.millis());
    }

    private void evict(Account account) {
        boolean unused = account.isUnused(clock.millis());
        if (account.handBack()) {
            journal.append(List.of(clock.record(), account.balance()));
        }
        if (!unused || !spilled.isEmpty()) {
            spilled.put(account.balance());
        }
        evictions++;
        inMemory.remove(account.key);
        count = inMemory.size();
    }

    /** Records every account, for a new segment, and forgets those that have nothing in their windows. */
    public synchronized void restate(Tables.AfterBatch afterBatch) throws IOException {
        // Nothing is evicted during this pass, so the next one has every account that it passes over.
        spilled.forEach(clock.millis(), BATCH, balances -> {
            synchronized (journal) {
                journal.append(clock.record());
                for (Entry.Balance balance : balances) {
                    if (!inMemory.containsKey(Account.Key.of(balance))) {
                        journal.append(balance);
                    }
                }
            }
            afterBatch.run();
        });
        List<Account> all;
        synchronized (journal) {
            all = List.copyOf(inMemory.values());
        }
        for (int from = 0; from < all.size(); from += BATCH) {
            synchronized (journal) {
                journal.append(clock.record());
                for (Account account : all.subList(from, Math.min(all.size(), from + BATCH))) {
                    restate(account);
                }
            }
            afterBatch.run();
        }
    }

    private void restate(Account account) {
        if (account.isUnused(clock.millis())) {
            evict(account);
        } else {
            journal.append(account.balance());
        }
    }

    /** Returns the spending of the accounts in memory that have these names and windows. It is called without the monitor. */
    public List<Spending> spending(Map<String, Duration> windows) {
        List<Account> all;
        synchronized (journal) {
            all = List.copyOf(inMemory.values());
        }
        List<Spending> found = new ArrayList<>();
        for (int from = 0; from < all.size(); from += BATCH) {
            synchronized (journal) {
                long now = clock.millis();
                for (Account account : all.subList(from, Math.min(all.size(), from + BATCH))) {
                    Duration window = windows.get(account.key.rule());
                    if (window != null) {
                        found.add(account.spending(window, now));
                    }
                }
            }
        }
        return found;
    }

    /** Gives every account's balance once. It is called without the monitor, while no act is being charged. */
    public synchronized void forEach(StandaloneState.Batches<Entry.Balance> batches) throws IOException {
        Map<Account.Key, Entry.Balance> held = new HashMap<>();
        synchronized (journal) {
            inMemory.forEach((key, account) -> held.put(key, account.balance()));
        }
        spilled.forEach(
                clock.millis(),
                BATCH,
                balances -> batches.accept(balances.stream()
                        .filter(balance -> !held.containsKey(Account.Key.of(balance)))
                        .toList()));
        List<Entry.Balance> rest = List.copyOf(held.values());
        for (int from = 0; from < rest.size(); from += BATCH) {
            batches.accept(rest.subList(from, Math.min(rest.size(), from + BATCH)));
        }
    }

    /** Returns about how many there are. It is called without the monitor. */
    public long size() {
        return count + spilled.size();
    }

    /** Returns the names that rules with spending in their windows keep it under. */
    public Set<String> rulesWithSpending() {
        long now = clock.millis();
        return Stream.concat(
                        spilled.budgetsWithSpending(now),
                        inMemory.values().stream()
                                .filter(account -> !account.isUnused(now))
                                .map(account -> account.key.rule()))
                .map(Budget::ruleOf)
                .collect(Collectors.toSet());
    }

    /** Records exactly what has been spent. No act is charged afterwards. */
    public void handBack() {
        journal.append(clock.record());
        for (Account account : inMemory.values()) {
            if (account.handBack()) {
                journal.append(account.balance());
            }
        }
    }
}
