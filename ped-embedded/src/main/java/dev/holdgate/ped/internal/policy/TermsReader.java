package dev.holdgate.ped.internal.policy;

import dev.holdgate.DType;
import dev.holdgate.Sampling;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.internal.policy.rule.Logprobs;
import dev.holdgate.ped.internal.policy.rule.RuleTerm;
import dev.holdgate.ped.internal.policy.rule.Terms;
import dev.holdgate.ped.internal.policy.term.CommonSettings;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.ped.internal.policy.yaml.InvalidException;
import dev.holdgate.ped.internal.policy.yaml.Item;
import dev.holdgate.ped.internal.policy.yaml.ItemSetting;
import dev.holdgate.ped.internal.policy.yaml.Mapping;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.term.Limit;
import dev.holdgate.spi.term.Setting;
import dev.holdgate.spi.term.Term;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what an allow binds an act to. */
final class TermsReader {
    /** The keys that the PED and the sink enforce for themselves. Every other is a {@link Term}. */
    static final List<String> KEYS = List.of("precision", "content", "logprobs", "budget", "durability");

    /** The most alternatives that a generation can ask for. */
    private static final String TENSORS = ConsequenceClass.ACCELERATOR_EGRESS.name();

    private static final String EXPORTS = ConsequenceClass.DATA_EXPORT.name();
    private static final List<String> MEASURED = Stream.of(DType.values())
            .filter(dtype -> dtype.fractionBits() > 0)
            .map(Enum::name)
            .toList();

    private final Extensions extensions;

    TermsReader(Extensions extensions) {
        this.extensions = extensions;
    }

    /** Returns the keys that only an allow or a review may have. */
    List<String> keys() {
        return Stream.concat(KEYS.stream(), extensions.termKeys().stream()).toList();
    }

    Terms read(Item item, Mapping rule, Set<String> classes, Set<String> dtypes, ContentRules content) {

        if (!rule.mentions("dtype")) {
            rule.refuse("precision", "needs 'dtype' in the same rule, since bytes cannot prove their own type");
        }
        dtypes.stream()
                .filter(dtype -> !MEASURED.contains(dtype))
                .forEach(dtype -> rule.refuse(
                        "precision", "is not measured for " + dtype + ", only for " + String.join(", ", MEASURED)));
        extensions
                .absent()
                .forEach((key, artifact) ->
                        rule.refuse(key, "needs the artifact dev.holdgate:" + artifact + "; add it to the class path"));
        Setting whole = ItemSetting.of(item, rule);
        Optional<BudgetLimits> limits = whole.find("budget").map(all -> budget(all, classes));
        return new Terms(
                rule.optional("precision", PrecisionReader::read).orElse(null),
                limits.map(BudgetLimits::bytesAndActs).orElse(null),
                limits.map(BudgetLimits::tokens).orElse(null),
                whole.find("logprobs").map(all -> logprobs(all, rule, classes)).orElse(null),
                rule.optional("durability", TermsReader::durability).orElse(Terms.DEFAULT.durability()),
                content,
                extensions.terms().stream()
                        .flatMap(term -> read(term, rule, whole, classes).stream())
                        .toList());
    }

    private static Optional<RuleTerm> read(Term term, Mapping rule, Setting whole, Set<String> classes) {
        Setting value = whole.find(term.key()).orElse(null);
        if (value == null) {
            return Optional.empty();
        }
        List<String> only =
                term.classes().stream().map(ConsequenceClass::name).sorted().toList();
        if (!only.isEmpty() && (!rule.mentions("class") || !only.containsAll(classes))) {
            rule.refuse(term.key(), "applies only if the rule's class is " + String.join(" or ", only) + " alone");
        }
        term.needs().stream()
                .filter(key -> !rule.mentions(key))
                .forEach(key -> rule.refuse(term.key(), "needs '" + key + "' in the same rule"));
        String source = rule.optional(term.key(), Item::digest).orElseThrow();
        try {
            return Optional.of(RuleTerm.of(term, term.parse(value, whole), source));
        } catch (PolicyException tooManyProblems) {
            throw tooManyProblems;
        } catch (RuntimeException e) {
            value.report(Words.quote(term.key()) + " cannot be read: " + e);
            return Optional.empty();
        }
    }

    private record BudgetLimits(
            @Nullable Limit bytesAndActs, @Nullable Limit tokens) {}

    private static BudgetLimits budget(Setting budget, Set<String> classes) {
        budget.allowKeys("bytes", "tokens", "acts", "per", "window");
        Optional<Setting> per = budget.find("per");
        per.ifPresent(who -> who.oneOf("tenant"));
        Limit.Per who = per.isPresent() ? Limit.Per.TENANT : Limit.Per.RULE;
        if (!classes.isEmpty() && !classes.contains(EXPORTS)) {
            budget.refuse("tokens", "applies only to text, whose class is " + EXPORTS + "; limit 'bytes' or 'acts'");
        }
        if (budget.has("bytes") || budget.has("acts")) {
            Limit others = CommonSettings.budget(budget, "budget", who);
            return new BudgetLimits(
                    others,
                    budget.find("tokens")
                            .map(most -> tokens(most, who, others.window()))
                            .orElse(null));
        }
        Setting most = budget.get("tokens", "a budget limits at least one of 'bytes', 'tokens' or 'acts'");
        return new BudgetLimits(null, tokens(most, who, CommonSettings.window(budget)));
    }

    private static Limit tokens(Setting most, Limit.Per per, Duration window) {
        return new Limit("tokens", per, most.whole(0, Long.MAX_VALUE), Limit.UNLIMITED, window);
    }

    private static Logprobs logprobs(Setting logprobs, Mapping rule, Set<String> classes) {
        if (!rule.mentions("class")
                || classes.contains(TENSORS)
                || (!classes.isEmpty() && !classes.contains(EXPORTS))) {
            rule.refuse(
                    "logprobs",
                    "applies only to generations, so the rule needs the class " + EXPORTS + ", and not " + TENSORS);
        } else {
            Stream.of("server", "tool", "verb", "address")
                    .filter(rule::mentions)
                    .findFirst()
                    .ifPresent(key -> rule.refuse(
                            "logprobs", "applies only to generations, but a rule with '" + key + "' is about calls"));
        }
        if (!logprobs.isMapping()) {
            logprobs.report("'logprobs' is a mapping, as in {top: 5}; to release none, leave the key out");
            return Logprobs.NONE;
        }
        logprobs.allowKeys("top", "mantissa_bits", "otherwise", "logit_bias");
        long top = logprobs.get("top", "it says how many alternatives may leave with each token, such as 5")
                .whole(0, Sampling.MAX_LOGPROBS);
        int full = LogprobLimit.FULL_PRECISION;
        long bits = logprobs.find("mantissa_bits")
                .map(value -> value.whole(0, full))
                .orElse((long) full);
        boolean reduces = logprobs.find("otherwise")
                .filter(value -> value.oneOf("deny", "reduce").equals("reduce"))
                .isPresent();
        boolean allowsBias = logprobs.find("logit_bias")
                .filter(value -> value.oneOf("deny", "allow").equals("allow"))
                .isPresent();
        return new Logprobs(new LogprobLimit((int) top, (int) bits), reduces, allowsBias);
    }

    private static Durability durability(Item item) throws InvalidException {
        return item.oneOf("durability", List.of("disk", "process")).equals("disk")
                ? Durability.DISK
                : Durability.PROCESS;
    }
}
