package dev.holdgate.ped.internal.policy.rule;

import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.authority.Scope;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.term.Limit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an allow binds an act to.
 *
 * @param budget of bytes and acts
 * @param tokens the budget of those, which is kept under a name of its own
 * @param logprobs null if none may leave
 */
public record Terms(
        @Nullable Precision precision,
        @Nullable Limit budget,
        @Nullable Limit tokens,
        @Nullable Logprobs logprobs,
        Durability durability,
        ContentRules content,
        List<RuleTerm> others) {
    public static final Terms DEFAULT =
            new Terms(null, null, null, null, Durability.DISK, ContentRules.NONE, List.of());

    /** Returns {@link Scope#ANY_PRECISION} if it sets no limit. */
    public int maxMantissaBits() {
        return precision == null ? Scope.ANY_PRECISION : precision.maxMantissaBits();
    }

    public LogprobLimit logprobLimit() {
        return logprobs == null ? LogprobLimit.NONE : logprobs.limit();
    }

    /** Returns the limits of its budgets, by the names that they are kept under. */
    public Map<String, Limit> limits(String rule) {
        Map<String, Limit> all = new HashMap<>();
        if (budget != null) {
            all.put(rule, budget);
        }
        if (tokens != null) {
            all.put(rule + Budget.TOKENS, tokens);
        }
        others.forEach(term -> term.limits().forEach(limit -> all.put(nameOf(rule, limit), limit)));
        return all;
    }

    /** Returns the name that a term's limit is kept under. No rule's own name has a colon. */
    static String nameOf(String rule, Limit limit) {
        return rule + ":" + limit.name();
    }
}
