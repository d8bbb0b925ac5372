package dev.holdgate.ped.internal.policy.rule;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.json.Json;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Mark;
import dev.holdgate.spi.state.RuleLabel;
import java.util.List;

/**
 * The terms of every allow and review that applies to an act, taken together.
 *
 * @param rules their names, sorted
 * @param reviews those of them that let the act leave only once it is approved
 */
public record Grant(
        List<String> rules,
        List<RuleLabel> reviews,
        int maxMantissaBits,
        Durability durability,
        List<Budget> budgets,
        ContentRules content,
        List<Mark> marks) {
    /** Returns the terms of one rule, with no budgets or marks. */
    static Grant of(Rule rule) {
        Terms terms = rule.terms();
        return new Grant(
                List.of(rule.name()),
                rule.effect() == Rule.Effect.REVIEW ? List.of(new RuleLabel(rule.name(), rule.message())) : List.of(),
                terms.maxMantissaBits(),
                terms.durability(),
                List.of(),
                terms.content().with(terms.logprobLimit()),
                List.of());
    }

    /** Returns the terms of several rules together, in their order, with no budgets or marks. */
    static Grant of(List<Grant> all) {
        return new Grant(
                all.stream().flatMap(each -> each.rules.stream()).toList(),
                all.stream().flatMap(each -> each.reviews.stream()).toList(),
                all.stream().mapToInt(Grant::maxMantissaBits).min().orElseThrow(),
                all.stream().map(Grant::durability).reduce(Durability.PROCESS, Durability::strongest),
                List.of(),
                all.stream().map(Grant::content).reduce(ContentRules::and).orElseThrow(),
                List.of());
    }

    /** Returns it as it binds an act. Only a stream can have log probabilities. */
    Grant forAct(Descriptor act) {
        return content.logprobs().isNone() || act.subject().isStream()
                ? this
                : new Grant(
                        rules, reviews, maxMantissaBits, durability, budgets, content.with(LogprobLimit.NONE), marks);
    }

    /** Refuses a call that the sink would deny for what is in its arguments, for those who must know that beforehand. */
    public void requireArgumentsPass(Descriptor act) throws Refusal {
        Json arguments = act.subject().arguments();
        ContentRules here = content.in(Place.TOOL_ARGUMENTS);
        if (arguments == null || here.rules().isEmpty()) {
            return;
        }
        // The start of a URL that names the destination itself is not sent as text.
        String origin = '"' + requireNonNull(act.endpoint()).identity() + "/";
        var _ = here.screenAny(arguments.text().replace(origin, "\"/")).orElseRefuse();
    }
}
