package dev.holdgate.ped.internal.policy.dryrun;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.holdgate.Code;
import dev.holdgate.Outcome;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.authority.Scope;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.rule.Grant;
import dev.holdgate.ped.internal.policy.term.DelegationTerm;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.Budget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a policy alone says of an act, before any budget, revocation or check of the sink. */
public sealed interface DryRun {
    /** Returns {@code allow}, {@code review} or {@code deny}. */
    String effect();

    /** Returns the allows that apply, or the one rule that the denial names. */
    List<String> rules();

    /** Returns one line, which is the same for all acts that are decided in the same way. */
    String summary();

    /** Decides an act as if it had been held under this policy, whose declaration of its destination then counts. */
    static DryRun of(Policy policy, Descriptor act) {
        String to = act.intent().destination();
        Declaration declared = policy.destinations().get(to);
        try {
            return allowed(policy, new Descriptor(act.id(), act.intent(), endpoint(declared, act), act.subject()));
        } catch (Refusal refusal) {
            return new Denied(refusal.denied());
        }
    }

    private static Allowed allowed(Policy policy, Descriptor act) throws Refusal {
        try {
            Grant grant = policy.decide(act);
            grant.requireArgumentsPass(act);
            return new Allowed(grant, null);
        } catch (Refusal refusal) {
            Reduction steps = refusal.denied().code() == Code.PRECISION_MISMATCH ? policy.reduction(act, false) : null;
            if (steps == null) {
                throw refusal;
            }
            return new Allowed(policy.decide(ReducedAct.of(act, steps), act), steps);
        }
    }

    private static Endpoint endpoint(@Nullable Declaration declared, Descriptor act) throws Refusal {
        String to = act.intent().destination();
        if (act.subject().isCall()) {
            Endpoint own = requireNonNull(act.endpoint());
            return Declaration.ofCall(declared, to, own.type(), own.identity());
        }
        if (declared == null) {
            throw Declaration.undeclared(to);
        }
        return endpoint(declared);
    }

    /** Returns as much of a destination as a rule can see, without opening it. */
    static Endpoint endpoint(Declaration declared) {
        return new Endpoint(declared.type(), "not opened", declared.jurisdiction());
    }

    record Denied(Outcome.Denied why) implements DryRun {
        @Override
        public String effect() {
            return "deny";
        }

        @Override
        public List<String> rules() {
            return List.of(why.rule());
        }

        @Override
        public String summary() {
            return "deny: " + why.code().id() + " (" + why.rule() + ")";
        }
    }

    /** The grant is for the result of the reduction, if there is one. */
    record Allowed(Grant grant, @Nullable Reduction reduction) implements DryRun {
        @Override
        public String effect() {
            return grant.reviews().isEmpty() ? "allow" : "review";
        }

        @Override
        public List<String> rules() {
            return grant.rules();
        }

        @Override
        public String summary() {
            return effect() + ": " + rules().stream().map(Words::quote).collect(joining(", ")) + ", with "
                    + String.join("; ", terms());
        }

        /** Puts every part of the grant but the rules' names into words. Grants that bind alike give equal lists. */
        public List<String> terms() {
            List<String> terms = new ArrayList<>();
            if (reduction != null) {
                terms.add("reduction by " + reduction);
            }
            if (grant.maxMantissaBits() != Scope.ANY_PRECISION) {
                terms.add("at most " + grant.maxMantissaBits() + " mantissa bits");
            }
            grant.content().rules().stream().map(Allowed::term).sorted().forEach(terms::add);
            LogprobLimit logprobs = grant.content().logprobs();
            if (!logprobs.isNone()) {
                terms.add("log probabilities of the top " + logprobs.top() + ", at " + logprobs.mantissaBits()
                        + " mantissa bits");
            }
            grant.budgets().stream().map(Allowed::term).distinct().forEach(terms::add);
            grant.marks().forEach(mark -> terms.add("no repeat in " + written(mark.window())));
            terms.add("durability " + grant.durability().name().toLowerCase(Locale.ROOT));
            return terms;
        }

        private static String term(ContentRule content) {
            return content.action().name().toLowerCase(Locale.ROOT) + " on '"
                    + content.finder().source() + "'"
                    + (content.mark().equals(ContentRule.DEFAULT_MARK) ? "" : " as " + Words.quote(content.mark()))
                    + (content.in().equals(Place.ALL)
                            ? ""
                            : content.in().stream().map(Place::key).collect(joining(" and ", " in ", "")));
        }

        private static String term(Budget budget) {
            List<String> limits = new ArrayList<>();
            if (budget.maxBytes() != Budget.UNLIMITED) {
                limits.add(
                        budget.amount() == null
                                ? budget.maxBytes() + (budget.countsTokens() ? " tokens" : " bytes")
                                : "an amount of " + budget.maxBytes());
            }
            if (budget.maxActs() != Budget.UNLIMITED) {
                limits.add(budget.maxActs() + " acts");
            }
            return "the budget of '" + budget.label().rule() + "', " + String.join(" and ", limits)
                    + per(budget)
                    + " in " + written(budget.window());
        }

        private static String per(Budget budget) {
            if (budget.tenant() == null) {
                return "";
            }
            return budget.concealed()
                    ? " each"
                    : budget.rule().contains(":" + DelegationTerm.TASK) ? " per task" : " per tenant";
        }

        private static String written(Duration window) {
            return window.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
        }
    }
}
