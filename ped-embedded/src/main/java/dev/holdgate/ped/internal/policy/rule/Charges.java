package dev.holdgate.ped.internal.policy.rule;

import dev.holdgate.data.Chain;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Mark;
import dev.holdgate.spi.state.Spellings;
import dev.holdgate.spi.term.Limit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects the budgets and marks of one act, in the form that the state keeps them in. */
public final class Charges {
    private final Descriptor act;

    /** By name and holder. */
    private final Map<List<String>, Budget> budgets = new LinkedHashMap<>();

    private final List<Mark> marks = new ArrayList<>();

    Charges(Descriptor act) {
        this.act = act;
    }

    /** Returns false, and adds nothing, if the act lacks the tenant or the task that the limit is kept by. */
    boolean add(String name, Limit.Charge charge) {
        Limit limit = charge.limit();
        Chain chain = act.intent().circumstances().chain();
        String holder = switch (limit.per()) {
            case RULE -> null;
            case TENANT -> act.intent().tenant().orElse(null);
            case TASK -> chain == null ? null : chain.task();
            case VALUE -> charge.holder();
        };
        if (holder == null && limit.per() != Limit.Per.RULE) {
            return false;
        }
        Budget budget = new Budget(
                name,
                holder,
                limit.maxAmount(),
                limit.maxActs(),
                limit.window(),
                charge.amount(),
                limit.per() == Limit.Per.VALUE);
        budgets.merge(Arrays.asList(name, budget.tenant()), budget, Charges::together);
        return true;
    }

    /** Returns false, and adds nothing, if a rule's tokens are kept by tenant and the act has none. */
    boolean addTokens(String rule, Limit limit) {
        String holder =
                limit.per() == Limit.Per.RULE ? null : act.intent().tenant().orElse(null);
        if (holder == null && limit.per() != Limit.Per.RULE) {
            return false;
        }
        Budget budget = Budget.ofTokens(rule, holder, limit.maxAmount(), limit.window());
        budgets.put(Arrays.asList(budget.rule(), budget.tenant()), budget);
        return true;
    }

    /** An act counts once in a budget, for the sum of the amounts that it is charged. */
    private static Budget together(Budget first, Budget second) {
        if (first.amount() == null || second.amount() == null) {
            return first.amount() == null ? second : first;
        }
        long sum = first.amount() + second.amount();
        return new Budget(
                first.rule(),
                first.tenant(),
                first.maxBytes(),
                first.maxActs(),
                first.window(),
                sum < 0 ? Long.MAX_VALUE : sum,
                first.concealed());
    }

    void mark(String rule, String termKey, List<Object> values, Duration window) {
        List<List<Object>> spellings = new ArrayList<>();
        for (Object spelt : Spellings.ofValue(values)) {
            for (List<String> tenant : tenants(act)) {
                spellings.add(termKey.equals(RuleTerm.ONCE) ? List.of(tenant, spelt) : List.of(tenant, spelt, termKey));
            }
        }
        marks.add(new Mark(rule, List.copyOf(spellings), window));
    }

    /** Returns the spellings of an act's tenant as a mark has it: in a list, which is empty if there is none. */
    public static List<List<String>> tenants(Descriptor act) {
        return act.intent()
                .tenant()
                .map(name -> Spellings.ofName(name).stream().map(List::of).toList())
                .orElse(List.of(List.of()));
    }

    List<Budget> budgets() {
        return List.copyOf(budgets.values());
    }

    /** Returns a grant with these budgets and marks. */
    Grant addTo(Grant grant) {
        return budgets.isEmpty() && marks.isEmpty()
                ? grant
                : new Grant(
                        grant.rules(),
                        grant.reviews(),
                        grant.maxMantissaBits(),
                        grant.durability(),
                        budgets(),
                        grant.content(),
                        List.copyOf(marks));
    }
}
