package dev.holdgate.ped.internal.policy.condition;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelMutableAst;
import dev.holdgate.data.Canonical;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Names;
import dev.holdgate.ped.internal.policy.condition.Comparisons.Comparison;
import dev.holdgate.ped.internal.policy.condition.Comparisons.Relation;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.rule.ValueKind;
import dev.holdgate.ped.internal.policy.rule.Vocabulary;
import dev.holdgate.ped.internal.policy.wording.Spelling;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.ped.internal.policy.yaml.InvalidException;
import dev.holdgate.ped.internal.policy.yaml.Item;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds the text in a condition to the canonical forms. A literal that no act of the rule's classes can have is refused.
 * One that only some of them spell otherwise is respelt for those, and so is an account, which has no one right spelling.
 */
final class Literals {
    private static final List<String> FORMATS = List.of("safetensors", "npy", "raw", "text");

    /** A pattern that starts as an IBAN or a number does, and has a separator among its digits. */
    private static final Pattern SPACED_NUMBER = Pattern.compile("\\^?([A-Z]{2})?[0-9]+([ -]|\\\\s)[0-9].*");

    private Literals() {}

    static void requirePossible(
            CelAbstractSyntaxTree parsed,
            Set<ConsequenceClass> classes,
            boolean releases,
            Vocabulary vocabulary,
            Item item)
            throws InvalidException {
        boolean possible = true;
        for (Comparison each : Comparisons.in(CelMutableAst.fromCelAst(parsed).expr())) {
            String never = fault(each, classes, vocabulary);
            String fault = never != null
                    ? "can never match " + each.subject().replace(ValueKind.ITEMS, "") + ": " + never
                    : releases ? linkFault(each, classes) : null;
            if (fault != null) {
                possible = false;
                item.report(
                        parsed.getSource()
                                .getPositionsMap()
                                .getOrDefault(each.literal().id(), 0),
                        Words.quote(each.text()) + " " + fault);
            }
        }

        if (!possible) {
            throw item.abandon();
        }
    }

    /** Text that suits another of the rule's classes is still respelt for a process, and so follows any link. */
    private static @Nullable String linkFault(Comparison each, Set<ConsequenceClass> classes) {
        ConsequenceClass kind = ConsequenceClass.SHELL_EXEC;
        ValueKind value = classes.contains(kind) ? ValueKind.of(each.subject(), kind) : null;
        return value == null ? null : value.linkFault(each.text(), spelling(each, value, kind));
    }

    /** Returns the condition as it is for acts of one class, or nothing if that is as it was written. */
    static Optional<CelAbstractSyntaxTree> respelt(
            CelAbstractSyntaxTree parsed, ConsequenceClass kind, Patterns patterns) {
        CelMutableAst tree = CelMutableAst.fromCelAst(parsed);
        LookalikeGuards guards = new LookalikeGuards(tree.expr(), patterns);
        boolean changed = false;
        for (Comparison each : Comparisons.in(tree.expr())) {
            ValueKind value = ValueKind.of(each.subject(), kind);
            if (!appliesTo(each, kind)) {
                continue;
            }
            String text = value == null ? each.text() : spelling(each, value, kind);
            if (!text.equals(each.text())) {
                if (each.relation() == Relation.PATTERN && patterns.add(text).isPresent()) {
                    throw new IllegalStateException("a valid pattern does not compile once it is respelt");
                }
                each.replace(text);
                changed = true;
            }
            Lookalikes lookalikes = Lookalikes.of(each.subject(), kind);
            if (lookalikes != null) {
                guards.add(each, lookalikes);
                changed = true;
            }
        }
        return changed ? Optional.of(tree.toParsedAst()) : Optional.empty();
    }

    private static String spelling(Comparison each, ValueKind value, ConsequenceClass kind) {
        return switch (each.relation()) {
            case EQUAL, UNEQUAL -> value.whole(each.text(), kind);
            case START -> value.start(each.text(), kind);
            case PART -> value.part(each.text(), kind);
            case PATTERN ->
                isCaseless(value, kind)
                        ? Patterns.caseless(each.text())
                        : value == ValueKind.NAME && isComposed(each) ? Canonical.name(each.text()) : each.text();
        };
    }

