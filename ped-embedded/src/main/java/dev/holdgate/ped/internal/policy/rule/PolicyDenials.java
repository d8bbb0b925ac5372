package dev.holdgate.ped.internal.policy.rule;

import static java.util.stream.Collectors.joining;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Reduction;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.spi.term.Requirement;
import java.util.List;
import java.util.stream.Stream;

/** The code and the words of each denial. They draw on the policy and the descriptor, so they hold no payload. */
final class PolicyDenials {
    static final Denied NOTHING_ALLOWED = new Denied(
            Code.CONSEQUENCE_CLASS_MISMATCH,
            "policy:default",
            "the policy has no allow rule, and nothing is allowed by default",
            "Add a rule with 'effect: allow' for this class of act.");

    private static final String NO_MATCH = "no rule matches, and this is the nearest: ";
    private static final String WIDEN = "Change the act to match, or add a rule that allows it.";

    /** The fields that say whose an act is. */
    private static final List<Field> PARTY =
            List.of(Field.TENANT, Field.USER, Field.AGENT, Field.AGENTS, Field.TO, Field.LABELS);

    private PolicyDenials() {}

    static Denied madeWithAnotherValue(String key) {
        return new Denied(
                Code.PRECISION_MISMATCH,
                "policy:" + key,
                "the rules that allow the call have no '" + key + "', or not the one that it was made with",
                "Give the rule '" + key
                        + "'. If it has that, try again, and keep a 'when' on the body out of the rules that have it.");
    }

    static Denied forbidden(Rule deny) {
        String demands = Stream.concat(deny.selectors().stream(), Stream.ofNullable(deny.when()))
                .map(Criterion::description)
                .collect(joining(" and "));
        return withMessageOf(
                deny,
                new Denied(
                        Code.SCOPE_MISMATCH,
                        deny.name(),
                        demands.isEmpty() ? "the rule denies every act" : "the rule denies an act if " + demands,
                        "Change the act so that the rule does not apply, or narrow the rule: no allow overrides it."));
    }

    static Denied of(RuleFailure failure, Descriptor act) {
        Denied detailed = detail(failure, act);
        return isAboutTheAct(failure) ? withMessageOf(failure.rule(), detailed) : detailed;
    }

    /** Is {@link #of} for an act that no rule allows, given the failure of the one that came nearest. */
    static Denied ofNearest(RuleFailure failure, Descriptor act) {
        Denied own = detail(failure, act);
        Denied detailed = switch (failure) {
            case RuleFailure.SelectorMismatch _, RuleFailure.MissingValue _, RuleFailure.ConditionFalse _ ->
                new Denied(own.code(), own.rule(), NO_MATCH + own.reason(), own.remedy());
            default -> own;
        };
        return isAboutTheAct(failure) ? withMessageOf(failure.rule(), detailed) : detailed;
    }

    private static Denied withMessageOf(Rule rule, Denied denied) {
        return rule.message() == null ? denied : denied.withMessage(rule.message());
    }

    /** The rule that came nearest may be another tenant's, and its message is then not for this act's reader. */
    private static boolean isAboutTheAct(RuleFailure failure) {
        return switch (failure) {
            case RuleFailure.SelectorMismatch _, RuleFailure.MissingValue _ -> false;
            case RuleFailure.ConditionFalse failed -> !mayReadParty(failed.when());
            case RuleFailure.ConditionError failed -> !mayReadParty(failed.when());
            case RuleFailure.NoTenant _, RuleFailure.Unmet _, RuleFailure.TooPrecise _ -> true;
        };
    }

    private static boolean mayReadParty(Criterion when) {
        return PARTY.stream().anyMatch(when::reads);
    }

