package dev.holdgate.cli.policy;

import dev.holdgate.Code;
import dev.holdgate.DType;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.authority.Scope;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.ped.internal.policy.PrecisionReader;
import dev.holdgate.ped.internal.policy.dryrun.DryRun;
import dev.holdgate.ped.internal.policy.rule.Grant;
import dev.holdgate.ped.internal.policy.rule.Rule;
import dev.holdgate.ped.internal.policy.yaml.InvalidException;
import dev.holdgate.ped.internal.policy.yaml.Item;
import dev.holdgate.ped.internal.policy.yaml.Mapping;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a test case can expect of a decision: the keys of {@code expect}. Each is a set of words. */
enum Aspect {
    EFFECT,
    CODE,
    RULE,
    REDUCTION,
    MANTISSA_BITS,
    LOGPROBS,
    DURABILITY,
    BUDGET,
    CONTENT;

    /** Stands for no words at all. */
    static final String NONE = "none";

    private static final List<String> CODES =
            Stream.of(Code.values()).map(Code::id).toList();

    String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean appliesTo(String effect) {
        return switch (this) {
            case EFFECT, RULE -> true;
            case CODE -> effect.equals("deny");
            default -> !effect.equals("deny");
        };
    }

    List<String> read(Item item, Collection<String> rules) throws InvalidException {
        return switch (this) {
            case EFFECT -> List.of(item.oneOf("effect", Rule.EFFECTS));
            case CODE -> List.of(item.oneOf("code", CODES));
            case RULE -> item.list(name -> ruleOrCheck(name, rules));
            case REDUCTION ->
                List.of(
                        item.isMapping()
                                ? PrecisionReader.steps(item).toString()
                                : item.oneOf("reduction", List.of(NONE)));
            case MANTISSA_BITS -> List.of(isNone(item) ? NONE : Long.toString(item.whole(DType.F64.fractionBits())));
            case LOGPROBS -> List.of(item.isMapping() ? words(logprobs(item)) : item.oneOf("logprobs", List.of(NONE)));
            case DURABILITY -> List.of(item.oneOf("durability", List.of("disk", "process")));
            case BUDGET -> isNone(item) ? List.of(NONE) : item.list(name -> ruleOrCheck(name, rules));
            case CONTENT -> item.list(Item::listedName);
        };
    }

    List<String> of(DryRun decision) {
        List<String> words = switch (this) {
            case EFFECT -> List.of(decision.effect());
            case RULE -> decision.rules();
            case CODE ->
                decision instanceof DryRun.Denied denied
                        ? List.of(denied.why().code().id())
                        : List.of();
            default -> decision instanceof DryRun.Allowed allowed ? term(allowed) : List.of();
        };
        return words.isEmpty() ? List.of(NONE) : words;
    }

    private List<String> term(DryRun.Allowed allowed) {
        Grant grant = allowed.grant();
        return switch (this) {
            case REDUCTION ->
                Stream.ofNullable(allowed.reduction()).map(String::valueOf).toList();
            case MANTISSA_BITS ->
                grant.maxMantissaBits() == Scope.ANY_PRECISION
                        ? List.of()
                        : List.of(Integer.toString(grant.maxMantissaBits()));
            case LOGPROBS ->
                grant.content().logprobs().isNone()
                        ? List.of()
                        : List.of(words(grant.content().logprobs()));
            case DURABILITY -> List.of(grant.durability().name().toLowerCase(Locale.ROOT));
            case BUDGET ->
                grant.budgets().stream()
                        .map(budget -> budget.label().rule())
                        .distinct()
                        .toList();
            case CONTENT ->
                grant.content().rules().stream().map(ContentRule::name).toList();
            case EFFECT, CODE, RULE -> throw new IllegalStateException(this + " is not a term");
        };
    }

    private static LogprobLimit logprobs(Item item) throws InvalidException {
        Mapping limit = item.mapping(List.of("top", "mantissa_bits"));
        long top = limit.required("top", "it is the rules' limit", value -> value.whole(Integer.MAX_VALUE))
                .orElseThrow(item::abandon);
        long full = LogprobLimit.FULL_PRECISION;
        long bits = limit.optional("mantissa_bits", value -> value.whole(full)).orElse(full);
        return new LogprobLimit((int) top, (int) bits);
    }

    private static String words(LogprobLimit limit) {
        return "{top: " + limit.top() + ", mantissa_bits: " + limit.mantissaBits() + "}";
    }

    private static String ruleOrCheck(Item name, Collection<String> rules) throws InvalidException {
        return name.text().contains(":") ? name.name() : name.oneOf("rule", rules);
    }

    private static boolean isNone(Item item) throws InvalidException {
        return !item.isList() && item.text().equals(NONE);
    }
}
