package dev.holdgate.generation;

import static dev.holdgate.Generation.FinishReason.LENGTH;
import static dev.holdgate.Generation.FinishReason.STOP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Retry;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Token;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.AnswerStream;
import dev.holdgate.spi.AnswerStream.Channel;
import dev.holdgate.spi.AnswerStream.Request;
import dev.holdgate.spi.AnswerStream.ToolUse;
import dev.holdgate.spi.Gate;
import dev.holdgate.testkit.Site;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers that a model elsewhere has made. */
class AnswerStreamTest {
    private static final Intent ACME = Intent.to("client").tenant("acme");
    private static final Channel TEXT = Channel.text(0);
    private static final Channel THINKING = Channel.thinking(0);
    private static final String REDACT = "content: [{detect: [us_ssn, card], action: redact}]";

    private final List<AnswerStream.Piece> pieces = new ArrayList<>();

    @TempDir
    Path directory;

    private Site site;

    private static String policy(String terms) {
        return "destinations: {client: {type: caller}}\nrules: [{name: chat, effect: allow, class: DATA_EXPORT, to: client, "
                + terms + "}]";
    }

    private void under(String terms) {
        site = Site.open(directory, policy(terms));
    }

    @AfterEach
    void close() {
        site.close();
    }

    private AnswerStream open(Sampling sampling, String parameters) throws Exception {
        return Gate.of(site.egress()).answer(ACME, new Request(sampling, Json.parse(parameters), "key 7"), pieces::add);
    }

    private AnswerStream open() throws Exception {
        return open(Sampling.random(), "{}");
    }

    private Stream<AnswerStream.Text> texts(Channel channel) {
        return pieces.stream()
                .flatMap(piece -> piece instanceof AnswerStream.Text text
                                && text.channel().equals(channel)
                        ? Stream.of(text)
                        : Stream.empty());
    }

    private String text(Channel channel) {
        return texts(channel).map(AnswerStream.Text::text).reduce("", String::concat);
    }

    private List<Token> tokens() {
        return texts(TEXT).flatMap(text -> text.tokens().stream()).toList();
    }

    private static Token token(String text, String... alternatives) {
        List<Token> others =
                Stream.of(alternatives).map(AnswerStreamTest::token).toList();
        return new Token(77, text.getBytes(UTF_8), 0, OptionalDouble.of(-1.2345678), others);
    }

    private static Outcome.Denied denial(Site.Attempt attempt) {
        return catchThrowableOfType(StreamCutException.class, attempt::run).denial();
    }

    @Test
    void eachTextIsScreenedAsOneWhateverComesInBetweenAndAllAreOneAct() throws Exception {
        under(REDACT);
        String secret = "It is 123-45-6789 ok";
        for (int cut = 0; cut <= secret.length(); cut++) {
            pieces.clear();
            AnswerStream answer = open();
            List<Channel> channels = List.of(THINKING, TEXT, Channel.text(1));
            for (String part : List.of(secret.substring(0, cut), secret.substring(cut))) {
                for (Channel channel : channels) {
                    answer.write(channel, part, List.of());
                }
            }
            answer.end(0, STOP);
            answer.end(1, STOP);

            answer.finish();
            assertThat(channels).extracting(this::text).containsOnly("It is [REDACTED] ok");
        }
        assertThat(site.audit()).hasSize(secret.length() + 1).containsOnly("DATA_EXPORT RELEASED");
        assertThat(site.stored()).contains("key 7");
    }

    @Test
    void aRuleAppliesOnlyInItsPlaces() throws Exception {
        under("content: [{detect: us_ssn, action: redact, in: [thinking]}]");
        AnswerStream answer = open();
        answer.write(THINKING, "123-45-6789 ", List.of());
        answer.write(TEXT, "123-45-6789 ", List.of());
        assertThat(answer.write(new ToolUse(0, "", "f", "[\"123-45-6789\"]"))).isEmpty();
        answer.end(0, STOP);
        answer.finish();

        assertThat(List.of(text(THINKING), text(TEXT))).containsExactly("[REDACTED] ", "123-45-6789 ");
    }

