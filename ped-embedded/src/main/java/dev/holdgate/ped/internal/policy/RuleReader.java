package dev.holdgate.ped.internal.policy;

import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.ped.internal.policy.condition.ConditionCompiler;
import dev.holdgate.ped.internal.policy.rule.Criterion;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.rule.Rule;
import dev.holdgate.ped.internal.policy.rule.Selector;
import dev.holdgate.ped.internal.policy.rule.Terms;
import dev.holdgate.ped.internal.policy.rule.Vocabulary;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.ped.internal.policy.yaml.InvalidException;
import dev.holdgate.ped.internal.policy.yaml.Item;
import dev.holdgate.ped.internal.policy.yaml.Mapping;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code rules}. */
final class RuleReader {
    static final int MAX_RULES = 10_000;
    static final int MAX_NAME_CHARS = 128;
    static final int MAX_MESSAGE_CHARS = 1024;

    /** The keys of a rule, but for those of its terms. */
    static final List<String> KEYS = Stream.of(
                    List.of("name", "effect", "message", "renamed_from"),
                    Field.SELECTORS.stream().map(Field::key).toList(),
                    List.of("when"),
                    TermsReader.KEYS)
            .flatMap(List::stream)
            .toList();

    private static final String TENSORS = ConsequenceClass.ACCELERATOR_EGRESS.name();
    private static final String EXPORTS = ConsequenceClass.DATA_EXPORT.name();

    private final List<String> keys;
    private final Vocabulary vocabulary;
    private final SelectorReader selectorReader;
    private final TermsReader termsReader;
    private final ContentReader contentReader;
    private final Map<String, Integer> lineByName = new HashMap<>();
    private final Map<String, Item> formerNames = new HashMap<>();
    private @Nullable ConditionCompiler conditions;

    RuleReader(Set<String> destinations, Extensions extensions, ContentReader contentReader) {
        this.contentReader = contentReader;
        this.vocabulary = extensions.vocabulary();
        this.selectorReader = new SelectorReader(destinations, vocabulary);
        this.termsReader = new TermsReader(extensions);
        this.keys = Stream.concat(KEYS.stream(), extensions.termKeys().stream()).toList();
    }

    List<Rule> readAll(Item item) throws InvalidException {
        if (item.items().size() > MAX_RULES) {
            throw item.invalid("a policy has at most " + MAX_RULES + " rules");
        }
        List<Rule> rules = item.list(this::read);
        formerNames.forEach((former, where) -> {
            if (lineByName.containsKey(former)) {
                where.report("the rule " + Words.quote(former) + " is still on line " + lineByName.get(former)
                        + "; 'renamed_from' names a rule that is gone");
            }
        });
        return rules;
    }

