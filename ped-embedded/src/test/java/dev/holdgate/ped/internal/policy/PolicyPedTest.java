package dev.holdgate.ped.internal.policy;

import static dev.holdgate.ped.internal.policy.Acts.SEARCH;
import static dev.holdgate.ped.internal.policy.Acts.act;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.holdgate.Code;
import dev.holdgate.Custody;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.authority.Claims;
import dev.holdgate.format.authority.RunKey;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.internal.review.Desk;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Issuer;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.ValidationRequest;
import dev.holdgate.testing.Authorities;
import dev.holdgate.testing.MemoryState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PolicyPedTest extends PolicyFiles {
    private final List<ValidationRequest> approvals = new ArrayList<>();
    private final MemoryState state = new MemoryState() {
        @Override
        public synchronized Evidence validate(ValidationRequest approval) throws Refusal {
            approvals.add(approval);
            return super.validate(approval);
        }
    };
    private final Desk desk = new Desk(state, Platform.system().clock());
    private final RunKey key = new RunKey(Platform.system().random());

    private Claims authorise(PolicyDomain ped, Descriptor act) throws Refusal {
        return key.open(Authorities.obtain(ped, new Candidate(act, 1, 2), new Issuer(state.sinkId(), key)));
    }

    private Code refusal(PolicyDomain ped, Acts act) {
        Refusal refusal = assertThrows(Refusal.class, () -> authorise(ped, act.build()));
        assertThat(state.calls()).as("evidence of a refused act").isEmpty();
        return refusal.denied().code();
    }

    @Test
    void authorityRestsOnRecordedEvidenceAndCarriesThePolicysTerms() throws Refusal {
        String terms = "dtype: F32, precision: {mantissa_bits: 9}, budget: {acts: 3, window: 1m}, durability: process";
        Descriptor act = act(SEARCH).build();

        Claims claims = authorise(Peds.inForce(policy(allow("a", terms)), state, desk), act);

        Budget budget = new Budget("a", null, Budget.UNLIMITED, 3, Duration.ofMinutes(1));
        assertThat(approvals)
                .containsExactly(new ValidationRequest(
                        act, state.epochs().policy(), List.of("a"), Durability.PROCESS, List.of(budget)));
        assertThat(claims.act()).isEqualTo(state.evidence(act.id()).act());
        assertThat(claims.scope().maxMantissaBits()).isEqualTo(9);
    }

    @Test
    void aDeniedActGetsNoEvidence() {
        PolicyDomain ped = Peds.inForce(policy(allow("a", "purpose: ads")), state, desk);
        assertThat(refusal(ped, act(SEARCH))).isEqualTo(Code.PURPOSE_MISMATCH);
    }

    @Test
    void aRevokedActGetsNoAuthority() {
        PolicyDomain ped = Peds.inForce(policy(allow("a", "")), state, desk);
        state.revoke(Revocation.EVERYTHING);
        assertThat(refusal(ped, act(SEARCH))).isEqualTo(Code.REVOCATION_STATE_MISMATCH);
    }

    @Test
    void aReplacedPolicyAuthorisesNothing() {
        PolicyDomain replaced = Peds.inForce(policy(allow("a", "")), state, desk);
        state.adoptPolicy(policy(allow("b", "")).digest());
        assertThat(refusal(replaced, act(SEARCH))).isEqualTo(Code.POLICY_EPOCH_MISMATCH);
    }

    @Test
    void anIdempotencyKeyIsMarkedThoughNoRuleAsks() throws Refusal {
        Descriptor call = new Descriptor(
                act(SEARCH).build().id(),
                SEARCH,
                new Endpoint("http", "there", null),
                new Subject(
                        ConsequenceClass.PAYMENT,
                        Custody.HOST,
                        1,
                        act(SEARCH).build().subject().measurement(),
                        Map.of(Call.IDEMPOTENCY_KEY, new Value.Text("order-7")),
                        Json.EMPTY));

        authorise(Peds.inForce(policy("{name: r, effect: allow, class: PAYMENT}"), state, desk), call);

        assertThat(approvals.getFirst().marks())
                .singleElement()
                .satisfies(mark -> assertThat(mark.texts().getFirst()).contains("there", "order-7"));
    }
}
