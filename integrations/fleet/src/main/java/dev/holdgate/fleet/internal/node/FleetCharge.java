package dev.holdgate.fleet.internal.node;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.Subject;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.StreamMeter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What one open act has of its budgets. A stream may outlast many windows, so it and its chunks count as they go. */
final class FleetCharge implements StreamMeter {
    private final Slices slices;
    private final boolean stream;
    private final PrepaidTokens prepaid;

    /** What it has been charged in each budget. */
    private Map<Slices.Name, Long> paid = new HashMap<>();

    private volatile List<Budget> budgets = List.of();
    private final List<Held> held = new ArrayList<>();
    private boolean consumed;

    private record Held(Slices.Name budget, Slices.Share share) {}

    /** What must succeed for a charge to stand. */
    interface Validation<T> {
        T run() throws Refusal;
    }

    FleetCharge(Slices slices, Subject act) {
        this.slices = slices;
        this.stream = act.isStream();
        this.prepaid = new PrepaidTokens(slices);
    }

    /** Charges the act in the budgets that are new to it, checks limits that have changed, and validates it: all or none. */
    synchronized <T> T charge(List<Budget> next, Subject act, Validation<T> validation) throws Refusal {
        long size = stream ? 0 : act.bytes();
        Set<Budget> met = Set.copyOf(budgets);
        List<Budget> asked = met.isEmpty()
                ? next
                : next.stream().filter(budget -> !met.contains(budget)).toList();
        int had = held.size();
        Map<Slices.Name, Long> total = new HashMap<>(paid);
        Slices.Share[] shares = slices.take(asked, budget -> needsFirstToken(budget) ? 1 : budget.cost(size), 1, paid);
        T evidence;
        try {
            for (int i = 0; i < shares.length; i++) {
                Slices.Name name = new Slices.Name(asked.get(i));
                if (needsFirstToken(asked.get(i))) {
                    shares[i] = slices.reduce(shares[i], 1);
                }
                held.add(new Held(name, shares[i]));
                total.merge(name, shares[i].bytes(), Long::sum);
            }
            evidence = validation.run();
        } catch (Throwable refused) {
            while (held.size() > had) {
                held.removeLast();
            }
            slices.end(shares, false);
            throw refused;
        }
        paid = total;
        if (!consumed && !met.isEmpty()) {
            refundAllBut(next.stream().map(Slices.Name::new).collect(Collectors.toSet()));
        }
        budgets = next;
        return evidence;
    }

    /** A stream opens only if a token is left, though it pays for none until it needs one. */
    private boolean needsFirstToken(Budget budget) {
        return stream && budget.countsTokens() && !paid.containsKey(new Slices.Name(budget));
    }

    private void refundAllBut(Set<Slices.Name> kept) {
        Slices.Share[] dropped = held.stream()
                .filter(each -> !kept.contains(each.budget))
                .map(Held::share)
                .toArray(Slices.Share[]::new);
        held.removeIf(each -> !kept.contains(each.budget));
        slices.end(dropped, false);
        paid.keySet().retainAll(kept);
    }

    synchronized void consume() throws Refusal {
        consumed = true;
        slices.requireCurrent(shares());
        if (stream) {
            endShares(true);
        }
    }

    private Slices.Share[] shares() {
        Slices.Share[] shares = new Slices.Share[held.size()];
        for (int i = 0; i < shares.length; i++) {
            shares[i] = held.get(i).share;
        }
        return shares;
    }

    @Override
    public void take(long bytes, long tokens) throws Refusal {
        List<Budget> counting = tokens > 0 ? budgets : budgets(false);
        slices.end(slices.await(counting, budget -> budget.countsTokens() ? tokens : budget.cost(bytes), 0), true);
    }

    /** Only the database knows what is left, so this asks for half as many each time that it has no room. */
    @Override
    public long takeTokens(long most) throws Refusal {
        List<Budget> counting = budgets(true);
        for (long count = most; ; count /= 2) {
            long asked = count;
            try {
                return prepaid.add(slices.await(counting, _ -> asked, 0), asked);
            } catch (Refusal refusal) {
                if (count <= 1 || refusal.denied().code() != Code.SCOPE_MISMATCH) {
                    throw refusal;
                }
            }
        }
    }

    @Override
    public void returnTokens(long count) {
        prepaid.giveBack(count);
    }

    private List<Budget> budgets(boolean ofTokens) {
        return budgets.stream()
                .filter(budget -> budget.countsTokens() == ofTokens)
                .toList();
    }

    /** Ends the act. Tokens that it has not given back stay spent. */
    synchronized void end(boolean spent) {
        prepaid.end();
        endShares(spent);
    }

    private void endShares(boolean spent) {
        slices.end(shares(), spent);
        held.clear();
    }
}
