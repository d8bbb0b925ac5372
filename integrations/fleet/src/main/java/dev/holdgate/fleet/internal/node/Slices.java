package dev.holdgate.fleet.internal.node;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Deferral;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The fleet's budgets as this node spends them. Taking never blocks; the worker does all that needs the database. */
final class Slices {
    private static final int MAX_BATCH = 1000;
    private static final int MAX_RECENT = 4096;

    /** Past this many budgets, the slices of the least recently used go back to the database. */
    private static final int MAX_BUDGETS = 1 << 16;

    private static final String NO_ROOM = "the fleet's budget has no room for the act";

    /** The least recently used come first. */
    private final Map<Name, BudgetLease> budgetLeases = new LinkedHashMap<>(16, 0.75f, true);

    /** The database has only hashes, so these are the names by which a status can look budgets up. */
    private final SequencedSet<Name> recent = new LinkedHashSet<>();

    private final Set<BudgetLease> asking = new LinkedHashSet<>();
    private final List<Slice> retired = new ArrayList<>();
    private final SliceTable table;
    private final NodeLease lease;
    private final DatabaseWorker worker;
    private final ActiveRules activeRules;

    /** Only the worker uses it. */
    private long lastNumber;

    record Name(String rule, @Nullable String tenant) {
        Name(Budget budget) {
            this(budget.rule(), budget.tenant());
        }

        byte[] key() {
            return Database.budgetKey(rule, tenant);
        }
    }

    /** An act's part of one slice. */
    record Share(Slice slice, long bytes, long acts) {}

    Slices(Database database, NodeLease lease, DatabaseWorker worker, ActiveRules activeRules) {
        this.activeRules = activeRules;
        this.table = new SliceTable(database, lease);
        this.lease = lease;
        this.worker = worker;
    }

    /**
     * Sets an act, or a chunk of one, aside in all of its budgets or in none. It may throw a {@link Deferral}.
     *
     * @param cost what it takes of each, in that budget's unit
     * @param paid what the act has taken already of some of them
     */
    synchronized Share[] take(List<Budget> budgets, ToLongFunction<Budget> cost, long count, Map<Name, Long> paid)
            throws Refusal {

        long term = lease.require();
        long now = System.nanoTime();
        Share[] shares = new Share[budgets.size()];
        List<CompletableFuture<Optional<Denied>>> answers = null;
        for (int i = 0; i < shares.length; i++) {
            Budget budget = budgets.get(i);
            Long before = paid.isEmpty() ? null : paid.get(new Name(budget));
            long bytes = Math.max(0, cost.applyAsLong(budget) - (before == null ? 0 : before));
            long acts = before == null ? count : 0;
            BudgetLease leased = leased(budget);
            Slice newest = leased.slices.peekLast();
            Slice slice = fitting(leased, budget, term, now, bytes, acts);
            if (slice != null) {
                shares[i] = new Share(slice, bytes, acts);
                if (leased.asking == null
                        && slice.equals(newest)
                        && slice.isRunningLow(now)
                        && !leased.hasJustRefused(budget, bytes, acts, now)) {
                    ask(leased, budget, bytes, acts).want(4.0 * slice.usedBytes, 4.0 * slice.usedActs);
                }
            } else if (bytes > budget.maxBytes() || acts > budget.maxActs()) {
                throw budget.refuse(
                        NO_ROOM, "No wait will help: release less at a time, or raise the rule's budget.", Retry.NEVER);
            } else if (leased.hasJustRefused(budget, bytes, acts, now)) {
                throw budget.refuse(
                        NO_ROOM, "Wait for some of its window to pass, or raise the rule's budget.", leased.retry(now));
            } else {
                BudgetLease.Request request = ask(leased, budget, bytes, acts);
                request.awaited = true;
                request.want(2.0 * bytes, 2.0 * acts);
                if (newest != null && newest.isLive(term, now)) {
                    request.want(4.0 * newest.usedBytes, 4.0 * newest.usedActs);
                }
                answers = answers == null ? new ArrayList<>() : answers;
                answers.add(request.answer);
            }
        }
        if (answers != null) {
            throw new Deferral(firstDenial(answers));
        }
        for (Share share : shares) {
            share.slice.usedBytes += share.bytes;
            share.slice.usedActs += share.acts;
            share.slice.takes++;
            share.slice.inFlight++;
        }
        return shares;
    }

