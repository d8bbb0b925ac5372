package dev.holdgate.ped.internal.rename;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.format.digest.Sha256;
import dev.holdgate.ped.internal.policy.condition.ConditionParts;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.rule.Rule;
import dev.holdgate.ped.internal.policy.rule.RuleTerm;
import dev.holdgate.ped.internal.policy.rule.Selector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What the state remembers of a rule with limits.
 *
 * @param keptAs the name that its budgets and marks are stored under. Pseudonyms are made from it, so it never changes.
 * @param renamedFrom empty if the rule did not say
 * @param fingerprint a hash of which acts it covers and how it limits them; empty if it is known only from the log
 * @param selectors the values that it matches, for each field that it is known to be narrowed by
 * @param gone whether the latest policy lacks it
 */
public record KnownRule(
        String name,
        String keptAs,
        String renamedFrom,
        String fingerprint,
        Map<String, Set<String>> selectors,
        boolean gone) {
    /** Tells whether the state counts anything for a rule. */
    static boolean isLimited(Rule rule) {
        return rule.terms().budget() != null
                || rule.terms().tokens() != null
                || rule.terms().others().stream().anyMatch(RuleTerm::isCounted);
    }

    static KnownRule of(Rule rule) {
        Map<String, Set<String>> selectors = new TreeMap<>();
        List<Object> parts = new ArrayList<>(List.of(rule.effect(), selectors));
        for (Selector selector : rule.selectors()) {
            if (selector instanceof Selector.OneOf oneOf) {
                selectors.put(oneOf.field().key(), new TreeSet<>(oneOf.values()));
            } else if (selector instanceof Selector.Label label) {
                selectors.put(Field.labelKey(label.key()), new TreeSet<>(label.values()));
            } else {
                parts.add(selector.description());
            }
        }
        parts.add(Optional.ofNullable(rule.when())
                .flatMap(ConditionParts::of)
                .map(ConditionParts::source)
                .orElse(""));
        parts.add(new TreeMap<>(rule.terms().limits("")));
        rule.terms().others().stream()
                .filter(RuleTerm::isCounted)
                .forEach(term -> parts.add(List.of(term.key(), term.source())));

        byte[] hash = Sha256.newEngine().digest(parts.toString().getBytes(UTF_8));
        return new KnownRule(
                rule.name(),
                rule.name(),
                requireNonNullElse(rule.renamedFrom(), ""),
                HexFormat.of().formatHex(hash),
                selectors,
                false);
    }

    /** Tells whether one act could match both. Conditions are taken to hold. */
    boolean overlaps(KnownRule other) {
        return selectors.entrySet().stream().noneMatch(own -> {
            Set<String> theirs = other.selectors.get(own.getKey());
            return theirs != null && Collections.disjoint(own.getValue(), theirs);
        });
    }

    boolean saysItIsNew() {
        return renamedFrom.equals(Rule.NOT_RENAMED);
    }

    KnownRule keptUnder(String stored) {
        return new KnownRule(name, stored, renamedFrom, fingerprint, selectors, gone);
    }

    KnownRule vanished() {
        return new KnownRule(name, keptAs, renamedFrom, fingerprint, selectors, true);
    }
}