    private static Denied detail(RuleFailure failure, Descriptor act) {
        Rule rule = failure.rule();
        return switch (failure) {
            case RuleFailure.SelectorMismatch(Rule _, Selector selector) ->
                new Denied(
                        code(rule, selector),
                        rule.name(),
                        onlyIf(rule, selector) + ", but it is " + Words.quote(String.valueOf(selector.valueIn(act))),
                        WIDEN);
            case RuleFailure.MissingValue(Rule _, Selector selector, String cause, boolean _) ->
                new Denied(
                        code(rule, selector), rule.name(), onlyIf(rule, selector) + ", but " + cause, supply(selector));
            case RuleFailure.ConditionFalse(Rule _, Criterion when) ->
                new Denied(Code.SCOPE_MISMATCH, rule.name(), onlyIf(rule, when) + ", but it is false", WIDEN);
            case RuleFailure.ConditionError(Rule _, Criterion when, String cause) ->
                new Denied(
                        Code.SCOPE_MISMATCH,
                        rule.name(),
                        onlyIf(rule, when) + ", but that cannot be decided: " + cause,
                        "Give the act what the condition needs, in the right type and smaller if it is too large, or guard what it reads with has().");
            case RuleFailure.NoTenant _ ->
                new Denied(
                        Code.SCOPE_MISMATCH,
                        rule.name(),
                        "the rule's 'budget' is per tenant, but the act has no tenant",
                        "Name the act's tenant.");
            case RuleFailure.Unmet(Rule _, Requirement.Unmet unmet) ->
                new Denied(unmet.code(), rule.name(), unmet.reason(), unmet.remedy());
            case RuleFailure.TooPrecise(Rule _, Precision precision, Precision.Limit limit) -> {
                Reduction limits = precision.limits();
                yield switch (limit) {
                    case MANTISSA_BITS -> tooPrecise(rule, act);
                    case CAST ->
                        unreduced(
                                rule, "nothing finer than " + limits.cast().orElseThrow(), "is " + Field.DTYPE.of(act));
                    case TOP_K ->
                        unreduced(
                                rule,
                                "the top " + limits.topK().orElseThrow() + " values of a row",
                                "has " + Precision.width(act));
                    case FIRST_N ->
                        unreduced(
                                rule,
                                "the first " + limits.firstN().orElseThrow() + " values of a row",
                                "draws on " + Precision.reach(act));
                };
            }
        };
    }

    private static Denied tooPrecise(Rule rule, Descriptor act) {
        int limit = rule.terms().maxMantissaBits();
        String found = Field.MANTISSA_BITS.of(act) instanceof Long bits
                ? "the output uses " + bits
                : "the output's precision was not measured";
        return new Denied(
                Code.PRECISION_MISMATCH,
                rule.name(),
                "the rule's 'precision' allows " + limit + " mantissa bits, but " + found,
                "Round the values to " + limit + " mantissa bits first, or raise 'mantissa_bits'.");
    }

    private static Denied unreduced(Rule rule, String allowed, String found) {
        return new Denied(
                Code.PRECISION_MISMATCH,
                rule.name(),
                "the rule's 'precision' allows " + allowed + ", but the output " + found,
                "Ask for that reduction with Tensor.reduced, or have the rule make it with 'otherwise: reduce'.");
    }

    private static String onlyIf(Rule rule, Criterion criterion) {
        String lead = switch (rule.effect()) {
            case ALLOW -> "the rule allows an act only if ";
            case REVIEW -> "the rule has an act reviewed if ";
            case DENY -> "the rule denies an act if ";
        };
        return lead + criterion.description();
    }

    private static String supply(Selector selector) {
        return switch (selector.field()) {
            case JURISDICTION -> "Declare the destination's jurisdiction in the policy.";
            case DTYPE, SHAPE -> "Limit the rule to tensors, with 'class: ACCELERATOR_EGRESS'.";
            case SERVER, TOOL, VERB, ADDRESS -> "Limit the rule, with 'class', to the calls that have one.";
            case LABELS -> "Give the act that label.";
            default -> "Name the act's " + selector.field().key() + ".";
        };
    }

    private static Code code(Rule rule, Selector selector) {
        if (!rule.canRelease()) {
            return Code.SCOPE_MISMATCH;
        }
        return switch (selector.field()) {
            case CLASS -> Code.CONSEQUENCE_CLASS_MISMATCH;
            case TO -> Code.DESTINATION_MISMATCH;
            case PURPOSE -> Code.PURPOSE_MISMATCH;
            default -> Code.SCOPE_MISMATCH;
        };
    }
}