    /** Is {@link #take} for a thread that may wait for the database. */
    Share[] await(List<Budget> budgets, ToLongFunction<Budget> cost, long count) throws Refusal {
        while (true) {
            try {
                return take(budgets, cost, count, Map.of());
            } catch (Deferral later) {
                later.await();
            }
        }
    }

    private static CompletableFuture<Optional<Denied>> firstDenial(List<CompletableFuture<Optional<Denied>>> answers) {
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .thenApply(_ -> answers.stream()
                        .flatMap(answer -> answer.join().stream())
                        .findFirst());
    }

    private BudgetLease leased(Budget budget) {
        Name name = new Name(budget);
        BudgetLease leased = budgetLeases.get(name);
        if (leased == null) {
            for (Iterator<BudgetLease> all = budgetLeases.values().iterator();
                    budgetLeases.size() >= MAX_BUDGETS && all.hasNext(); ) {
                BudgetLease oldest = all.next();
                if (oldest.asking == null) {
                    retired.addAll(oldest.slices);
                    all.remove();
                }
            }
            leased = new BudgetLease(name.key());
            budgetLeases.put(name, leased);
        }
        return leased;
    }

    /** Returns the budgets that this node has asked the database for most lately. */
    synchronized List<Name> recentBudgets() {
        return List.copyOf(recent);
    }

    /** Returns the oldest slice with room, and retires those before it that are of little more use. */
    private @Nullable Slice fitting(BudgetLease leased, Budget budget, long term, long now, long bytes, long acts) {
        for (Iterator<Slice> all = leased.slices.iterator(); all.hasNext(); ) {
            Slice slice = all.next();
            boolean live = slice.isLive(term, now) && slice.isOf(budget);
            if (live && slice.fits(bytes, acts)) {
                return slice;
            }
            if (!live || (slice.takes > 0 && slice.isMostlyUsed())) {
                retired.add(slice);
                all.remove();
            }
        }
        return null;
    }

    private BudgetLease.Request ask(BudgetLease leased, Budget budget, long bytes, long acts) {
        if (leased.asking == null) {
            recent.addLast(new Name(budget));
            if (recent.size() > MAX_RECENT) {
                recent.removeFirst();
            }
            BudgetLease.Request request = new BudgetLease.Request(budget, bytes, acts);
            leased.asking = request;
            try {
                asking.add(leased);
            } catch (Error e) {
                asking.remove(leased);
                leased.asking = null;
                throw e;
            }
            if (asking.size() == 1) {
                worker.execute(this::fetch);
            }
        }
        return leased.asking;
    }

    /** Refuses shares that were taken before the lease last lapsed, since the database may no longer count them. */
    void requireCurrent(Share[] shares) throws Refusal {
        long term = lease.require();
        for (Share share : shares) {
            if (share.slice.term != term) {
                throw new Refusal(
                        Code.AUTHORITY_UNCERTAIN,
                        "fleet:lease",
                        "the node lost its lease after the act was counted",
                        "Hold the output again.",
                        Retry.LATER);
            }
        }
    }

    /** Gives back some of a share that has not ended, and returns the rest of it. */
    synchronized Share reduce(Share share, long amount) {
        Share rest = new Share(share.slice, share.bytes - amount, share.acts);
        share.slice.usedBytes -= amount;
        return rest;
    }

    synchronized void end(Share[] shares, boolean spent) {
        for (Share share : shares) {
            share.slice.inFlight--;
            share.slice.usedBytes -= spent ? 0 : share.bytes;
            share.slice.usedActs -= spent ? 0 : share.acts;
        }
    }

    /** Asks for one batch. A request is listed until it is answered, so {@link #tidy} takes up any that an error leaves. */
    private void fetch() {
        List<BudgetLease> batch;
        synchronized (this) {
            batch = asking.stream()
                    .limit(MAX_BATCH)
                    .sorted((one, other) -> Arrays.compareUnsigned(one.key, other.key))
                    .toList();
        }
        Optional<Denied> failure = batch.isEmpty() ? Optional.empty() : tryFetch(batch);
        synchronized (this) {
            batch = failure.isEmpty() ? batch : List.copyOf(asking);
        }
        for (BudgetLease leased : batch) {
            answered(leased).answer.complete(failure);
        }
        synchronized (this) {
            if (!asking.isEmpty()) {
                worker.execute(this::fetch);
            }
        }
    }

