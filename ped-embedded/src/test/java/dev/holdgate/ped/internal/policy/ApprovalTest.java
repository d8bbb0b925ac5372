package dev.holdgate.ped.internal.policy;

import static dev.holdgate.ped.internal.policy.Acts.SEARCH;
import static dev.holdgate.ped.internal.policy.Acts.act;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.authority.Claims;
import dev.holdgate.format.authority.RunKey;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.ped.Consent;
import dev.holdgate.ped.internal.review.Desk;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Decision;
import dev.holdgate.spi.ped.Issuer;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.ValidationRequest;
import dev.holdgate.testing.Authorities;
import dev.holdgate.testing.MemoryState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Asks the PED as a faulty or meddling engine might, which the real one never does. */
class ApprovalTest extends PolicyFiles {
    private static final String RULE = "{name: r, effect: review, class: ACCELERATOR_EGRESS, to: partner}";
    private static final Consent ANN = Consent.once("ann");

    private final HandClock clock = new HandClock();
    private final MemoryState state = new MemoryState() {
        @Override
        public synchronized Evidence validate(ValidationRequest approval) throws Refusal {
            beforeValidation.run();
            return super.validate(approval);
        }
    };
    private final Desk desk = new Desk(state, clock);
    private final RunKey key = new RunKey(Platform.system().random());
    private final List<Optional<Denied>> verdicts = new ArrayList<>();
    private final Descriptor act = act(SEARCH).build();
    private Runnable beforeValidation = () -> {};
    private PolicyDomain ped;

    @BeforeEach
    void adopt() {
        ped = Peds.inForce(policy(RULE), state, desk);
    }

    private static Descriptor numbered(long number, Acts acts) {
        Descriptor built = acts.build();
        return new Descriptor(new ActId(built.id().run(), number), built.intent(), built.endpoint(), built.subject());
    }

    private Claims authorise(Descriptor asking) throws Refusal {
        return key.open(
                Authorities.obtain(ped, new Candidate(asking, 1, Long.MAX_VALUE), new Issuer(state.sinkId(), key)));
    }

    private Runnable refer(Descriptor asking) throws Refusal {
        return assertReferred(asking).queue().join(Duration.ofHours(1), verdicts::add);
    }

    private Decision.Review assertReferred(Descriptor asking) {
        return assertInstanceOf(Decision.Review.class, ped.decide(new Candidate(asking, 1, Long.MAX_VALUE)));
    }

    private void approve(Consent consent) throws Refusal {
        refer(act);
        desk.approve(act.id().toString(), consent);
    }

    private void assertRefused(Descriptor asking, String codeAndRule) {
        Denied denied = assertThrows(Refusal.class, () -> authorise(asking)).denied();
        assertThat(denied.code().id() + " " + denied.rule()).isEqualTo(codeAndRule);
    }

    @Test
    void anApprovalIsUsedOnceAndItsAuthorityEndsWithIt() throws Refusal {
        refer(act);
        assertRefused(act, "EF-071 review:undecided");
        desk.approve(act.id().toString(), ANN);

        assertThat(authorise(act).expiryNanos()).isEqualTo(Duration.ofMinutes(5).toNanos());
        assertRefused(act, "EF-005 review:used");
        assertReferred(numbered(2, act(SEARCH)));
        assertThatThrownBy(() -> desk.approve(act.id().toString(), ANN)).hasMessageContaining("no act");
        assertThat(verdicts).containsExactly(Optional.empty());
        assertThat(state.calls()).containsExactly("referred", "approved", "validated");
    }

    @Test
    void itDoesNotCoverAChangedAct() throws Refusal {
        approve(ANN);
        Subject held = act.subject();
        Subject otherBytes = new Subject(
                held.consequence(),
                held.custody(),
                held.bytes(),
                new Measurement(new Digest(9, 9, 9, 9), 7),
                held.attributes());

        assertRefused(new Descriptor(act.id(), act.intent(), act.endpoint(), otherBytes), "EF-010 review:changed");
        assertRefused(act(SEARCH.purpose("ads")).build(), "EF-010 review:changed");
        assertRefused(act(SEARCH).jurisdiction("US").build(), "EF-010 review:changed");
    }