    private Rule read(Item item) throws InvalidException {
        Mapping rule = item.mapping(keys);

        Optional<String> name = rule.required("name", "denials and budgets go by it", this::name);
        Optional<Rule.Effect> effect = rule.required("effect", "it is allow, review or deny", RuleReader::effect);
        List<Selector> selectors = selectorReader.readAll(rule, effect.orElse(Rule.Effect.DENY));
        boolean releases = Rule.canRelease(effect.orElse(Rule.Effect.DENY), selectors);
        Optional<Criterion> when =
                rule.optional("when", value -> condition(value, vocabulary.classesOf(selectors), releases));

        Set<String> classes = Selector.named(selectors, Field.CLASS);
        if (!classes.isEmpty() && !classes.contains(TENSORS)) {
            Stream.of("dtype", "shape", "precision")
                    .forEach(key -> rule.refuse(key, "applies only to tensors, whose class is " + TENSORS));
        }
        for (Field field : List.of(Field.SERVER, Field.TOOL, Field.VERB, Field.ADDRESS)) {
            List<String> having = vocabulary.classesWith(field);
            if (!classes.isEmpty() && Collections.disjoint(classes, having)) {
                rule.refuse(field.key(), "applies only if the class is " + Words.anyOf(having));
            }
        }
        if (effect.equals(Optional.of(Rule.Effect.ALLOW))) {
            rule.require("class", "an allow must name the class of act, such as " + TENSORS);
            if (Rule.leaves(classes)) {
                rule.require("to", "an allow must name its destinations where data leaves");
            }
        }
        Optional<String> message = rule.optional("message", RuleReader::message);
        Terms terms = Terms.DEFAULT;
        if (effect.equals(Optional.of(Rule.Effect.DENY))) {
            termsReader.keys().forEach(key -> rule.refuse(key, "does not apply to a deny rule"));
        } else {
            if (classes.contains(TENSORS) || !rule.mentions("class")) {
                rule.refuse("content", "applies only to text and calls, so the rule needs a class, and not " + TENSORS);
            }
            Set<Place> places = classes.isEmpty() || classes.contains(EXPORTS)
                    ? Place.ALL
                    : Set.of(Place.TOOL_ARGUMENTS, Place.TOOL_RESULTS);
            ContentRules content = rule.optional(
                            "content",
                            list -> contentReader.readAll(list, name.orElse(""), message.orElse(null), places))
                    .orElse(ContentRules.NONE);
            terms = termsReader.read(item, rule, classes, Selector.named(selectors, Field.DTYPE), content);
        }
        Optional<String> renamedFrom = rule.optional("renamed_from", this::formerName);
        return new Rule(
                name.orElseThrow(item::abandon),
                effect.orElseThrow(item::abandon),
                selectors,
                when.orElse(null),
                terms,
                message.orElse(null),
                renamedFrom.orElse(null));
    }

    private static String message(Item item) throws InvalidException {
        String message = item.text().strip();
        if (message.isEmpty()
                || message.length() > MAX_MESSAGE_CHARS
                || message.chars().anyMatch(Character::isISOControl)) {
            throw item.invalid("a message is one line of 1 to " + MAX_MESSAGE_CHARS + " characters");
        }
        return message;
    }

    private String formerName(Item item) throws InvalidException {
        String name = shortName(item, "a rule's");
        Item first = name.equals(Rule.NOT_RENAMED) ? null : formerNames.putIfAbsent(name, item);
        if (first != null) {
            throw item.invalid("only one rule can be renamed from " + Words.quote(name) + ", and line " + first.line()
                    + " says so already");
        }
        return name;
    }

    /** Reads a name that denials will quote. */
    static String shortName(Item item, String whose) throws InvalidException {
        String name = item.name();
        if (name.isBlank() || name.length() > MAX_NAME_CHARS || name.chars().anyMatch(Character::isISOControl)) {
            throw item.invalid(whose + " name is one line of 1 to " + MAX_NAME_CHARS + " characters");
        }
        return name;
    }

    private String name(Item item) throws InvalidException {
        String name = shortName(item, "a rule's");
        if (name.contains(":")) {
            throw item.invalid("a rule's name may not contain ':', which marks the built-in checks");
        }
        Integer first = lineByName.putIfAbsent(name, item.line());
        if (first != null) {
            throw item.invalid("duplicate rule name " + Words.quote(name) + "; it is already on line " + first);
        }
        return name;
    }

    private static Rule.Effect effect(Item item) throws InvalidException {
        return Rule.Effect.valueOf(item.oneOf("effect", Rule.EFFECTS).toUpperCase(Locale.ROOT));
    }

    private Criterion condition(Item item, Set<ConsequenceClass> classes, boolean releases) throws InvalidException {
        try {
            if (conditions == null) {
                conditions = new ConditionCompiler(vocabulary);
            }
            return conditions.compile(item, classes, releases);
        } catch (LinkageError e) {
            throw item.invalid(
                    "CEL cannot run with the libraries on this class path ("
                            + e.getClass().getSimpleName()
                            + "); the usual cause is an older protobuf-java, so import dev.holdgate:holdgate-bom before other BOMs");
        }
    }
}