    private Optional<Denied> tryFetch(List<BudgetLease> batch) {
        try {
            settle();
            fetch(batch);
            return Optional.empty();
        } catch (SQLException e) {
            return Optional.of(Database.unanswered(e));
        } catch (Refusal lapsed) {
            return Optional.of(lapsed.denied());
        } catch (RuntimeException | Error _) {
            return DatabaseWorker.FAILED;
        }
    }

    private synchronized BudgetLease.Request answered(BudgetLease leased) {
        BudgetLease.Request request = requireNonNull(leased.asking);
        leased.asking = null;
        asking.remove(leased);
        return request;
    }

    private void fetch(List<BudgetLease> batch) throws SQLException, Refusal {
        long term = lease.require();
        long first = lastNumber;
        lastNumber += batch.size();
        List<BudgetLease.Request> requests;
        List<Object> columns;
        synchronized (this) {
            requests =
                    batch.stream().map(leased -> requireNonNull(leased.asking)).toList();
            columns = SliceTable.columns(batch, requests);
        }
        for (int i = 0; i < batch.size(); i++) {
            prepare(batch.get(i), requests.get(i).budget);
        }
        List<SliceTable.Answer> answers;
        try {
            answers = table.take(requests, columns, first, term);
        } catch (SQLException | Error lost) {
            // The database may have granted the slices before the answer was lost, so they are given back.
            synchronized (this) {
                LongStream.rangeClosed(first + 1, lastNumber)
                        .forEach(number -> retired.add(new Slice(number, term, 0, 0, requests.getFirst())));
            }
            throw lost;
        }
        synchronized (this) {
            for (SliceTable.Answer answer : answers) {
                BudgetLease leased = batch.get(answer.place());
                BudgetLease.Request request = requests.get(answer.place());
                if (answer.slice() != null) {
                    leased.slices.add(answer.slice());
                } else if (request.awaited && !leased.slices.isEmpty()) {
                    // With what this node holds given back, there may be room after all.
                    retired.addAll(leased.slices);
                    leased.slices.clear();
                } else {
                    leased.refuse(request, answer.waitMillis());
                }
            }
        }
    }

    private void prepare(BudgetLease leased, Budget budget) throws SQLException {
        activeRules.note(budget.rule(), budget.window());
        for (String spelling :
                leased.merged.equals(budget.otherSpellings()) ? List.<String>of() : budget.otherSpellings()) {
            table.merge(budget.rule(), spelling, leased);
        }
        leased.merged = budget.otherSpellings();
    }

    /** Retires the slices that have expired, or all of them, and settles what it can. The worker calls it. */
    void tidy(boolean all) throws SQLException {
        fetch();
        synchronized (this) {
            long now = System.nanoTime();
            for (BudgetLease leased : budgetLeases.values()) {
                while (!leased.slices.isEmpty()
                        && (all || !leased.slices.element().isLive(leased.slices.element().term, now))) {
                    retired.add(leased.slices.element());
                    leased.slices.remove();
                }
            }
            budgetLeases.values().removeIf(leased -> leased.isUnused(now));
        }
        settle();
    }

    /** A slice whose acts have not all ended gives back only what it has not used. */
    private void settle() throws SQLException {
        Set<Slice> done;
        List<long[]> shrinking = new ArrayList<>();
        synchronized (this) {
            for (Slice slice : retired) {
                if (slice.inFlight > 0 && !slice.shrunk) {
                    slice.shrunk = true;
                    shrinking.add(new long[] {slice.number, slice.usedBytes, slice.usedActs});
                }
            }
            done = retired.stream()
                    .filter(slice -> slice.inFlight == 0)
                    .collect(Collectors.toCollection(LinkedHashSet::new));
        }
        for (long[] used : shrinking) {
            table.shrink(used[0], used[1], used[2]);
        }
        if (!done.isEmpty()) {
            table.settle(done);
            synchronized (this) {
                retired.removeAll(done);
            }
        }
    }
}
