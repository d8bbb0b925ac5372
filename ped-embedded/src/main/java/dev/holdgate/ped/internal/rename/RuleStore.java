package dev.holdgate.ped.internal.rename;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** A state that remembers the rules of its policies. Failures of its storage are {@link java.io.UncheckedIOException}. */
public interface RuleStore {
    /**
     * What a policy finds when it is adopted.
     *
     * @param hasSpending tells whether anything that is kept under a name is still inside its window
     * @param inForce whether the policy is the one in force already, and so cannot be refused
     */
    record Past(List<KnownRule> rules, Predicate<String> hasSpending, boolean inForce) {}

    record Adopted(Epochs epochs, RuleRecord rules) {}

    /** Stores a new record of rules and puts a policy in force, with no other between. If it throws, nothing changes. */
    Adopted adoptPolicy(Digest policy, Function<Past, RuleRecord> revision);
}
