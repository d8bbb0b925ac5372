package dev.holdgate.ped.internal.state;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.budget.Budgets;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.rename.JoiningRules;
import dev.holdgate.ped.internal.rename.KnownRule;
import dev.holdgate.ped.spi.StandaloneState;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads out a directory's tables for the fleet that it joins. */
record StateExport(DirectoryState state, StateTables tables, Pseudonyms pseudonyms, FileStore store)
        implements StandaloneState {
    @Override
    public UUID node() {
        return state.sinkId();
    }

    @Override
    public Epochs epochs() {
        return state.epochs();
    }

    @Override
    public List<RevocationChange> revocations() {
        Map<Revocation, RevocationChange> origins = new HashMap<>();
        state.origins().forEach(origin -> origins.put(origin.revocation().canonical(), origin));
        long now = System.currentTimeMillis();
        return state.revocations().stream()
                .map(each -> origins.getOrDefault(each.canonical(), new RevocationChange(now, 0, false, each, null)))
                .toList();
    }

    @Override
    public byte @Nullable [] secret() throws IOException {
        return pseudonyms.keyIfMade();
    }

    @Override
    public void spending(byte @Nullable [] fleetRules, Batches<Spent> into) throws IOException {
        JoiningRules rules = new JoiningRules(state.rules().remembered(), fleetRules);
        tables.budgets.accounts().forEach(balances -> {
            long now = tables.budgets.millis();
            List<Spent> batch = new ArrayList<>();
            balances.forEach(balance -> add(balance, rules.budgetInFleet(balance.rule()), now, batch));
            into.accept(batch);
        });
    }

    private static void add(Entry.Balance balance, String budget, long nowMillis, List<Spent> batch) {
        String tenant = balance.tenant();
        boolean concealed = Budgets.isConcealed(balance);
        String holder = tenant != null && concealed ? tenant.substring(Budgets.PSEUDONYM.length()) : tenant;
        Duration window = Duration.ofMillis(balance.windowMillis());
        long[] spent = balance.spent();
        for (int at = 0; at < spent.length; at += 3) {
            Duration age = Duration.ofMillis(Math.max(0, nowMillis - spent[at]));
            if (age.compareTo(window) > 0) {
                continue;
            }
            // A pseudonym is made from the name that its rule is kept under, and cannot be made again.
            if (!budget.equals(balance.rule()) && (concealed || budget.endsWith(Budgets.TALLY))) {
                throw new IllegalStateException("it knows a rule's duplicates or subjects under the name '"
                        + Budget.ruleOf(balance.rule()) + "', and the fleet under '" + Budget.ruleOf(budget)
                        + "'; let that rule's window pass without acts, and then join");
            }
            batch.add(new Spent(budget, holder, concealed, window, age, spent[at + 1], spent[at + 2]));
        }
    }

    @Override
    public List<Marked> marks() {
        synchronized (tables.journal) {
            long now = tables.budgets.millis();
            return tables.marks.records().stream()
                    .filter(mark -> mark.untilMillis() > now)
                    .map(mark ->
                            new Marked(mark.mark(), mark.act().toString(), Duration.ofMillis(mark.untilMillis() - now)))
                    .toList();
        }
    }

    @Override
    public void values(Batches<Map.Entry<Digest, String>> into) throws IOException {
        for (Digest name : store.hashedNames()) {
            String value = store.get(name);
            if (value != null) {
                into.accept(List.of(Map.entry(name, value)));
            }
        }
    }

    @Override
    public byte @Nullable [] rulesAddedTo(byte @Nullable [] fleetRules) {
        List<KnownRule> own = state.rules().remembered();
        return own.isEmpty()
                ? fleetRules
                : new JoiningRules(own, fleetRules).merged().encode();
    }
}
