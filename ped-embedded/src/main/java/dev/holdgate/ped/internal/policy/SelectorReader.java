package dev.holdgate.ped.internal.policy;

import dev.holdgate.Tensor;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Labels;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.rule.Rule;
import dev.holdgate.ped.internal.policy.rule.Selector;
import dev.holdgate.ped.internal.policy.rule.ValueKind;
import dev.holdgate.ped.internal.policy.rule.Vocabulary;
import dev.holdgate.ped.internal.policy.wording.Spelling;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.ped.internal.policy.yaml.InvalidException;
import dev.holdgate.ped.internal.policy.yaml.Item;
import dev.holdgate.ped.internal.policy.yaml.Mapping;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Reads a rule's selectors. */
final class SelectorReader {
    private final Set<String> destinations;
    private final Vocabulary vocabulary;

    SelectorReader(Set<String> destinations, Vocabulary vocabulary) {
        this.destinations = destinations;
        this.vocabulary = vocabulary;
    }

    /** Reads them in their order, so that {@code class} and {@code to} are known to those that follow. */
    List<Selector> readAll(Mapping rule, Rule.Effect effect) {
        List<Selector> selectors = new ArrayList<>();
        for (Field field : Field.SELECTORS) {
            if (field == Field.LABELS) {
                rule.optional(field.key(), SelectorReader::labels).ifPresent(selectors::addAll);
            } else {
                rule.optional(field.key(), item -> read(field, item, effect, selectors))
                        .ifPresent(selectors::add);
            }
        }
        return selectors;
    }

    /** Returns them by key, so that their order in the file changes nothing. */
    private static List<Selector> labels(Item item) throws InvalidException {
        if (!item.isMapping()) {
            throw item.invalid("'labels' maps each key to its values, as in {tier: free} or {tier: [free, trial]}");
        }
        Mapping labels = item.mapping();
        if (labels.keys().size() > Labels.MAX_LABELS) {
            throw item.invalid("an act has at most " + Labels.MAX_LABELS + " labels, so this could never match");
        }
        List<Selector> selectors = new ArrayList<>();
        for (String key : new TreeSet<>(labels.keys())) {
            try {
                var _ = Labels.key(key);
            } catch (IllegalArgumentException e) {
                labels.refuse(
                        key,
                        "cannot be used: " + e.getMessage()
                                + (key.matches("(?s).*[:=].*") ? "; write 'key: value', with a space" : ""));
                continue;
            }
            labels.optional(key, values -> values.list(value -> label(key, value)))
                    .ifPresent(values -> selectors.add(new Selector.Label(key, new LinkedHashSet<>(values))));
        }
        return selectors;
    }

    private static String label(String key, Item item) throws InvalidException {
        String value = item.canonicalName();
        if (value.contains("*")) {
            String read = "act.labels[\"" + key + "\"]";
            throw item.invalid(
                    Words.quote(value) + " has an asterisk, but there are no wildcards; write a 'when', such as '\""
                            + key + "\" in act.labels' or '" + read + ".startsWith(\"...\")'");
        }
        try {
            return Labels.value("label", value);
        } catch (IllegalArgumentException e) {
            throw item.invalid(String.valueOf(e.getMessage()));
        }
    }

    private Selector read(Field field, Item item, Rule.Effect effect, List<Selector> earlier) throws InvalidException {

        if (field == Field.SHAPE) {
            boolean several = item.items().getFirst().isList();
            return new Selector.Shapes(several ? item.list(SelectorReader::listedShape) : List.of(shape(item)));
        }
        Set<String> values = new LinkedHashSet<>();
        Set<ConsequenceClass> classes = vocabulary.classesOf(earlier);
        item.list(value -> spellings(field, value, classes, Rule.canRelease(effect, earlier)))
                .forEach(values::addAll);
        return new Selector.OneOf(field, values, field == Field.TOOL && effect != Rule.Effect.ALLOW);
    }

    /** Returns the value as each of the rule's classes spells it. */
    private Set<String> spellings(Field field, Item item, Set<ConsequenceClass> classes, boolean releases)
            throws InvalidException {
        String text = item.canonicalName();
        if (field == Field.TO) {
            return Set.of(declared(text, item));
        }
        if (!vocabulary.valuesOf(field).isEmpty()) {
            return Set.of(item.oneOf(field.key(), vocabulary.valuesOf(field)));
        }
        if (text.contains("*")) {
            throw item.invalid(Wildcards.fault(field, text, classes));
        }
        Set<String> spellings = new LinkedHashSet<>();
        String fault = null;
        String subject = "act." + field.key();
        for (ConsequenceClass kind : classes) {
            ValueKind value = ValueKind.of(subject, kind);
            if (value == null || !field.appliesTo(kind)) {
                continue;
            }
            String whole = value.whole(text, kind);
            String widened = releases ? value.linkFault(text, whole) : null;
            if (widened != null) {
                throw item.invalid(Words.quote(text) + " " + widened);
            }
            if (value == ValueKind.PROGRAM && !text.contains("/")) {
                spellings.addAll(List.of(text, whole));
            } else if (value.fault(whole) == null) {
                spellings.add(whole);
            } else {
                fault = value.fault(whole);
            }
        }
        if (spellings.isEmpty() && fault != null) {
            throw item.invalid(Words.quote(text) + " can never match '" + field.key() + "': " + fault);
        }
        return spellings.isEmpty() ? Set.of(text) : spellings;
    }

    private String declared(String name, Item item) throws InvalidException {
        if (!destinations.contains(name)) {
            throw item.invalid("unknown destination " + Words.quote(name) + "; "
                    + (destinations.isEmpty() ? "declare it under 'destinations'" : Spelling.hint(name, destinations)));
        }
        return name;
    }

    private static List<Long> listedShape(Item item) throws InvalidException {
        if (!item.isList()) {
            throw item.invalid("in a list of shapes, each is in [brackets] of its own");
        }
        return shape(item);
    }

    private static List<Long> shape(Item item) throws InvalidException {
        if (item.items().size() > Tensor.MAX_RANK) {
            throw item.invalid("a shape has at most " + Tensor.MAX_RANK + " dimensions");
        }
        return item.list(SelectorReader::dimension);
    }

    private static long dimension(Item item) throws InvalidException {
        String text = item.text();
        if (text.equals(Selector.Shapes.ANY_WORD)) {
            return Selector.Shapes.ANY;
        }
        if (text.isEmpty() || !Character.isDigit(text.charAt(0))) {
            throw item.invalid("a dimension is a whole number or 'any', not " + Words.quote(text));
        }
        return item.whole(Long.MAX_VALUE);
    }
}