    /** A name in NFC is rightly written, even if it is compared without its wide spaces and variation selectors. */
    private static boolean isComposed(Comparison each) {
        return Canonical.composed(each.text()).equals(each.text());
    }

    private static boolean isCaseless(ValueKind value, ConsequenceClass kind) {
        return switch (value) {
            case CURRENCY, HEADER, ORIGIN -> true;
            case VERB -> !kind.equals(ConsequenceClass.MCP_CALL);
            default -> false;
        };
    }

    private static @Nullable String fault(Comparison each, Set<ConsequenceClass> classes, Vocabulary vocabulary) {
        if (each.text().isEmpty() && each.relation() != Relation.EQUAL) {
            return null;
        }
        Field field = field(each);
        String fault = field == null ? null : faultAsName(each, field, vocabulary);
        if (fault == null && classes.stream().anyMatch(kind -> overruns(each, kind))) {
            fault = "for a request or a page it is an origin, which ends with its host or an unusual port; compare it"
                    + " with == or in, and test args.url for a path, or keep the rule to other acts with 'class'";
        }

        if (fault != null) {
            return fault;
        }
        for (ConsequenceClass kind : classes) {
            if (appliesTo(each, kind)) {
                ValueKind value = ValueKind.of(each.subject(), kind);
                String own = value == null ? null : fault(each, value, kind);
                if (own == null) {
                    return null;
                }
                fault = fault == null ? own : fault;
            }
        }
        return fault;
    }

    private static @Nullable String fault(Comparison each, ValueKind value, ConsequenceClass kind) {
        String text = spelling(each, value, kind);
        if (value == ValueKind.URL_PATH
                && (each.relation() == Relation.PATTERN
                        ? PathPatterns.needsWhatNoPathHas(text)
                        : each.text().contains("?"))) {
            return "a request's path has no query, and its spaces and accents are escaped; test args.query, as in has(args.query.debug)";
        }
        if (each.relation() == Relation.PATTERN) {
            return value == ValueKind.ACCOUNT && SPACED_NUMBER.matcher(text).matches()
                    ? "an IBAN or a number is compared by its letters and digits"
                    : null;
        }

        String fault = each.isWhole() ? value.fault(text) : null;
        if (fault != null
                || value == ValueKind.ACCOUNT
                || text.equals(each.text())
                || (value == ValueKind.NAME && isComposed(each))) {
            return fault;
        }
        return (value == ValueKind.NAME ? "names are compared in NFC" : "it is compared in its canonical form")
                + ", so write " + Words.quote(text);
    }

    /** To cut such a part down to an origin would let a longer host's name pass for it. */
    private static boolean overruns(Comparison each, ConsequenceClass kind) {
        ValueKind value = ValueKind.of(each.subject(), kind);
        return value != null
                && List.of(Relation.START, Relation.PART).contains(each.relation())
                && value.isOverrunBy(spelling(each, value, kind));
    }

    private static @Nullable String faultAsName(Comparison each, Field field, Vocabulary vocabulary) {
        List<String> known = switch (field) {
            case DESTINATION_TYPE -> vocabulary.destinationTypes();
            case FORMAT -> FORMATS;
            default -> vocabulary.valuesOf(field);
        };
        if (each.isWhole() && !known.isEmpty() && !known.contains(each.text())) {
            return Spelling.hint(each.text(), known);
        }
        try {
            if (each.relation() != Relation.PATTERN) {
                Names.name(
                        "name",
                        each.isWhole()
                                ? each.text()
                                : Canonical.name(each.text()).replace(' ', '_'));
            }
            return null;
        } catch (IllegalArgumentException noName) {
            return noName.getMessage();
        }
    }

    /** Returns the field of {@code act} that is compared, or whose items are. */
    static @Nullable Field field(Comparison each) {
        String prefix = ActValue.NAME + ".";
        if (each.subject().startsWith(prefix + Field.labelKey(""))) {
            return Field.LABELS;
        }
        return each.subject().startsWith(prefix)
                ? ActValue.FIELDS.get(each.subject().substring(prefix.length()).replace(ValueKind.ITEMS, ""))
                : null;
    }

    /** Every kind of call has an address, and only calls have arguments. */
    private static boolean appliesTo(Comparison each, ConsequenceClass kind) {
        Field field = field(each);
        return (field == null ? Field.ADDRESS : field).appliesTo(kind);
    }
}
