package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.cli.StreamSite.Ended;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A policy that tells tiers apart by a label, through each command that meets it. */
class TiersTest {
    private static final String POLICY = """
            version: 1
            destinations:
              client: {type: directory, path: out}
            rules:
              - name: free-chat
                effect: allow
                class: DATA_EXPORT                       # text streams and generations
                to: client
                labels: {tier: free}                     # a selector over Intent.label("tier", "free"); act.labels in a condition
                logprobs: {top: 5, mantissa_bits: 7, otherwise: reduce}    # without this key, none leave
                budget: {tokens: 100000, per: tenant, window: 1d}
                content:
                  - {detect: [email, phone, us_ssn, card, iban, ip_address, secrets], action: redact}
                  - {name: ours, gitleaks: gitleaks.toml, action: deny}
                  - {name: order, pattern: 'ORD-\\d+', action: redact, mark: '[ORDER]', in: [text, tool_results]}
                message: Free accounts cannot do that.   # what a model or client is told of this rule's denials
              - {name: trial, effect: allow, class: DATA_EXPORT, to: client, labels: {tier: trial}, logprobs: {top: 1}, budget: {tokens: 5, window: 1h}}
            """;

    private StreamSite site;

    @BeforeEach
    void writePolicy(@TempDir Path directory) throws IOException {
        site = StreamSite.in(directory);
        Files.writeString(site.policy(), POLICY);
        Files.writeString(directory.resolve("gitleaks.toml"), "[[rules]]\nid = 'key'\nregex = 'KEY-[0-9]{9}'\n");
    }

    private Ended stream(String text, String options) {
        return site.run(
                new ByteArrayInputStream(text.getBytes(UTF_8)), "client", "chat", (Object[]) options.split(" "));
    }

    private Run holdgate(String words) {
        return Run.holdgate(Stream.of(words.split(" "))
                .map(word -> word.equals("P") ? site.policy() : word.equals("S") ? site.state() : word)
                .toArray());
    }

    @Test
    void anAuditorJoinsARequestsActs() {
        assertThat(stream("one", "--tenant a --label tier=free --label plan=a=b --request r-1")
                        .status())
                .isZero();
        assertThat(stream("two", "--tenant a --label tier=free --request r-2").status())
                .isZero();
        assertThat(stream("three", "--tenant a --request r-1").err()).contains("has no label 'tier'");

        assertThat(holdgate("audit list --state S --request r-1 --json").json())
                .map(act ->
                        act.get("outcome").asText() + " " + act.get("request").asText() + " " + act.get("labels"))
                .containsExactly("released r-1 {\"plan\":\"a=b\",\"tier\":\"free\"}", "denied r-1 null");
        assertThat(holdgate("audit list --state S --label tier=free --label plan=a=b")
                        .out())
                .hasLineCount(1)
                .contains("label plan=a=b, label tier=free, request r-1");
    }

    @Test
    void aSpentBudgetOfTokensDeniesTheOpeningAndIsInTheReport() {
        assertThat(stream("12345", "--label tier=trial").status()).isZero();

        Ended next = stream("", "--label tier=trial");

        assertThat(next.status()).isEqualTo(3);
        assertThat(next.err()).contains("EF-012 (trial)", "5 tokens in 1h has 0 left");
        assertThat(holdgate("audit report --state S --policy P").out()).contains("5 tokens", "100%");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            --label tier                          | KEY=VALUE
            --label tier=                         | 'tier' is empty
            --label =free                         | a label's key
            --label tier=free --label tier=paid   | given twice
            """)
    void aBadLabelIsBadInput(String options, String cause) {
        Ended run = stream("text", options);

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(cause);
    }

    @Test
    void explainShowsTheTerms() {
        String act = "policy explain P class=DATA_EXPORT to=client tenant=a logprobs=20 ";

        assertThat(holdgate(act + "--label tier=free").out())
                .isEqualTo(holdgate(act + "labels.tier=free").out())
                .contains(
                        "yes    the label 'tier' is 'free'",
                        "log probabilities of the top 5, at 7 mantissa bits",
                        "the budget of 'free-chat', 100000 tokens per tenant in 24h");
        assertThat(holdgate(act + "labels.tier=trial").out()).contains("deny: EF-023 (trial)", "asks for 20");
    }

    @Test
    void casesGiveLabelsAndExpectLogProbabilities() throws IOException {
        Files.writeString(site.root().resolve("policy.test.yaml"), """
                version: 1
                defaults: {class: DATA_EXPORT, to: client, tenant: a, labels: {tier: free}}
                cases:
                  - {name: free, act: {logprobs: 20}, expect: {effect: allow, logprobs: {top: 5, mantissa_bits: 7}, budget: free-chat}}
                  - {name: trial, act: {labels: {tier: trial}}, expect: {effect: allow, logprobs: none}}
                  - {name: unlabelled, without: labels, expect: {effect: deny, code: EF-012}}
                """);

        assertThat(holdgate("policy test P --json").json())
                .map(line -> line.path("mismatch").asText())
                .containsExactly("", "logprobs: expected none, but got {top: 1, mantissa_bits: 23}", "");
    }

    @Test
    void checkWarnsOfARuleThatWithholdsAnothersLogProbabilities() throws IOException {
        holdgate("policy check --strict P").assertExited(0);
        Files.writeString(
                site.policy(),
                POLICY
                        + "  - {name: all, effect: allow, class: DATA_EXPORT, to: client, labels: {tier: [free, paid]}}\n");

        assertThat(holdgate("policy check P").err())
                .hasLineCount(1)
                .contains("'free-chat' can never release log probabilities: 'all' (line 18)");
    }
}
