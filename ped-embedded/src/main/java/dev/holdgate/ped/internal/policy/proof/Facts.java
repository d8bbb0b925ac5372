package dev.holdgate.ped.internal.policy.proof;

import dev.holdgate.DType;
import dev.holdgate.ped.internal.policy.condition.ConditionParts;
import dev.holdgate.ped.internal.policy.rule.Criterion;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.rule.Formula;
import dev.holdgate.ped.internal.policy.rule.Rule;
import dev.holdgate.ped.internal.policy.rule.Selector;
import dev.holdgate.ped.internal.policy.rule.Vocabulary;
import dev.holdgate.spi.ped.Declaration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is true of every act under one policy, and its rules as formulas. */
public final class Facts {
    private final Set<String> names;
    private final Vocabulary vocabulary;
    private final Formula ofValues;
    private final Formula ofDestinations;
    private final IdentityHashMap<Criterion, Formula> formulas = new IdentityHashMap<>();

    private record Traits(String type, @Nullable String jurisdiction) {}

    public Facts(Map<String, Declaration> destinations, Vocabulary vocabulary) {
        this.vocabulary = vocabulary;
        this.names = destinations.keySet();
        this.ofValues = values(vocabulary);
        this.ofDestinations = destinations.isEmpty() ? Formula.TRUE : destinations(destinations);
    }

    /** Returns every value that a field of text can have, or nothing if it can have any. */
    public Collection<String> valuesOf(Field field) {
        return field == Field.TO ? names : vocabulary.valuesOf(field);
    }

    public Formula ofValues() {
        return ofValues;
    }

    /** A jurisdiction that is not declared counts as any, since a rule that needs it then denies. */
    public Formula ofDestinations() {
        return ofDestinations;
    }

    /** Says how a rule contradicts itself, whatever the destinations. */
    public Optional<String> contradiction(Rule rule, Solver solver) {
        if (rule.when() == null || !solver.isImpossible(ofValues, applies(rule))) {
            return Optional.empty();
        }
        return Optional.of(
                solver.isImpossible(ofValues, formula(rule.when()))
                        ? "its 'when' is false for every act; correct it, or remove the rule"
                        : "its 'when' is false for every act that its selectors match; widen one or the other");
    }

    public Formula applies(Rule rule) {
        return new Formula.All(Stream.concat(rule.selectors().stream(), Stream.ofNullable(rule.when()))
                .map(this::formula)
                .toList());
    }

    public Formula formula(@Nullable Criterion criterion) {
        return switch (criterion) {
            case null -> Formula.TRUE;
            case Selector.OneOf oneOf
            when !oneOf.byFileName() -> new Formula.Among(oneOf.field(), oneOf.values(), true);
            case Selector.Label label -> new Formula.Among(Field.LABELS, label.key(), label.values(), true);
            default ->
                formulas.computeIfAbsent(
                        criterion,
                        key -> ConditionParts.of(key)
                                .map(ConditionParts::formula)
                                .orElseGet(() -> new Formula.Opaque(key, true)));
        };
    }

    private static Formula values(Vocabulary vocabulary) {
        List<Formula> facts = new ArrayList<>(List.of(
                new Formula.Above(Field.BYTES, -1, true),
                new Formula.Above(Field.MANTISSA_BITS, -1, true),
                new Formula.Above(Field.MANTISSA_BITS, DType.F64.fractionBits(), false)));
        for (Field field : Field.values()) {
            if (!vocabulary.valuesOf(field).isEmpty()) {
                facts.add(among(field, vocabulary.valuesOf(field)));
            }
        }
        return new Formula.All(facts);
    }

    private static Formula destinations(Map<String, Declaration> destinations) {
        Map<Traits, Set<String>> alike = new HashMap<>();
        destinations.forEach((name, declared) -> alike.computeIfAbsent(
                        new Traits(declared.type(), declared.jurisdiction()), _ -> new HashSet<>())
                .add(name));
        List<Formula> choices = new ArrayList<>();
        alike.forEach((traits, names) -> choices.add(Formula.all(
                among(Field.TO, names),
                among(Field.DESTINATION_TYPE, List.of(traits.type)),
                traits.jurisdiction == null ? Formula.TRUE : among(Field.JURISDICTION, List.of(traits.jurisdiction)))));
        return new Formula.Any(choices);
    }

    private static Formula among(Field field, Collection<String> values) {
        return new Formula.Among(field, Set.copyOf(values), true);
    }
}
