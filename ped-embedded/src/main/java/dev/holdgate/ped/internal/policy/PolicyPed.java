package dev.holdgate.ped.internal.policy;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.json.Json;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.ped.internal.policy.rule.Charges;
import dev.holdgate.ped.internal.policy.rule.Grant;
import dev.holdgate.ped.internal.policy.rule.Rule;
import dev.holdgate.ped.internal.policy.rule.RuleSet;
import dev.holdgate.ped.internal.review.Desk;
import dev.holdgate.ped.internal.review.Warrant;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Decision;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.ped.Issuer;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Deferral;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Mark;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.ValidationRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Enforces one policy over a state that someone else owns. Once the state adopts another, it authorises nothing. */
public final class PolicyPed implements PolicyDomain {
    private static final String DUPLICATE = "state:duplicate";
    private static final Duration KEY_WINDOW = Duration.ofDays(1);

    private final Policy policy;
    private final ProtectedState state;
    private final Desk desk;
    private final long policyEpoch;

    /** By the name of the rule, for those that have been renamed or have a message. */
    private final Map<String, Keeping> keeping = new HashMap<>();

    private record Keeping(String name, @Nullable String message) {}

    /**
     * Takes a policy that is in force already, in this epoch.
     *
     * @param keptAs the name that each rule's budgets and marks are stored under, if not its own
     */
    public PolicyPed(Policy policy, ProtectedState state, Desk desk, long epoch, Map<String, String> keptAs) {
        this.desk = desk;
        this.policy = policy;
        this.state = state;
        this.policyEpoch = epoch;
        for (WrittenRule written : policy.rules()) {
            Rule rule = written.rule();
            String name = keptAs.getOrDefault(rule.name(), rule.name());
            if (!name.equals(rule.name()) || rule.message() != null) {
                keeping.put(rule.name(), new Keeping(name, rule.message()));
            }
        }
    }

    public Policy policy() {
        return policy;
    }

    /** Returns the name that a rule's budgets and marks are stored under. */
    public String keptAs(String rule) {
        Keeping kept = keeping.get(rule);
        return kept == null ? rule : kept.name();
    }

    public long epoch() {
        return policyEpoch;
    }

    @Override
    public ProtectedState state() {
        return state;
    }

    @Override
    public Map<String, Declaration> destinations() {
        return policy.destinations();
    }

    @Override
    public @Nullable Reduction reduction(Descriptor tensor, boolean asked) {
        return policy.reduction(tensor, asked);
    }

    @Override
    public void precheck(Descriptor tensor) throws Refusal {
        RuleSet.Forecast forecast = policy.forecast(tensor);
        state.requireRoom(forecast.budgets().stream().map(this::kept).toList(), forecast.leastBytes());
    }

    @Override
    public @Nullable Json termValue(String key, Descriptor call) throws Refusal {
        return policy.termValue(key, call);
    }

    @Override
    public Decision decide(Candidate candidate) {
        Descriptor act = candidate.descriptor();
        try {
            Grant grant = policy.decide(act, candidate.parent());
            return grant.reviews().isEmpty() ? allow(candidate, grant, null) : decideReviewed(candidate, grant);
        } catch (Deferral later) {
            return new Decision.Wait(later.answer());
        } catch (Refusal refusal) {
            boolean reducible = refusal.denied().code() == Code.PRECISION_MISMATCH && candidate.parent() == null;
            Reduction reduction = reducible ? policy.reduction(act, false) : null;
            return reduction == null ? new Decision.Deny(refusal.denied()) : new Decision.Reduce(reduction);
        }
    }

    /** An act that is decided again keeps the approval that it has spent, unless the policy has changed. */
    private Decision decideReviewed(Candidate candidate, Grant grant) throws Refusal {
        Descriptor act = candidate.descriptor();
        for (Budget budget : grant.budgets()) {
            requireCouldFit(act, kept(budget));
        }
        grant.requireArgumentsPass(act);
        Warrant warrant =
                candidate.earlier() instanceof Allowed earlier && earlier.approval.policyEpoch() == policyEpoch
                        ? earlier.warrant
                        : null;
        if (warrant == null) {
            warrant = desk.spend(act, grant.reviews(), policyEpoch).orElse(null);
        }
        if (warrant == null) {
            return desk.review(act, grant.reviews());
        }
        // The authority ends no later than the approval, so the sink enforces that.
        return allow(candidate.underWay() ? candidate : candidate.until(warrant.expiryNanos()), grant, warrant);
    }

    private Decision allow(Candidate candidate, Grant grant, @Nullable Warrant warrant) throws Refusal {
        List<String> rules = warrant == null ? grant.rules() : warrant.signed(grant.rules());
        return new Allowed(
                state, candidate, grant, state.prepare(approval(candidate.descriptor(), rules, grant)), warrant);
    }

    private record Allowed(
            ProtectedState state,
            Candidate candidate,
            Grant grant,
            ValidationRequest approval,
            @Nullable Warrant warrant)
            implements Decision.Allow {
        @Override
        public ContentRules content() {
            return grant.content();
        }

        @Override
        public boolean needsSync() {
            return approval.durability() == Durability.DISK || !approval.marks().isEmpty();
        }

        @Override
        public Decision.Issuance issue(Issuer issuer) {
            try {
                return new Decision.Authority(
                        issuer.issue(candidate, state.validate(approval), grant.maxMantissaBits(), grant.content()));
            } catch (Deferral later) {
                return new Decision.Wait(later.answer());
            } catch (Refusal refusal) {
                return new Decision.Deny(refusal.denied());
            }
        }
    }

    /** Whatever the rules say, an idempotency key is good once at an address. */
    private ValidationRequest approval(Descriptor act, List<String> rules, Grant grant) {
        List<Budget> budgets = grant.budgets();
        List<Mark> marks = grant.marks();
        if (!keeping.isEmpty()) {
            budgets = budgets.stream().map(this::kept).toList();
            marks = marks.stream().map(this::kept).toList();
        }
        if (act.subject().isCall()
                && act.subject().attributes().get(Call.IDEMPOTENCY_KEY) instanceof Value.Text(String key)) {
            String address = requireNonNull(act.endpoint()).identity();
            List<List<Object>> spellings = Charges.tenants(act).stream()
                    .map(tenant -> List.<Object>of(address, tenant, key))
                    .toList();
            marks = new ArrayList<>(marks);
            marks.addFirst(new Mark(DUPLICATE, spellings, KEY_WINDOW));
        }
        return new ValidationRequest(act, policyEpoch, rules, grant.durability(), budgets, marks);
    }

    private Budget kept(Budget budget) {
        Keeping rule = keeping.get(Budget.ruleOf(budget.rule()));
        return rule == null ? budget : budget.keptAs(rule.name, rule.message);
    }

    private Mark kept(Mark mark) {
        Keeping rule = keeping.get(mark.rule());
        return rule == null ? mark : mark.keptAs(rule.name, rule.message);
    }

    /** What is left of a budget may change during a review, but its whole size will not. */
    private static void requireCouldFit(Descriptor act, Budget budget) throws Refusal {
        if (budget.maxActs() == 0
                || (budget.countsTokens() && budget.maxBytes() == 0)
                || (!act.subject().isStream() && budget.cost(act.subject().bytes()) > budget.maxBytes())) {
            throw budget.refuse(
                    "the act is more than the whole budget, so no approval could release it",
                    "Release less at a time, or raise the rule's budget.",
                    Retry.NEVER);
        }
    }

    /** Leaves the state open, for its owner to close. */
    @Override
    public void close() {}
}
