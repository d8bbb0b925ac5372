package dev.holdgate.ped.internal.policy;

import static dev.holdgate.ped.internal.policy.Acts.SEARCH;
import static dev.holdgate.ped.internal.policy.Acts.act;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Custody;
import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.authority.Scope;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.ped.internal.policy.rule.Grant;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Durability;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyDecisionTest extends PolicyFiles {
    @Test
    void nothingIsAllowedByDefault() {
        assertDenied(Policy.load(write("version: 1")), act(SEARCH), "EF-014", "policy:default", "no allow rule");
        assertDenied(policy(allow("ads", "purpose: ads")), act(SEARCH), "EF-013", "ads", "no rule matches");
        assertDenied(policy(deny("d", "purpose: ads")), act(SEARCH), "EF-014", "policy:default", "no allow rule");
        assertDenied(policy(allow("ads", "purpose: ads")), act(SEARCH), "EF-013", "ads", "no rule matches");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            purpose      ; search         ; Search        ; EF-013
            tenant       ; [beta, acme]   ; [beta, gamma] ; EF-012
            agent        ; indexer        ; index         ; EF-012
            model        ; minilm         ; mini          ; EF-012
            custody      ; [device, host] ; device        ; EF-012
            jurisdiction ; EU             ; US            ; EF-012
            dtype        ; F32            ; BF16          ; EF-012
            shape        ; [8, 384]       ; [384, 8]      ; EF-012
            shape        ; [any, 384]     ; [any]         ; EF-012
            shape        ; [[3], [8, any]] ; [[3], [8, 384, any]] ; EF-012
            """)
    void eachSelectorMatchesExactly(String key, String matching, String other, String code) throws Refusal {
        Acts act = act(SEARCH.tenant("acme").agent("indexer").model("minilm"));
        assertThat(allowedBy(policy(allow("a", key + ": " + matching)), act)).containsExactly("a");
        assertDenied(policy(allow("a", key + ": " + other)), act, code, "a", key);
        assertDenied(policy(allow("a", ""), deny("d", key + ": " + matching)), act, "EF-012", "d", key);
        assertThat(allowedBy(policy(allow("a", ""), deny("d", key + ": " + other)), act))
                .containsExactly("a");
    }

    @Test
    void emulatedCustodyIsNotDeviceCustody() {
        Acts emulated = act(SEARCH).custody(Custody.EMULATED);
        assertDenied(policy(allow("a", "custody: device")), emulated, "EF-012", "a", "'device'", "'emulated'");
    }

    @Test
    void aDenyWithNoSelectorDeniesEverything() {
        assertDenied(policy(allow("a", ""), deny("stop", "")), act(SEARCH), "EF-012", "stop", "every act");
    }

    @Test
    void theCodeComesFromTheAllowThatGotFurthest() {
        String[] rules = {
            "{name: a, effect: allow, class: PAYMENT}",
            "{name: b, effect: allow, class: ACCELERATOR_EGRESS, to: terminal}",
            allow("c", "purpose: ads"),
            allow("d", "dtype: F16"),
            allow("e", when("act.bytes < 10")),
            allow("f", "dtype: F32, precision: {mantissa_bits: 6}")
        };
        String[] codes = {"EF-014", "EF-020", "EF-013", "EF-012", "EF-012", "EF-023"};
        String[] conditions = {"'class'", "'to'", "'purpose'", "'dtype'", "act.bytes < 10", "allows 6 mantissa bits"};
        for (int last = 0; last < rules.length; last++) {
            Policy policy = policy(List.of(rules).subList(0, last + 1).toArray(String[]::new));
            assertDenied(policy, act(SEARCH), codes[last], Character.toString('a' + last), conditions[last]);
        }
    }

    @ParameterizedTest
    @CsvSource({"purpose, EF-013", "tenant, EF-012", "agent, EF-012", "model, EF-012", "jurisdiction, EF-012"})
    void aValueThatASelectorNeedsAndTheActLacksDenies(String key, String allowCode) {
        Acts bare = act(Intent.to("partner")).jurisdiction(null);
        String lacks = "the act has no " + key;
        assertDenied(policy(allow("narrow", key + ": x")), bare, allowCode, "narrow", lacks);
        assertDenied(policy(allow("broad", ""), allow("narrow", key + ": x")), bare, allowCode, "narrow", lacks);
        assertDenied(policy(allow("broad", ""), deny("d", key + ": x")), bare, "EF-012", "d", lacks);
    }

    @Test
    void anUnknownOrIllTypedValueDeniesLikeAnAbsentOne() {
        Policy policy = policy(allow("a", ""), deny("d", "dtype: F64, shape: [1]"));
        Acts unshaped = act(SEARCH).without("shape");
        assertDenied(policy, unshaped.with("dtype", Value.UNKNOWN), "EF-012", "d", "dtype is unknown");
        assertDenied(policy, unshaped.with("dtype", new Value.Whole(64)), "EF-012", "d", "dtype is unknown");
        assertDenied(policy, unshaped.dtype("F64"), "EF-012", "d", "has no shape");
    }

    @Test
    void aRuleThatAnotherSelectorRulesOutNeedsNothing() throws Refusal {
        Policy policy = policy(
                allow("a", ""),
                deny("earlier-selector", "to: terminal, tenant: x, " + when("act.model == 'x'")),
                deny("later-selector", "tenant: x, dtype: F16"),
                deny("shape", "tenant: x, shape: [1]"),
                allow("other", "tenant: x, custody: device, budget: {acts: 1, per: tenant, window: 1s}"));
        assertThat(allowedBy(policy, act(SEARCH))).containsExactly("a");
    }

    @Test
    void aFalseConditionDoesNotExcuseAMissingValue() {
        Policy policy = policy(allow("a", ""), deny("d", "tenant: x, " + when("act.bytes == 1")));
        assertDenied(policy, act(SEARCH), "EF-012", "d", "no tenant");
    }

    @Test
    void aDenyThatAppliesIsReportedBeforeOneThatCannotTell() {
        Policy policy = policy(allow("a", ""), deny("b", "tenant: x"), deny("c", "purpose: search"));
        assertDenied(policy, act(SEARCH), "EF-012", "c", "'purpose' is 'search'");
    }

    @Test
    void everyAllowThatAppliesBinds() throws Refusal {
        Policy policy = policy(
                allow("c", "dtype: F32, precision: {mantissa_bits: 10}, durability: process"),
                allow("b", "dtype: F32, precision: {mantissa_bits: 7, otherwise: deny}, budget: {acts: 5, window: 1d}"),
                allow("a", "budget: {bytes: 10MiB, acts: 1000, per: tenant, window: 1h}, durability: process"),
                allow("not", "dtype: F16, precision: {mantissa_bits: 0}, budget: {acts: 0, window: 1s}"));
        List<Budget> budgets = List.of(
                new Budget("a", "acme", 10 << 20, 1000, Duration.ofHours(1)),
                new Budget("b", null, Budget.UNLIMITED, 5, Duration.ofDays(1)));

        assertThat(policy.decide(act(SEARCH.tenant("acme")).build()))
                .isEqualTo(new Grant(
                        List.of("a", "b", "c"), List.of(), 7, Durability.DISK, budgets, ContentRules.NONE, List.of()));
        assertDenied(policy, act(SEARCH.tenant("acme")).bits(8), "EF-023", "b", "allows 7", "uses 8");
        assertDenied(policy, act(SEARCH.tenant("acme")).bits(23), "EF-023", "b", "allows 7", "uses 23");
        assertDenied(policy, act(SEARCH), "EF-012", "a", "'budget' is per tenant");
    }

    @Test
    void durabilityIsProcessOnlyIfEveryAllowSaysSo() throws Refusal {
        Policy policy = policy(allow("fast", "durability: process"), allow("safe", "dtype: F16"));
        assertThat(policy.decide(act(SEARCH).build()))
                .isEqualTo(new Grant(
                        List.of("fast"),
                        List.of(),
                        Scope.ANY_PRECISION,
                        Durability.PROCESS,
                        List.of(),
                        ContentRules.NONE,
                        List.of()));
        assertThat(policy.decide(act(SEARCH).dtype("F16").build()).durability()).isEqualTo(Durability.DISK);
    }

    @Test
    void precisionThatWasNotMeasuredMeetsNoLimit() {
        Policy policy = policy(allow("a", "dtype: F32, precision: {mantissa_bits: 23}"));
        assertDenied(policy, act(SEARCH).bits(Measurement.NO_PRECISION), "EF-023", "a", "not measured");
    }

    @Test
    void exactValuesCannotPassAsANarrowerType() {
        Policy policy = policy(allow("a", "dtype: F32, shape: 384, precision: {mantissa_bits: 7}"));
        assertDenied(policy, act(SEARCH).dtype("BF16").shape(768L), "EF-012", "a", "'dtype'");
    }

    @Test
    void anAllowNeedsNoDestinationWhereNoDataLeaves() throws Refusal {
        Policy policy = policy("{name: a, effect: allow, class: MCP_CALL}");
        assertThat(allowedBy(policy, act(SEARCH).consequence(ConsequenceClass.MCP_CALL)))
                .containsExactly("a");
    }

    @Test
    void amongAThousandRulesATenantMeetsItsOwn() throws Refusal {
        Policy policy = policy(IntStream.range(0, 1000)
                .mapToObj(i -> allow("r" + i, "tenant: t" + i + ", model: m" + i))
                .toArray(String[]::new));
        assertThat(allowedBy(policy, act(SEARCH.tenant("t777").model("m777")))).containsExactly("r777");
        assertDenied(policy, act(SEARCH.tenant("t777").model("m1")), "EF-012", "r777", "'m777'", "'m1'");
    }

    @Test
    void aHostileNameReachesADenialEscapedAndClipped() {
        Acts act = act(SEARCH)
                .with("tool", new Value.Text("\u001b[2J\n" + "x".repeat(900)))
                .consequence(ConsequenceClass.TOOL_INVOKE);
        assertDenied(
                policy("{name: a, effect: allow, class: TOOL_INVOKE, tool: refund}"),
                act,
                "EF-012",
                "a",
                "'\\u001B[2J\\u000Axx",
                "x...'");
    }
}
