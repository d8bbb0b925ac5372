package dev.holdgate.generation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.holdgate.Code;
import dev.holdgate.DType;
import dev.holdgate.Decoder;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Tensor;
import dev.holdgate.Token;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One request's text, tokens and end. */
class AnswersTest {
    private static final String POLICY = """
            destinations:
              client: {type: caller}
              files: {type: directory, path: out}
            rules:
              - name: chat
                effect: allow
                class: DATA_EXPORT
                to: [client, files]
                purpose: chat
                logprobs: {top: 5, mantissa_bits: 7, otherwise: reduce}
                content:
                  - {detect: [email, us_ssn, card, secrets], action: redact}
                  - {name: word, pattern: 'FORBIDDEN', action: deny}
              - {name: plain, effect: allow, class: DATA_EXPORT, to: client, purpose: plain}
            """;
    private static final Intent CHAT = Intent.to("client").purpose("chat");
    private static final List<String> EMAIL = List.of("Write", " to", " jo", "hn@ac", "me.", "com", " today", ".");
    private static final List<String> SSN = List.of("It", " is", " ", "536", "-90", "-43", "99", " now");

    @TempDir
    Path directory;

    private Site site;
    private Script script;
    private Decoder decoder;
    private final Answer answer = new Answer();

    @BeforeEach
    void open() throws IOException {
        Files.createDirectories(directory.resolve("out"));
        site = Site.open(directory, POLICY);
        use(Stream.of(EMAIL, SSN, List.of("xy", " FORB", "IDDEN", "\n", "\nUser", ":"))
                .flatMap(List::stream)
                .toList());
    }

    private void use(List<String> pieces) {
        script = new Script(pieces);
        decoder = site.egress().decoder(script.vocabulary());
    }

    @AfterEach
    void close() {
        assertThat(site.egress().fault()).isEmpty();
        site.close();
    }

    private Generation say(Sampling sampling, List<String> pieces) throws StreamCutException {
        Generation request = decoder.open(CHAT, sampling, answer);
        script.say(decoder, request, pieces);
        var _ = script.step(decoder, request, Script.STOP);
        return request;
    }

    @Test
    void noTokenOfARedactedSpanLeaves() throws Exception {
        Generation request = say(Sampling.greedy().logprobs(5), EMAIL);

        assertThat(answer.whole()).isEqualTo("Write to [REDACTED] today.");
        assertThat(answer.tokens()).extracting(Token::text).containsExactly("Write", " to", " today", ".");
        assertThat(answer.tokens()).extracting(Token::offset).containsExactly(0L, 5L, 19L, 25L);
        assertThat(answer.tokens().getFirst().alternatives())
                .extracting(Token::text)
                .containsExactly("Write", "?");
        assertThat(request.finishReason()).contains(Generation.FinishReason.STOP);
        assertThat(request.tokenCount()).isEqualTo(EMAIL.size() + 1);
        assertThat(site.stored()).doesNotContain("acme", "Write");
    }

    @Test
    void logProbabilitiesAreTrueOnesRoundedAsThePolicySays() throws Exception {
        Generation request = decoder.open(
                CHAT, Sampling.random().temperature(0.01).seed(1).logprobs(20).maxTokens(1), answer);
        var _ = script.step(decoder, request, '!', '?', ',', ';', '(', ')', '=');

        assertThat(answer.whole()).isEqualTo("!");
        double total =
                IntStream.range(0, 7).mapToDouble(i -> Math.exp(-0.7 * i)).sum();
        List<Token> alternatives = answer.tokens().getFirst().alternatives();
        assertThat(alternatives).hasSize(5);
        for (int i = 0; i < 5; i++) {
            double given = alternatives.get(i).logprob().orElseThrow();
            assertThat(given).isCloseTo(-0.7 * i - Math.log(total), withinPercentage(100.0 / 256));
            assertThat(Float.floatToRawIntBits((float) given) & 0xffff).isZero();
        }
    }

    @Test
    void withoutTheKeyNoLogProbabilityLeaves() throws Exception {
        Generation request = decoder.open(
                CHAT.purpose("plain"), Sampling.greedy().logprobs(5).maxTokens(1), answer);
        script.say(decoder, request, List.of("It"));

        assertThat(answer.whole()).isEqualTo("It");
        assertThat(answer.tokens().getFirst().logprob()).isEmpty();
        assertThat(answer.tokens().getFirst().alternatives()).isEmpty();
    }

