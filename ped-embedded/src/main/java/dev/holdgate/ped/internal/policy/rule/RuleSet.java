package dev.holdgate.ped.internal.policy.rule;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.holdgate.DType;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.json.Json;
import dev.holdgate.format.tensor.Plan;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.term.Requirement;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides acts. It keeps its rules by name, so their order in the file changes nothing, not even the words of a denial.
 * It is immutable, and deciding has no effect.
 */
public final class RuleSet {
    private final List<Rule> denies;

    /** The allows and the reviews, which bind an act in the same way. */
    private final List<Rule> allows;

    private final BitSet releasing = new BitSet();

    /** Those that can release, and name their types. */
    private final BitSet typed = new BitSet();

    /** What each of them grants apart from budgets and marks, made once. */
    private final List<Grant> plainGrants;

    private final RuleIndex denyIndex;
    private final RuleIndex allowIndex;
    private final OtherTypes otherTypes;
    private final Set<String> termKeys;

    /** Takes rules whose names all differ, and the key of every term that is known. */
    public RuleSet(List<Rule> rules, Set<String> termKeys) {
        this.termKeys = termKeys;
        this.denies = byName(rules, true);
        this.allows = byName(rules, false);
        this.plainGrants = allows.stream().map(Grant::of).toList();
        IntStream.range(0, allows.size())
                .filter(i -> allows.get(i).canRelease())
                .forEach(releasing::set);
        releasing.stream()
                .filter(i ->
                        !Selector.named(allows.get(i).selectors(), Field.DTYPE).isEmpty())
                .forEach(typed::set);
        this.otherTypes = new OtherTypes(allows);
        this.denyIndex = new RuleIndex(denies);
        this.allowIndex = new RuleIndex(allows);
    }

    private static List<Rule> byName(List<Rule> rules, boolean denying) {
        return rules.stream()
                .filter(rule -> (rule.effect() == Rule.Effect.DENY) == denying)
                .sorted(comparing(Rule::name))
                .toList();
    }

    public int size() {
        return denies.size() + allows.size();
    }

    /** Decides an act. An allow that applies to the parent of a reduced act applies to that act too. */
    public Grant decide(Descriptor act, @Nullable Descriptor parent) throws Refusal {
        if (!denies.isEmpty()) {
            requireNoDeny(act);
        }
        return grant(act, parent);
    }

    /**
     * Returns the steps of every allow that applies and reduces, if the tensor exceeds the limits of any of them. Unless
     * a reduction has been asked for, there are none for a tensor that exceeds a limit which denies.
     */
    public @Nullable Reduction reduction(Descriptor tensor, boolean asked) {
        Reduction steps = null;
        boolean needed = false;
        BitSet candidates = allowIndex.candidates(tensor);
        for (int i = candidates.nextSetBit(0); i >= 0; i = candidates.nextSetBit(i + 1)) {
            Precision precision = allows.get(i).terms().precision();
            if (precision == null || allows.get(i).failure(tensor) != null) {
                continue;
            }
            boolean exceeded = precision.exceededBy(tensor) != null;
            if (precision.reduces()) {
                steps = steps == null ? precision.limits() : steps.and(precision.limits());
                needed |= exceeded;
            } else if (exceeded && !asked) {
                return null;
            }
        }
        return needed ? steps : null;
    }

    /** What a tensor is sure to be charged, if it is released. */
    public record Forecast(List<Budget> budgets, long leastBytes) {}

    /** Refuses a tensor that is yet to be made, unless what is still unknown of it could save it. */
    public Forecast forecast(Descriptor tensor) throws Refusal {
        for (Rule deny :
                denyIndex.candidates(tensor).stream().mapToObj(denies::get).toList()) {
            if (deny.failure(tensor) == null) {
                throw new Refusal(PolicyDenials.forbidden(deny));
            }
        }
        Charges charges = new Charges(tensor);
        boolean possible = false;
        Reduction steps = null;
        for (int i : allowIndex.candidates(tensor).stream().toArray()) {
            Rule rule = allows.get(i);
            RuleFailure failure = rule.failure(tensor);
            if (failure == null) {
                var _ = rule.addBudgets(charges);
            }

            if (failure == null || (failure.denies() && rule.readsOutput())) {
                possible |= releasing.get(i);
            }
            Precision precision = rule.terms().precision();
            if (precision != null && precision.reduces() && (failure == null || failure.denies())) {
                steps = steps == null ? precision.limits() : steps.and(precision.limits());
            }
        }
        if (!possible) {
            throw new Refusal(nearestMiss(tensor, null));
        }
        return new Forecast(charges.budgets(), Math.max(1, leastBytes(tensor, steps)));
    }

