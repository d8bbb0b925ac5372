package dev.holdgate.ped.internal.policy;

import static dev.holdgate.ped.internal.policy.Acts.SEARCH;
import static dev.holdgate.ped.internal.policy.Acts.act;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.spi.state.Budget;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A rule's {@code logprobs}, and its budget of tokens. */
class PolicyGenerationTest extends PolicyFiles {
    private static final String CONTENT = "content: {name: n, pattern: x, action: redact, in: text}";

    private static String chat(String name, String more) {
        return "{name: " + name + ", effect: allow, class: DATA_EXPORT, to: partner, " + more + "}";
    }

    private static Acts stream(Intent intent) {
        return act(intent).consequence(ConsequenceClass.DATA_EXPORT).with(Subject.STREAM_MILLIS, new Value.Whole(1000));
    }

    private static Acts asking(long top) {
        return stream(SEARCH).with(Subject.LOGPROBS, new Value.Whole(top));
    }

    private static LogprobLimit granted(Policy policy, Acts act) throws Refusal {
        return policy.decide(act.build()).content().logprobs();
    }

    @Test
    void withoutTheKeyTheTextLeavesAlone() throws Refusal {
        ContentRules content =
                policy(chat("a", "purpose: search")).decide(asking(5).build()).content();

        assertThat(content.logprobs()).isEqualTo(LogprobLimit.NONE);
        assertThat(content.digest()).isNull();
    }

    @Test
    void aRequestForTooManyIsDeniedOrReduced() throws Refusal {
        Policy denying = policy(chat("a", "logprobs: {top: 5}"));
        Policy reducing = policy(chat("a", "logprobs: {top: 5, mantissa_bits: 7, otherwise: reduce}"));

        assertThat(granted(denying, asking(5))).isEqualTo(new LogprobLimit(5, 23));
        assertThat(allowedBy(denying, stream(SEARCH))).containsExactly("a");
        assertDenied(denying, asking(6), "EF-023", "a", "allows the top 5", "asks for 6");
        assertThat(granted(reducing, asking(20))).isEqualTo(new LogprobLimit(5, 7));
    }

    @Test
    void everyRuleThatAppliesBinds() throws Refusal {
        String few = chat("few", "logprobs: {top: 2, otherwise: reduce}, " + CONTENT);
        Policy both = policy(few, chat("coarse", "logprobs: {top: 10, mantissa_bits: 3}"));

        assertThat(granted(both, asking(10))).isEqualTo(new LogprobLimit(2, 3));
        assertThat(both.decide(asking(10).build()).content().rules()).hasSize(1);
        assertDenied(both, asking(11), "EF-023", "coarse", "top 10");
        assertThat(granted(policy(few, chat("plain", "purpose: search")), asking(1)))
                .isEqualTo(LogprobLimit.NONE);
    }

    @Test
    void onlyAStreamIsGrantedAny() throws Refusal {
        Policy policy = policy(chat("a", "logprobs: {top: 5}"));

        assertThat(policy.decide(stream(SEARCH).without(Subject.STREAM_MILLIS).build())
                        .content()
                        .digest())
                .isNull();
    }

    @Test
    void theLimitIsInTheDigestAndTravelsWithTheRules() throws Exception {
        List<Digest> digests = new ArrayList<>();
        for (String terms : List.of(
                CONTENT,
                CONTENT + ", logprobs: {top: 0}",
                CONTENT + ", logprobs: {top: 0, mantissa_bits: 0}",
                "logprobs: {top: 0}",
                "logprobs: {top: 1}")) {
            ContentRules own =
                    policy(chat("a", terms)).decide(asking(0).build()).content();
            ContentRules sent = new PatternCompiler()
                    .read(new CborReader(own.write(new CborWriter()).toBytes()));
            assertThat(sent.digest()).isEqualTo(own.digest());
            assertThat(sent.in(Place.THINKING).logprobs()).isEqualTo(own.logprobs());
            digests.add(own.digest());
        }
        assertThat(digests).doesNotContainNull().doesNotHaveDuplicates();
    }

    @Test
    void tokensHaveABudgetOfTheirOwnUnderTheRulesName() throws Refusal {
        Policy policy = policy(
                chat("a", "budget: {tokens: 9, bytes: 1kB, acts: 2, per: tenant, window: 1d}"),
                chat("b", "budget: {tokens: 7, window: 1h}"));

        assertThat(policy.decide(stream(SEARCH.tenant("acme")).build()).budgets())
                .extracting(budget -> budget.label().rule(), Budget::tenant, Budget::countsTokens, Budget::maxBytes)
                .containsExactly(
                        tuple("a", "acme", false, 1000L), tuple("a", "acme", true, 9L), tuple("b", null, true, 7L));
        assertDenied(
                policy(chat("a", "budget: {tokens: 9, per: tenant, window: 1d}")),
                stream(SEARCH),
                "EF-012",
                "a",
                "no tenant");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            allow  | class: DATA_EXPORT, logprobs: 5                                 | as in {top: 5}
            allow  | class: DATA_EXPORT, logprobs: false                             | leave the key out
            allow  | class: DATA_EXPORT, logprobs: {mantissa_bits: 7}                | 'top' is missing
            allow  | class: DATA_EXPORT, logprobs: {top: 5, bits: 7}                 | unknown key 'bits'
            allow  | class: DATA_EXPORT, logprobs: {top: 21}                         | from 0 to 20
            allow  | class: DATA_EXPORT, logprobs: {top: 5, mantissa_bits: 24}       | from 0 to 23
            allow  | class: DATA_EXPORT, logprobs: {top: 5, otherwise: clamp}        | one of deny, reduce
            allow  | class: DATA_EXPORT, verb: POST, logprobs: {top: 5}              | is about calls
            allow  | class: ACCELERATOR_EGRESS, logprobs: {top: 5}                   | only to generations
            allow  | class: [DATA_EXPORT, ACCELERATOR_EGRESS], logprobs: {top: 5}    | only to generations
            allow  | class: TOOL_INVOKE, logprobs: {top: 5}                          | only to generations
            review | logprobs: {top: 5}                                              | needs the class
            deny   | class: DATA_EXPORT, logprobs: {top: 5}                          | a deny rule
            allow  | class: ACCELERATOR_EGRESS, budget: {tokens: 5, window: 1h}      | only to text
            allow  | class: DATA_EXPORT, budget: {tokens: 100k, window: 1h}          | plain digits
            allow  | class: DATA_EXPORT, budget: {token: 5, window: 1h}              | did you mean 'tokens'
            allow  | class: DATA_EXPORT, budget: {tokens: 5}                         | 'window' is missing
            """)
    void aKeyThatCouldNotApplyIsRefusedWithItsCause(String effect, String written, String cause) {
        String rule = "{name: a, effect: " + effect + ", to: partner, " + written + "}";

        assertThat(onlyProblem(text(rule)).message()).contains(cause);
    }
}