    @Test
    void anAlternativeThatWouldSpellAMatchIsDropped() throws Exception {
        Generation request = decoder.open(CHAT, Sampling.greedy().logprobs(5), answer);
        script.say(decoder, request, SSN.subList(0, 6));
        var _ = script.step(decoder, request, script.id("xy"), script.id("99"), script.id(" now"));
        var _ = script.step(decoder, request, script.id(" FORB"));
        var _ = script.step(decoder, request, '!', script.id("IDDEN"));
        var _ = script.step(decoder, request, Script.STOP);

        assertThat(answer.whole()).isEqualTo("It is 536-90-43xy FORB!");
        assertThat(answer.tokens().stream()
                        .flatMap(token -> token.alternatives().stream())
                        .map(Token::text))
                .contains("xy", " now", "!")
                .doesNotContain("99", "IDDEN");
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 6, 7})
    void aLimitOnTokensCannotFlushMostOfASecret(int limit) throws Exception {
        Generation request = say(Sampling.greedy().logprobs(2).maxTokens(limit), SSN);

        assertThat(answer.whole()).isEqualTo("It is [REDACTED]");
        assertThat(answer.tokens()).extracting(Token::text).containsExactly("It", " is", " ");
        assertThat(request.finishReason()).contains(Generation.FinishReason.LENGTH);
        assertThat(request.tokenCount()).isEqualTo(limit);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "４５３２０１５１１２８３０３６６",
                "4532\u00a00151\u00a01283\u00a00366",
                "4532&nbsp;0151&nbsp;1283&nbsp;036&#54;",
                "4532 0151 1283 036\\u0036"
            })
    void norCanALimitWithinACharacterOrAnEscape(String card) throws Exception {
        byte[] bytes = ("Pay " + card).getBytes(UTF_8);
        for (int limit = 1; limit <= bytes.length; limit++) {
            Answer got = new Answer();
            Generation request = decoder.open(CHAT, Sampling.greedy().maxTokens(limit), got);
            for (int i = 0; i < limit; i++) {
                var _ = script.step(decoder, request, bytes[i] & 0xff);
            }

            assertThat(got.whole().chars().filter(Character::isDigit).count())
                    .as(got.text())
                    .isLessThanOrEqualTo(8);
            assertThat(got.tokens().size()).isLessThanOrEqualTo(got.text().getBytes(UTF_8).length);
        }
    }

    @Test
    void anEngineThatFinishesCannotEither() throws Exception {
        Generation request = decoder.open(CHAT, Sampling.greedy(), answer);
        script.say(decoder, request, SSN.subList(0, 6));
        request.finish();

        assertThat(request.state()).isEqualTo(Generation.State.ENDED);
        assertThat(answer.whole()).isEqualTo("It is [REDACTED]");
    }

    @Test
    void aLimitLeavesAnOrdinaryLastWord() throws Exception {
        say(Sampling.greedy().maxTokens(2), List.of("Write", " today"));

        assertThat(answer.whole()).isEqualTo("Write today");
    }

    /** Whether the guess is right or wrong, the client gets the same chunks. */
    @ParameterizedTest
    @ValueSource(strings = {"4399", "4398", "536-9", "537-9", "99 n"})
    void aStopStringCannotCutASecretOrTestIt(String guess) throws Exception {
        say(Sampling.greedy().stop(List.of(guess)), SSN);

        assertThat(answer.whole()).isEqualTo("It is [REDACTED] now");
    }

    @Test
    void aStopStringEndsTheAnswerBeforeWhatWouldDenyIt() throws Exception {
        Generation request = say(
                Sampling.greedy().stop(List.of("\nUser:", "zzz")),
                List.of("It", "\n", " is", "\nUser", ":", " FORB", "IDDEN"));

        assertThat(answer.whole()).isEqualTo("It\n is");
        assertThat(answer.tokens()).extracting(Token::text).containsExactly("It", "\n", " is");
        assertThat(request.finishReason()).contains(Generation.FinishReason.STOP);
        assertThat(request.tokenCount()).isEqualTo(5);
    }

    @Test
    void aMatchThatDeniesLeavesNoToken() throws Exception {
        Generation request = say(Sampling.greedy().logprobs(2), List.of("It", " is", " FORB", "IDDEN", " now"));

        assertThat(answer.cut().code()).isEqualTo(Code.SCOPE_MISMATCH);
        assertThat(answer.text()).doesNotContain("F");
        assertThat(answer.tokens()).extracting(Token::text).containsExactly("It", " is");
        assertThat(request.finishReason()).isEmpty();
    }

    @Test
    void aTokenMayEndWithinACharacterOrBeNoText() throws Exception {
        Generation request = decoder.open(CHAT, Sampling.greedy(), answer);
        for (int token : new int[] {0xf0, 0x9f, 0x98, 0x80, ' ', 0xe2, '!', 0xc3, Script.STOP}) {
            var _ = script.step(decoder, request, token);
        }

        assertThat(answer.whole()).isEqualTo("\uD83D\uDE00 \uFFFD!\uFFFD");
        assertThat(answer.tokens()).extracting(Token::offset).containsExactly(0L, 0L, 0L, 0L, 1L, 2L, 3L, 4L);
    }

    @Test
    void anEngineMaySampleForItself() throws Exception {
        Generation request = decoder.open(CHAT, Sampling.greedy().logprobs(1), answer);
        assertThat(decoder.accept(new int[] {script.id("It")}, List.of(request)).token(0))
                .hasValue(script.id("It"));
        float[] row = script.row('?', script.id(" is"));
        var _ = decoder.accept(
                Tensor.onHost(MemorySegment.ofArray(new long[] {script.id(" is")}), DType.I64, 1),
                Tensor.of(row, 1, row.length),
                List.of(request));
        var _ = decoder.accept(new int[] {Script.STOP}, List.of(request));

        assertThat(answer.whole()).isEqualTo("It is");
        assertThat(answer.tokens().getFirst().logprob()).isEmpty();
        assertThat(answer.tokens().getLast().logprob().orElseThrow())
                .isCloseTo(-0.7 - Math.log(1 + Math.exp(-0.7)), within(0.01));
        assertThat(answer.tokens().getLast().alternatives())
                .extracting(Token::text)
                .containsExactly("?");
    }

    @Test
    void textAloneGoesToADirectory() throws Exception {
        Generation request = decoder.open(
                Intent.to("files").purpose("chat"), Sampling.greedy().maxTokens(EMAIL.size()));
        script.say(decoder, request, EMAIL);

        assertThat(request.outcome().join().path().orElseThrow()).hasContent("Write to [REDACTED] today.");
    }

    /** A stream of the whole text is the reference. */
    @Test
    void howeverATextIsCutIntoTokensNoPartOfASecretLeaves() throws Exception {
        SplittableRandom random = new SplittableRandom(16);
        List<String> secrets = List.of("zq@qz.cz", "536-90-4399", "4111 1111 1111 1111");
        List<String> words = List.of("the ", "café ", "\uD83D\uDE00 ", "and\n", "so, ", "**a** ");
        for (int run = 0; run < 200; run++) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < 8; i++) {
                text.append(words.get(random.nextInt(words.size())));
                text.append(random.nextInt(3) == 0 ? secrets.get(random.nextInt(secrets.size())) + " is " : "");
            }
            int[] points = text.codePoints().toArray();
            List<String> pieces = new ArrayList<>();
            for (int at = 0, length; at < points.length; at += length) {
                length = Math.min(points.length - at, 1 + random.nextInt(6));
                pieces.add(new String(points, at, length));
            }
            decoder.close();
            use(pieces);
            Answer got = new Answer();
            String stop = run % 2 == 0 ? "\nso" : "never";
            Generation request =
                    decoder.open(CHAT, Sampling.greedy().logprobs(2).stop(List.of(stop)), got);
            script.say(decoder, request, pieces);
            var _ = script.step(decoder, request, Script.STOP);

            String expected =
                    secrets.stream().reduce(text.toString(), (all, secret) -> all.replace(secret, "[REDACTED]"));
            assertThat(got.whole())
                    .isEqualTo(expected.contains(stop) ? expected.substring(0, expected.indexOf(stop)) : expected);
            for (Token token : got.tokens()) {
                assertThat(got.text().substring(got.text().offsetByCodePoints(0, (int) token.offset())))
                        .startsWith(token.text());
                assertThat(token.alternatives())
                        .allSatisfy(each -> assertThat(each.text()).doesNotContainPattern("[zq@.\\d-]"));
            }
            if (expected.contentEquals(text) && !expected.contains(stop)) {
                assertThat(got.tokens()).extracting(Token::text).isEqualTo(pieces);
            }
        }
    }
}
