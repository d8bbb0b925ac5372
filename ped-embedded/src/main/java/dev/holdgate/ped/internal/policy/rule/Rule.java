package dev.holdgate.ped.internal.policy.rule;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.spi.term.Limit;
import dev.holdgate.spi.term.Requirement;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One rule of a policy.
 *
 * @param terms of no account in a deny
 * @param message what a model or a client is told of this rule's denials
 * @param renamedFrom the name that the rule had before, or {@link #NOT_RENAMED}; null if the policy does not say
 */
public record Rule(
        String name,
        Effect effect,
        List<Selector> selectors,
        @Nullable Criterion when,
        Terms terms,
        @Nullable String message,
        @Nullable String renamedFrom) {
    /** The value of {@code renamed_from} that says a rule is new, and takes over nothing. */
    public static final String NOT_RENAMED = "none";

    public static final List<String> EFFECTS = List.of("allow", "review", "deny");

    public enum Effect {
        ALLOW,
        REVIEW,
        DENY
    }

    public Rule {
        selectors = selectors.stream().sorted(comparing(Selector::field)).toList();
    }

    /** A review that does not name what an allow must name only holds back what some other rule allows. */
    public boolean canRelease() {
        return canRelease(effect, selectors);
    }

    public static boolean canRelease(Effect effect, List<Selector> selectors) {
        if (effect != Effect.REVIEW) {
            return effect == Effect.ALLOW;
        }
        Set<String> classes = Selector.named(selectors, Field.CLASS);
        return !classes.isEmpty()
                && (!leaves(classes) || !Selector.named(selectors, Field.TO).isEmpty());
    }

    Rule without(Field field) {
        List<Selector> others =
                selectors.stream().filter(each -> each.field() != field).toList();
        return new Rule(name, effect, others, when, terms, message, renamedFrom);
    }

    Rule withoutMessage() {
        return new Rule(name, effect, selectors, when, terms, null, renamedFrom);
    }

    /** Tells whether data leaves with an act of any of these classes. */
    public static boolean leaves(Set<String> classes) {
        return classes.contains(ConsequenceClass.ACCELERATOR_EGRESS.name())
                || classes.contains(ConsequenceClass.DATA_EXPORT.name());
    }

    /**
     * Returns the first thing that keeps this rule from applying, or null if it applies. A selector that does not match
     * rules the act out whatever the others lack, since no value for them could change that.
     */
    @Nullable
    RuleFailure failure(Descriptor act) {
        RuleFailure.MissingValue missing = null;
        for (int i = 0; i < selectors.size(); i++) {
            Selector selector = selectors.get(i);
            Verdict verdict = selector.test(act);
            if (verdict instanceof Verdict.Mismatch) {
                if (missing == null && selector.field().isForeignTo(act)) {
                    return new RuleFailure.MissingValue(
                            this, selector, selector.field().lack(act), false);
                }
                return missing == null ? new RuleFailure.SelectorMismatch(this, selector) : missing.ruledOut();
            }
            if (missing == null && verdict instanceof Verdict.Undecided undecided) {
                missing = new RuleFailure.MissingValue(this, selector, undecided.cause(), true);
            }
        }
        if (missing != null || when == null) {
            return missing;
        }
        return switch (when.test(act)) {
            case Verdict.Match _ -> null;
            case Verdict.Mismatch _ -> new RuleFailure.ConditionFalse(this, when);
            case Verdict.Undecided undecided -> new RuleFailure.ConditionError(this, when, undecided.cause());
        };
    }

    /** Returns null if this allow applies to a reduced act or to its parent, and otherwise the graver failure. */
    @Nullable
    RuleFailure failure(Descriptor act, Descriptor parent) {
        RuleFailure own = failure(act);
        RuleFailure inherited = own == null ? null : failure(parent);
        if (own == null || inherited == null) {
            return null;
        }
        return inherited.denies() && !own.denies() ? inherited : own;
    }

    /** Returns whether it asks anything of an act that is known only once the output has been made. */
    boolean readsOutput() {
        return when != null || selectors.stream().anyMatch(each -> each.field() == Field.SHAPE);
    }

    /** Returns false if the act lacks the tenant that a budget is kept by. */
    boolean addBudgets(Charges charges) {
        return (terms.budget() == null || charges.add(name, terms.budget().charge()))
                && (terms.tokens() == null || charges.addTokens(name, terms.tokens()));
    }

    /** Returns the term of this allow that an act breaks, or else null, having added the act's budgets and marks. */
    @Nullable
    RuleFailure checkTerms(Descriptor act, Charges charges) {
        boolean counted = addBudgets(charges);
        for (int i = 0; i < terms.others().size(); i++) {
            Requirement.Unmet unmet = charge(terms.others().get(i), act, charges);
            if (unmet != null) {
                return new RuleFailure.Unmet(this, unmet);
            }
        }

        Requirement.Unmet tooMany =
                requireNonNullElse(terms.logprobs(), Logprobs.NONE).exceededBy(act);
        if (tooMany != null) {
            return new RuleFailure.Unmet(this, tooMany);
        }
        Precision precision = terms.precision();
        Requirement.Unmet unbound = precision == null ? null : precision.unboundBy(act);
        if (unbound != null
                && selectors.stream()
                        .noneMatch(each -> each instanceof Selector.Shapes shapes && shapes.pinsRowOf(act))) {
            return new RuleFailure.Unmet(this, unbound);
        }
        Precision.Limit exceeded = precision == null ? null : precision.exceededBy(act);
        if (precision != null && exceeded != null) {
            return new RuleFailure.TooPrecise(this, precision, exceeded);
        }
        return counted ? null : new RuleFailure.NoTenant(this);
    }

    private Requirement.@Nullable Unmet charge(RuleTerm term, Descriptor act, Charges charges) {
        Requirement.Result result = term.check(act);
        if (!(result instanceof Requirement.Met met)) {
            return (Requirement.Unmet) result;
        }
        for (Limit.Charge charge : met.charges()) {
            if (!charges.add(Terms.nameOf(name, charge.limit()), charge)) {
                String holder = charge.limit().per().name().toLowerCase(Locale.ROOT);
                return new Requirement.Unmet(
                        "the rule's '" + term.key() + "' is per " + holder + ", but the act has no " + holder,
                        "Name the act's " + holder + ".");
            }
        }
        if (!met.mark().isEmpty() && !isMarkOfItsStart(term, met, act)) {
            charges.mark(name, term.key(), met.mark(), requireNonNull(term.markWindow()));
        }
        return null;
    }

    /** Input to a process is no repeat of its start. But if this rule did not mark the start, the input is marked. */
    private boolean isMarkOfItsStart(RuleTerm term, Requirement.Met met, Descriptor act) {
        Descriptor start = ProcessInput.startOf(act);
        return start != null
                && failure(start) == null
                && term.check(start) instanceof Requirement.Met first
                && first.mark().equals(met.mark());
    }
}