    @Test
    void itExpires() throws Refusal {
        approve(ANN);
        clock.advance(Duration.ofMinutes(5));

        assertRefused(act, "EF-004 review:expired");
    }

    @Test
    void anActThatIsDecidedAgainKeepsItsApprovalUntilThePolicyChanges() throws Refusal {
        approve(ANN);
        Decision.Allow first = (Decision.Allow) ped.decide(new Candidate(act, 1, Long.MAX_VALUE));
        Candidate again = new Candidate(act, 1, Long.MAX_VALUE, null, first, false);

        state.revoke(new Revocation(Revocation.Scope.TENANT, "anyone"));
        assertThat(Authorities.obtain(ped, again, new Issuer(state.sinkId(), key)))
                .isNotEmpty();

        adopt();
        assertThat(ped.decide(again)).isInstanceOf(Decision.Review.class);
    }

    @Test
    void aNewPolicyVoidsIt() throws Refusal {
        approve(ANN);
        adopt();

        assertReferred(act);
    }

    @Test
    void itAnswersOnlyTheRulesThatTheReviewerSaw() throws Refusal {
        refer(act);
        ped = Peds.inForce(policy(RULE, "{name: stricter, effect: review}"), state, desk);
        desk.approve(act.id().toString(), ANN);

        assertReferred(act);
    }

    @Test
    void anEnvelopeCoversLikeActsWithinItsBounds() throws Refusal {
        approve(new Consent("ann", Duration.ofHours(1), 3, OptionalLong.empty()));

        for (Acts unlike : List.of(
                act(SEARCH.tenant("t")),
                act(SEARCH).bits(8),
                act(SEARCH).dtype("I32"),
                act(SEARCH).jurisdiction("US"))) {
            assertReferred(numbered(9, unlike));
        }
        authorise(numbered(2, act(SEARCH).bits(3).shape(384L, 8L)));
        authorise(numbered(3, act(SEARCH)));
        assertReferred(numbered(4, act(SEARCH)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"bytes", "time", "revocation", "policy"})
    void anEnvelopeClosesBy(String cause) throws Refusal {
        approve(new Consent(
                "ann",
                Duration.ofHours(1),
                100,
                OptionalLong.of(3 * act.subject().bytes())));
        authorise(numbered(2, act(SEARCH)));

        switch (cause) {
            case "bytes" -> authorise(numbered(3, act(SEARCH)));
            case "time" -> clock.advance(Duration.ofHours(1));
            case "revocation" -> state.revoke(new Revocation(Revocation.Scope.TENANT, "anyone"));
            default -> adopt();
        }

        assertReferred(numbered(4, act(SEARCH)));
    }

    @Test
    void theQueueIsBoundedAndNoTenantCanFillIt() throws Refusal {
        Runnable withdrawal = refer(numbered(1, act(SEARCH.tenant("a"))));
        for (int i = 2; i <= 1000; i++) {
            refer(numbered(i, act(SEARCH.tenant("a"))));
        }
        assertThatThrownBy(() -> refer(numbered(1001, act(SEARCH.tenant("a")))))
                .hasMessageContaining("EF-080 (review:full): 1000 of this tenant's");
        for (int i = 1001; i <= 2000; i++) {
            refer(numbered(i, act(SEARCH)));
        }
        assertThatThrownBy(() -> refer(numbered(2001, act(SEARCH)))).hasMessageContaining("2000 acts");

        withdrawal.run();
        refer(numbered(2001, act(SEARCH.tenant("a"))));
        refer(numbered(2002, act(SEARCH.tenant("b"))));
        assertThat(desk.list()).hasSize(2001);
    }

    @Test
    void aRevocationThatRacesItsUseStopsTheAct() throws Refusal {
        approve(ANN);
        beforeValidation = () -> state.revoke(Revocation.EVERYTHING);

        assertRefused(act, "EF-031 state:revoked");
    }

    @Test
    void anActThatIsMoreThanItsWholeBudgetIsNotReferred() {
        String rule = RULE.replace("}", ", budget: {bytes: %d, window: 1h}}");
        ped = Peds.inForce(policy(rule.formatted(act.subject().bytes() - 1)), state, desk);
        assertRefused(act, "EF-012 r");

        ped = Peds.inForce(policy(rule.formatted(act.subject().bytes())), state, desk);
        assertReferred(act);
    }
}
