package dev.holdgate.ped.internal.policy;

import static dev.holdgate.ped.internal.policy.Acts.SEARCH;
import static dev.holdgate.ped.internal.policy.Acts.act;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyLabelsTest extends PolicyFiles {
    private static final Intent FREE = SEARCH.label("tier", "free");
    private static final Intent PAID = SEARCH.label("tier", "paid");

    @Test
    void everyKeyMustHaveOneOfItsValues() throws Refusal {
        Policy policy = policy(
                allow("free", "labels: {tier: [free, trial], region: eu}"), allow("paid", "labels: {tier: paid}"));

        assertThat(allowedBy(policy, act(FREE.label("region", "eu").label("other", "x"))))
                .containsExactly("free");
        assertThat(allowedBy(policy, act(PAID))).containsExactly("paid");
        assertDenied(
                policy,
                act(SEARCH.label("tier", "Paid")),
                "EF-012",
                "paid",
                "the label 'tier' is 'paid', but it is 'Paid'");
        assertDenied(policy, act(FREE), "EF-012", "free", "the act has no label 'region'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "labels: {tier: free}",
                "when: act.labels.tier == \"free\"",
                "when: 'act.labels[\"tier\"] in [\"free\"]'"
            })
    void anActCannotEscapeADenyByLeavingALabelOut(String free) throws Refusal {
        Policy policy = policy(allow("all", "purpose: search"), deny("no-free", free));

        assertThat(allowedBy(policy, act(PAID))).containsExactly("all");
        assertDenied(policy, act(FREE), "EF-012", "no-free", "tier");
        assertDenied(policy, act(SEARCH), "EF-012", "no-free", "tier");
        assertDenied(policy, act(SEARCH.label("Tier", "paid")), "EF-012", "no-free", "tier");
    }

    @Test
    void norCanItEscapeTheTermsOfANarrowAllow() {
        Policy policy = policy(
                allow("all", "purpose: search"), allow("free", "labels: {tier: free}, budget: {acts: 1, window: 1h}"));

        assertDenied(policy, act(SEARCH), "EF-012", "free", "the act has no label 'tier'");
    }

    @Test
    void aLabelIsNeededOnlyIfItCouldChangeTheResult() throws Refusal {
        Policy policy = policy(allow("all", "purpose: search"), deny("d", "labels: {region: eu, tier: free}"));

        assertThat(allowedBy(policy, act(PAID))).containsExactly("all");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "has(act.labels.tier)",
                "'tier' in act.labels",
                "size(act.labels) > 0",
                "act.labels.exists(k, k == 'tier')",
                "act.labels == {'tier': 'free'}",
                "has(act.labels.tier) && act.labels.tier.startsWith('fr')"
            })
    void aConditionCanAskWhetherALabelIsThere(String condition) throws Refusal {
        Policy policy = policy(allow("all", "purpose: search"), allow("labelled", when(condition)));

        assertThat(allowedBy(policy, act(SEARCH))).containsExactly("all");
        assertThat(allowedBy(policy, act(FREE))).containsExactly("all", "labelled");
    }

    @Test
    void valuesAreComparedInOneUnicodeForm() {
        Acts act = act(SEARCH.label("team", "m\u00fcller"));

        assertDenied(policy(deny("d", "labels: {team: mu\u0308ller}")), act, "EF-012", "d", "team");
        assertDenied(
                policy(deny("d", "labels: {team: m\u00fcller}")),
                act(SEARCH.label("team", "mu\u0308ller")),
                "EF-012",
                "d",
                "team");
        assertThat(onlyProblem(text(deny("d", when("act.labels.team == 'mu\u0308ller'"))))
                        .message())
                .contains("NFC");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            labels: free                                           | as in {tier: free}
            labels: [tier=free]                                    | as in {tier: free}
            labels: {tier=free}                                    | write 'key: value'
            labels: {tier:free}                                    | write 'key: value'
            labels: {}                                             | is empty
            labels: {tier: }                                       | has no value
            labels: {tier: '*'}                                    | no wildcards
            labels: {tier: {is: free}}                             | must be a single value
            labels: {price plan: free}                             | ASCII letters
            label: {tier: free}                                    | did you mean 'labels'
            when: act.labels.tier == ' free'                       | a space at one end
            when: act.labels.tier == 1                             | not valid CEL
            labels: {tier: free}, when: act.labels.tier == 'paid'  | can never apply
            """)
    void aSlipIsRefusedWithItsCause(String written, String cause) {
        assertThat(onlyProblem(text(deny("d", written))).message()).contains(cause);
    }
}