    @Test
    void anEndThatTheModelDidNotChooseHidesMostOfAMatch() throws Exception {
        under(REDACT);
        AnswerStream answer = open();
        for (int candidate = 0; candidate < 3; candidate++) {
            answer.write(Channel.text(candidate), "123-45-678", List.of());
        }
        answer.end(0, STOP);
        answer.end(1, LENGTH);
        answer.finish();

        assertThat(List.of(text(TEXT), text(Channel.text(1)), text(Channel.text(2))))
                .containsExactly("123-45-678", "[REDACTED]", "[REDACTED]");
    }

    @Test
    void aStopStringIsFoundAfterRedactionAndNotInThinking() throws Exception {
        under(REDACT);
        AnswerStream answer = open(Sampling.random().stop(List.of("6789", "END")), "{}");

        assertThat(answer.write(THINKING, "END it ", List.of())).isTrue();
        assertThat(answer.write(TEXT, "123-45-6789 E", List.of())).isTrue();
        assertThat(answer.write(TEXT, "ND more ", List.of())).isFalse();
        assertThat(answer.write(TEXT, "and more ", List.of())).isFalse();
        assertThat(answer.end(0, STOP)).isTrue();
        answer.finish();
        assertThat(List.of(text(THINKING), text(TEXT))).containsExactly("END it ", "[REDACTED] ");
    }

    @Test
    void aToolCallPassesUnchangedOrNotAtAll() throws Exception {
        under("content: [{detect: us_ssn, action: redact}, {name: bad, pattern: BAD, action: deny}]");
        AnswerStream answer = open();
        ToolUse clean = new ToolUse(1, "call_1", "send", "{ \"b\": 1.0, \"a\": \"é\" }");

        assertThat(answer.write(clean)).isEmpty();
        assertThat(answer.write(new ToolUse(0, "", "send", "{\"a\":\"123-45-\\u0036789\"}")))
                .isPresent();
        assertThat(answer.write(new ToolUse(0, "123-45-6789", "send", ""))).isPresent();
        assertThat(answer.write(new ToolUse(0, "", "send", "{\"a\":\"123-45-6789")))
                .isPresent();
        assertThat(denial(() -> answer.write(new ToolUse(0, "", "send", "[\"BAD\"]")))
                        .reason())
                .contains("'bad'");
        assertThat(pieces).containsExactly(clean);
    }

    @Test
    void aPatternCanSpanArgumentsInTheirCanonicalForm() throws Exception {
        under("content: [{name: pair, pattern: '\"a\":1,\"b\":2', action: redact}]");

        assertThat(open().write(new ToolUse(0, "", "send", "{ \"b\": 2, \"a\": 1.0 }")))
                .isPresent();
    }

    @Test
    void logProbabilitiesAreReducedAndKeptOnlyWithTheTextThatTheySpell() throws Exception {
        under(REDACT + ", logprobs: {top: 2, mantissa_bits: 3, otherwise: reduce}");
        AnswerStream answer = open(Sampling.random().logprobs(5), "{}");
        assertThat(answer.logprobs()).hasValue(2);

        answer.write(
                TEXT, "a b ", List.of(token("<think>"), token("a", "a", " 123-45-6789", "c"), token(" b "), token("")));
        answer.write(TEXT, "x ", List.of(token("123-45-6789")));
        answer.write(TEXT, "123-45-", List.of(token("123-45-")));
        answer.write(TEXT, "6789", List.of(token("6789")));
        answer.finish();

        assertThat(text(TEXT)).isEqualTo("a b x [REDACTED]");
        assertThat(tokens()).extracting(Token::text).containsExactly("a", " b ");
        assertThat(tokens()).extracting(Token::logprob).containsOnly(OptionalDouble.of(-1.25));
        assertThat(tokens().getFirst().alternatives()).extracting(Token::text).containsExactly("a");
        assertThat(tokens()).extracting(Token::id).doesNotContain(77);
    }