    private static long leastBytes(Descriptor tensor, @Nullable Reduction steps) {
        long bytes = tensor.subject().bytes();
        if (steps != null
                && Field.SHAPE.of(tensor) instanceof List<?> shape
                && Field.DTYPE.of(tensor) instanceof String dtype) {
            try {
                return Math.min(
                        bytes,
                        Plan.of(
                                        DType.valueOf(dtype),
                                        shape.stream().map(Long.class::cast).toList(),
                                        steps)
                                .sizeBytes());
            } catch (Refusal _) {
                return 0;
            }
        }
        return bytes;
    }

    /** A deny that applies is reported before one that cannot be decided. */
    private void requireNoDeny(Descriptor act) throws Refusal {
        RuleFailure undecided = null;
        BitSet candidates = denyIndex.candidates(act);
        for (int i = candidates.nextSetBit(0); i >= 0; i = candidates.nextSetBit(i + 1)) {
            RuleFailure failure = denies.get(i).failure(act);
            if (failure == null) {
                throw new Refusal(PolicyDenials.forbidden(denies.get(i)));
            }
            if (failure.denies()) {
                undecided = failure.orFurther(undecided);
            }
        }
        if (undecided != null) {
            throw new Refusal(PolicyDenials.of(undecided, act));
        }
    }

    /** Grants only if a rule that can release applies, and the act meets the terms of all that do or might apply. */
    private Grant grant(Descriptor act, @Nullable Descriptor parent) throws Refusal {
        BitSet applying = allowIndex.candidates(act);
        if (parent != null) {

            applying.or(allowIndex.candidates(parent));
        }
        Charges charges = new Charges(act);
        RuleFailure furthest = null;
        RuleFailure denying = null;
        for (int i = applying.nextSetBit(0); i >= 0; i = applying.nextSetBit(i + 1)) {
            Rule rule = allows.get(i);
            RuleFailure failure = parent == null ? rule.failure(act) : rule.failure(act, parent);
            if (failure == null) {
                failure = rule.checkTerms(act, charges);
            } else {
                applying.clear(i);
            }
            if (failure != null) {
                furthest = releasing.get(i) ? failure.orFurther(furthest) : furthest;
                denying = failure.denies() ? failure.orFurther(denying) : denying;
            }
        }
        if (!applying.intersects(releasing)) {
            throw new Refusal(nearestMiss(act, furthest));
        }
        if (denying == null && !applying.intersects(typed)) {
            denying = otherTypes.failure(parent == null ? act : parent);
        }
        if (denying != null) {
            throw new Refusal(PolicyDenials.of(denying, act));
        }
        if (act.subject().isCall()) {
            requireMadeWithTheirValues(act, applying);
        }
        Grant plain = applying.cardinality() == 1
                ? plainGrants.get(applying.nextSetBit(0))
                : Grant.of(applying.stream().mapToObj(plainGrants::get).toList());
        return charges.addTo(plain.forAct(act));
    }

    /** A call that says it was made with a term's value must have the one that the rules which apply give. */
    private void requireMadeWithTheirValues(Descriptor call, BitSet applying) throws Refusal {
        for (Map.Entry<String, Value> attribute : call.subject().attributes().entrySet()) {
            if (termKeys.contains(attribute.getKey())) {
                Json value = termValue(attribute.getKey(), applying.stream());
                if (value == null || !attribute.getValue().equals(new Value.Text(Call.digestOf(value)))) {
                    throw new Refusal(PolicyDenials.madeWithAnotherValue(attribute.getKey()));
                }
            }
        }
    }

    /** Returns a term's value under every allow that applies to a call, or might once all its arguments are known. */
    public @Nullable Json termValue(String key, Descriptor call) throws Refusal {
        return termValue(
                key,
                allowIndex.candidates(call).stream()
                        .filter(i -> Applicability.of(allows.get(i), call) != Applicability.DOES_NOT_APPLY));
    }

    @SuppressWarnings("UnusedException") // What a term throws may quote an argument.
    private @Nullable Json termValue(String key, IntStream places) throws Refusal {
        List<RuleTerm> terms = places.mapToObj(allows::get)
                .flatMap(rule -> rule.terms().others().stream())
                .filter(term -> term.key().equals(key))
                .toList();
        try {
            return terms.isEmpty()
                    ? null
                    : terms.getFirst()
                            .term()
                            .value(terms.stream().map(RuleTerm::requirement).toList());
        } catch (RuntimeException | Error thrown) {
            Requirement.Unmet why =
                    terms.getFirst().faulty("threw " + thrown.getClass().getName());
            throw new Refusal(why.code(), "policy:" + key, why.reason(), why.remedy());
        }
    }

    /** The allow that got furthest may be one that the index ruled out, and so was never tried. */
    private Denied nearestMiss(Descriptor act, @Nullable RuleFailure furthestTried) {
        if (releasing.isEmpty()) {
            return PolicyDenials.NOTHING_ALLOWED;
        }
        RuleFailure failure = allows.get(allowIndex.furthest(act, releasing)).failure(act);
        return PolicyDenials.ofNearest(
                requireNonNull(failure, "no allow applies").orFurther(furthestTried), act);
    }
}
