package dev.holdgate.ped.internal.embedded;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.holdgate.ped.internal.control.OwnerStatus.BudgetUse;
import dev.holdgate.ped.internal.policy.PolicyPed;
import dev.holdgate.ped.internal.policy.WrittenRule;
import dev.holdgate.ped.spi.Spending;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.term.Limit;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Compares spending with the limits of the policy in force. */
final class FullestBudgets {
    private static final int SHOWN = 5;

    /** By the name that the spending is kept under. */
    private final Map<String, RuleLimit> limits = new HashMap<>();

    private record RuleLimit(String rule, String unit, Limit limit) {}

    FullestBudgets(PolicyPed ped) {
        for (WrittenRule written : ped.policy().rules()) {
            String rule = written.rule().name();
            String kept = ped.keptAs(rule);
            written.rule().terms().limits(kept).forEach((name, limit) -> {
                String unit = name.equals(kept) ? "bytes" : name.equals(kept + Budget.TOKENS) ? "tokens" : limit.name();
                limits.put(name, new RuleLimit(rule, unit, limit));
            });
        }
    }

    Map<String, Duration> windows() {
        return limits.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, each -> each.getValue().limit.window()));
    }

    /** Takes the spending in the budgets that {@link #windows} names. */
    List<BudgetUse> among(List<Spending> spending) {
        return spending.stream()
                .<BudgetUse>mapMulti(this::uses)
                .filter(use -> use.used() > 0 && use.limit() != Limit.UNLIMITED)
                .sorted(comparingDouble(BudgetUse::fraction).reversed())
                .limit(SHOWN)
                .toList();
    }

    private void uses(Spending spent, Consumer<BudgetUse> out) {
        RuleLimit of = requireNonNull(limits.get(spent.budget()));
        Limit limit = of.limit;
        String holder = spent.holder();
        // An account outlasts a change of 'per', after which nothing counts against it.
        if ((holder == null) == (limit.per() == Limit.Per.RULE)) {
            Duration window = limit.window();
            out.accept(new BudgetUse(of.rule, limit.per(), holder, of.unit, spent.amount(), limit.maxAmount(), window));
            out.accept(new BudgetUse(of.rule, limit.per(), holder, "acts", spent.acts(), limit.maxActs(), window));
        }
    }
}