    @Test
    void withoutTheKeyNoLogProbabilitiesLeave() throws Exception {
        under(REDACT);
        AnswerStream answer = open(Sampling.random().logprobs(5), "{}");
        answer.write(TEXT, "a ", List.of(token("a ")));

        assertThat(answer.logprobs()).isEmpty();
        assertThat(text(TEXT)).isEqualTo("a ");
        assertThat(tokens()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"durability: process", "logprobs: {top: 5}", "logprobs: {top: 5, logit_bias: allow}"})
    void aBiasWithLogProbabilitiesNeedsARuleThatNamesIt(String terms) throws Exception {
        under(terms);
        open(Sampling.random(), "{\"logit_bias\":1}").finish();
        Site.Attempt both =
                () -> open(Sampling.random().logprobs(0), "{\"logit_bias\":1}").finish();

        if (terms.contains("allow")) {
            both.run();
        } else {
            assertThat(denial(both).reason()).contains("logit_bias");
        }
    }

    @Test
    void aConditionReadsTheParameters() throws Exception {
        under("when: args.temperature <= 1.0");

        open(Sampling.random(), "{\"temperature\":1}").finish();
        assertThat(denial(() -> open(Sampling.random(), "{\"temperature\":1.5}"))
                        .code())
                .isEqualTo(Code.SCOPE_MISMATCH);
        assertThat(denial(this::open).code()).isEqualTo(Code.SCOPE_MISMATCH);
    }

    @Test
    void aBudgetOfBytesCountsEverythingAndWhatDoesNotFitUsesItUp() throws Exception {
        under("logprobs: {top: 1}, budget: {bytes: 100, window: 1h}");
        for (int i = 0; i < 2; i++) {
            AnswerStream answer = open(Sampling.random().logprobs(1), "{}");
            answer.write(TEXT, "a", List.of(token("a", "0123456789")));
            answer.write(TEXT, "b", List.of(token("b", "01234")));
            answer.countBytes(7);
            answer.finish();
        }
        AnswerStream last = open();
        last.write(TEXT, "x".repeat(100 - 2 * 40 - 5), List.of());

        assertThat(denial(() -> last.write(TEXT, "123456", List.of())).retry()).isInstanceOf(Retry.After.class);
        assertThat(denial(this::open).retry()).isInstanceOf(Retry.After.class);
    }

    @Test
    void aBudgetOfTokensCountsPiecesOrTheModelsNumberIfThatIsMore() throws Exception {
        under("budget: {tokens: 100, window: 1h}");
        AnswerStream first = open();
        first.write(TEXT, "one piece", List.of());
        first.write(THINKING, "another", List.of());
        first.countTokens(1);
        assertThat(first.tokenCount()).isEqualTo(2);
        first.countTokens(97);
        first.finish();

        AnswerStream second = open();
        second.countTokens(3);
        assertThat(denial(() -> second.countTokens(4)).retry()).isInstanceOf(Retry.After.class);
        assertThat(denial(this::open).retry()).isInstanceOf(Retry.After.class);
    }

    @Test
    void aReloadBindsWhatEveryTextHoldsBack() throws Exception {
        under(REDACT);
        AnswerStream answer = open();
        answer.write(THINKING, "123-45", List.of());
        answer.write(TEXT, "123-45", List.of());
        Files.writeString(
                directory.resolve("policy.yaml"),
                "version: 1\n" + policy("content: [{name: n, pattern: '\\d+-\\d+', action: redact, mark: N}]"));
        site.ped().reload();
        answer.end(0, STOP);
        answer.finish();

        assertThat(List.of(text(THINKING), text(TEXT))).containsOnly("N");
    }
}
