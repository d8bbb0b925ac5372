package dev.holdgate.ped.internal.rename;

import static java.util.stream.Collectors.toSet;

import dev.holdgate.spi.state.Budget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches the rules of a state that stood alone with those of the fleet that it joins. Each may have renamed some. */
public final class JoiningRules {
    private final List<KnownRule> own;
    private final @Nullable RuleRecord fleet;

    /** The name that the fleet keeps a rule's spending under, by the one that the state does. */
    private final Map<String, String> inFleet = new HashMap<>();

    /** A state of release 0.1.0 has no record of its rules, and keeps each under its name. */
    public JoiningRules(List<KnownRule> own, byte @Nullable [] fleetRules) {
        this.own = own;
        this.fleet = fleetRules == null ? null : RuleRecord.decode(fleetRules, "the fleet's database");
        List<KnownRule> theirs = fleet == null ? List.of() : fleet.rules();
        if (own.isEmpty()) {
            theirs.forEach(rule -> inFleet.putIfAbsent(rule.name(), rule.keptAs()));
        }
        for (KnownRule rule : own) {
            Stream.<Predicate<KnownRule>>of(
                            other -> other.name().equals(rule.name()),
                            other -> other.renamedFrom().equals(rule.name()) && !other.saysItIsNew(),
                            other -> !rule.fingerprint().isEmpty()
                                    && other.fingerprint().equals(rule.fingerprint()))
                    .flatMap(continues -> theirs.stream().filter(continues))
                    .findFirst()
                    .ifPresent(other -> inFleet.put(rule.keptAs(), other.keptAs()));
        }
    }

    /** Returns the name of one of the state's budgets in the fleet. */
    public String budgetInFleet(String budget) {
        String rule = Budget.ruleOf(budget);
        return inFleet.getOrDefault(rule, rule) + budget.substring(rule.length());
    }

    /** Returns the fleet's record, with the rules that it lacks added as ones that are gone. */
    public RuleRecord merged() {
        List<KnownRule> all = new ArrayList<>(fleet == null ? List.of() : fleet.rules());
        Set<String> taken = all.stream().map(KnownRule::keptAs).collect(toSet());
        own.stream()
                .filter(rule -> !inFleet.containsKey(rule.keptAs()) && !taken.contains(rule.keptAs()))
                .forEach(rule -> all.add(fleet == null ? rule : rule.vanished()));
        return new RuleRecord(all, fleet == null ? Map.of() : fleet.names());
    }
}
