package dev.holdgate.cli.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Custody;
import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.PolicyFiles;
import dev.holdgate.ped.internal.policy.rule.Grant;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.state.Budget;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyCallTermsTest extends PolicyFiles {
    private static final String EXPORT = "{name: %s, effect: allow, class: DATA_EXPORT, to: partner, %s}";

    private static Descriptor call(ConsequenceClass kind, Map<String, Value> attributes, String arguments)
            throws Refusal {
        return new Descriptor(
                new ActId(new UUID(1, 2), 1),
                Intent.to("partner"),
                new Endpoint("http", "there", null),
                new Subject(kind, Custody.HOST, 1, null, attributes, Json.parse(arguments)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        fields: {a: {grid: 0}}                                  | more than zero
        fields: {a: {grid: '0,1'}}                              | not a plain number
        fields: {a: {grid: 1, last: 2}}                         | exactly one
        fields: {a: {aggregate: mean}}                          | 'min_group' is missing
        fields: {a: {buckets: [2, 1]}}                          | must ascend
        fields: {a: keep, a.b: month}                           | listed too
        fields: {a..b: keep}                                    | is no field
        fields: {a: kep}                                        | keep
        disclosures: {subject: s, acts: 1, window: 1d}          | needs 'fields'
        spending: {currency: EUR, amount: 1, window: 1d}        | PAYMENT or TOOL_INVOKE alone
        """)
    void aMistakeIsNamed(String terms, String message) {
        assertThat(onlyProblem(text(EXPORT.formatted("r", terms))).message()).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {currency: eur, amount: 1, window: 1d}                                           | three capitals
        {currency: EUR, amount: 12.50, window: 1d}                                       | whole number
        [{currency: EUR, amount: 1, window: 1d}, {currency: EUR, amount: 9, window: 7d}] | has a limit already
        """)
    void aMistakeInALimitIsNamed(String limits, String message) {
        assertThat(onlyProblem(text("{name: r, effect: allow, class: PAYMENT, spending: " + limits + "}"))
                        .message())
                .contains(message);
    }

    @Test
    void anExportMustBeInTheFormOfAllItsRulesTogether() throws Refusal {
        Policy both = policy(
                EXPORT.formatted("a", "fields: {x: keep, y: {last: 4}, z: {aggregate: sum, min_group: 5}}"),
                EXPORT.formatted("b", "fields: {x: month, y: {last: 2}}"),
                EXPORT.formatted("c", "fields: {x: drop}, when: has(args.other)"));
        Json form = both.termValue("fields", call(ConsequenceClass.DATA_EXPORT, Map.of(), "{}"));

        assertThat(form.text()).isEqualTo("""
                {"listed":{"x":["month"],"y":["last","2"],"z":["drop"]},"min_group":5,"subjects":[]}""");
        Map<String, Value> marked = Map.of("fields", new Value.Text(Call.digestOf(form)));
        assertThat(both.decide(call(ConsequenceClass.DATA_EXPORT, marked, "{}")).rules())
                .containsExactly("a", "b");
        assertThatThrownBy(() -> both.decide(call(ConsequenceClass.DATA_EXPORT, marked, "{\"other\":1}")))
                .hasMessageStartingWith("EF-023 (policy:fields)");
        assertThatThrownBy(() -> both.decide(call(ConsequenceClass.DATA_EXPORT, Map.of(), "{}")))
                .hasMessageStartingWith("EF-023 (a)");
    }

    @Test
    void aPaymentCarriesTheMarksAndBudgetsOfEveryRule() throws Refusal {
        Policy policy = policy(
                "{name: a, effect: allow, class: PAYMENT, once: {args: payee, window: 1h}}",
                "{name: b, effect: allow, class: PAYMENT, spending: {currency: EUR, amount: 9, per: payer, window: 1d}}");
        String payment = "{\"amount\":5,\"currency\":\"EUR\",\"payer\":\"A-1\",\"payee\":\"%s\"}";

        Grant grant = policy.decide(call(ConsequenceClass.PAYMENT, Map.of(), payment.formatted("DE 89")));

        assertThat(grant.budgets())
                .containsExactly(
                        new Budget("b:spending-EUR-payer", "a1", 9, Budget.UNLIMITED, Duration.ofDays(1), 5L, true));
        assertThat(grant.marks())
                .hasSize(1)
                .isEqualTo(policy.decide(call(ConsequenceClass.PAYMENT, Map.of(), payment.formatted("de89")))
                        .marks());
        assertThatThrownBy(() -> policy.decide(call(ConsequenceClass.PAYMENT, Map.of(), "{\"amount\":5}")))
                .hasMessageStartingWith("EF-012");
    }

    @Test
    void aPaymentThatARulesTermsCannotCountIsDenied() throws Refusal {
        Descriptor payment = call(
                ConsequenceClass.PAYMENT,
                Map.of(),
                "{\"amount\":5,\"currency\":\"EUR\",\"payer\":\"A\",\"payee\":\"B\"}");

        Map.of(
                        "once: {args: order, window: 1h}", "lacks one",
                        "spending: {currency: USD, amount: 9, window: 1d}", "only payments in",
                        "spending: {currency: EUR, amount: 9, per: tenant, window: 1d}", "has no tenant")
                .forEach((terms, reason) -> assertThatThrownBy(
                                () -> policy("{name: r, effect: allow, class: PAYMENT, " + terms + "}")
                                        .decide(payment))
                        .hasMessageStartingWith("EF-012 (r)")
                        .hasMessageContaining(reason));
    }

    @Test
    void anExportCountsOnceForEachOfItsSubjectsAndMustNameThem() throws Refusal {
        Policy policy =
                policy(EXPORT.formatted("r", "fields: {id: keep}, disclosures: {subject: id, acts: 3, window: 1d}"));
        Json form = policy.termValue("fields", call(ConsequenceClass.DATA_EXPORT, Map.of(), "{}"));
        Map<String, Value> marked = Map.of("fields", new Value.Text(Call.digestOf(form)));

        assertThat(policy.decide(call(ConsequenceClass.DATA_EXPORT, marked, "{\"subjects\":{\"id\":[7,8,7]}}"))
                        .budgets())
                .map(Budget::tenant)
                .containsExactly("7", "8");
        assertThatThrownBy(() -> policy.decide(call(ConsequenceClass.DATA_EXPORT, marked, "{}")))
                .hasMessageContaining("which the act does not give");
    }

    @Test
    void onceFoldsTheSpellingOfAccountsAndOfNothingElse() throws Refusal {
        Policy policy = policy("{name: a, effect: allow, class: PAYMENT, once: {args: [payer, note], window: 1h}}");

        Grant grant = policy.decide(call(ConsequenceClass.PAYMENT, Map.of(), "{\"payer\":\"DE 89\",\"note\":\"A b\"}"));

        assertThat(grant.marks().getFirst().texts().getFirst()).contains("de89", "A b");
    }
}
