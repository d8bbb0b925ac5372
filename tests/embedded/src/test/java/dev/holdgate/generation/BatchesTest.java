package dev.holdgate.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.DType;
import dev.holdgate.Decoder;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Tensor;
import dev.holdgate.Token;
import dev.holdgate.ped.Revocation;
import dev.holdgate.testkit.Site;
import java.lang.foreign.MemorySegment;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Requests beside each other. */
class BatchesTest {
    private static final String POLICY = """
            destinations:
              client: {type: caller}
            rules:
              - name: chat
                effect: allow
                class: DATA_EXPORT
                to: client
                purpose: chat
                logprobs: {top: 5, otherwise: reduce}
            """;
    private static final Intent CHAT = Intent.to("client").purpose("chat");

    @TempDir
    Path directory;

    private final Script script = new Script(List.of());
    private Site site;
    private Decoder decoder;

    @BeforeEach
    void open() {
        site = Site.open(directory, POLICY);
        decoder = site.egress().decoder(script.vocabulary());
    }

    @AfterEach
    void close() {
        assertThat(site.egress().fault()).isEmpty();
        site.close();
    }

    private Generation open(String tenant, Answer answer) throws StreamCutException {
        return decoder.open(CHAT.tenant(tenant), Sampling.greedy().logprobs(5), answer);
    }

    /** Steps a request beside another for as long as it runs, and requires that it gets every token. */
    private void passBeside(Generation troubled, int steps) throws StreamCutException {
        Answer answer = new Answer();
        Generation other = open("other", answer);
        for (int i = 0; i < steps; i++) {
            Site.await(() -> other.state() == Generation.State.RUNNING);
            assertThat(script.stepAll(decoder, List.of(troubled, other), 'a')[1])
                    .isEqualTo('a');
        }
        other.finish();
        assertThat(answer.whole()).isEqualTo("a".repeat(steps));
    }

    @Test
    void aRequestsTokensDependOnNeitherItsRowNorItsNeighbours() throws Exception {
        SplittableRandom random = new SplittableRandom(3);
        float[] row = script.row(IntStream.range('a', 'k').toArray());
        List<Answer> answers = new ArrayList<>();
        List<Generation> running = new ArrayList<>();
        Sampling sampling = Sampling.random().temperature(3).topP(0.95).maxTokens(40);
        while (answers.size() < 40 || !running.isEmpty()) {
            if (answers.size() < 40 && random.nextBoolean()) {
                answers.add(new Answer());
                running.add(decoder.open(
                        CHAT.tenant("t" + answers.size() % 3), sampling.seed(answers.size() % 2), answers.getLast()));
            }
            Collections.shuffle(running, random);
            List<Generation> rows = new ArrayList<>(running);
            rows.replaceAll(request -> random.nextInt(4) == 0 ? null : request);
            var _ = decoder.step(
                    Tensor.onHost(
                            MemorySegment.ofArray(row),
                            DType.F32,
                            new long[] {rows.size() + 1, row.length},
                            new long[] {0, 1}),
                    rows,
                    new int[rows.size()]);
            running.removeIf(request -> request.state() == Generation.State.ENDED);
        }

        for (int i = 0; i < answers.size(); i++) {
            assertThat(answers.get(i).whole())
                    .hasSize(40)
                    .isEqualTo(answers.get(i % 2).whole());
        }
        assertThat(answers.get(0).text()).isNotEqualTo(answers.get(1).text());
        site.awaitIdle();
        site.ped().checkpoint();
        assertThat(site.audit()).hasSize(40).containsOnly("DATA_EXPORT RELEASED");
    }

    @Test
    void aDeniedRequestIsNeverOpened() {
        Answer answer = new Answer();

        assertThatThrownBy(() -> decoder.open(CHAT.purpose("other"), Sampling.greedy(), answer))
                .isInstanceOf(StreamCutException.class);
        assertThat(answer.cut().code()).isEqualTo(Code.PURPOSE_MISMATCH);
    }

    @Test
    void aRowWithNothingToChooseEndsAlone() throws Exception {
        List<Answer> answers = List.of(new Answer(), new Answer(), new Answer());
        List<Generation> rows =
                List.of(open("a", answers.get(0)), open("a", answers.get(1)), open("a", answers.get(2)));
        int width = script.row().length;
        float[] logits = FloatBuffer.allocate(3 * width)
                .put(script.row())
                .put(script.row('b'))
                .put(script.row('c'))
                .array();
        logits[2 * width] = Float.NaN;
        int[] next = {9, 9, 9};
        Decoder.Step step = decoder.step(Tensor.of(logits, 3, width), rows, next);
        rows.get(1).finish();

        assertThat(next).containsExactly(0, 'b', 0);
        assertThat(step.token(0)).isEmpty();
        assertThat(rows.get(0).state()).isEqualTo(Generation.State.ENDED);
        assertThat(answers.get(0).cut().code()).isEqualTo(Code.FAIL_CLOSED);
        assertThat(answers.get(1).whole()).isEqualTo("b");
        assertThat(answers.get(2).cut().code()).isEqualTo(Code.FAIL_CLOSED);
    }

    @Test
    void aClientThatStopsReadingIsPausedAndThenGetsItAll() throws Exception {
        Answer slow = new Answer(1);
        Generation request = open("slow", slow);
        passBeside(request, 100);
        assertThat(request.state()).isEqualTo(Generation.State.PAUSED);

        slow.subscription.request(Long.MAX_VALUE);
        Site.await(() -> request.state() == Generation.State.RUNNING);
        request.finish();
        assertThat(slow.whole()).hasSize(100);
    }

    @Test
    void aPausedRequestThatIsSteppedRegardlessIsCutShort() throws Exception {
        Answer stalled = new Answer(0);
        Generation request = open("slow", stalled);
        passBeside(request, 1024 + 10);

        assertThat(request.state()).isEqualTo(Generation.State.ENDED);
        assertThat(stalled.cut().reason()).contains("waiting for its receiver");
    }

    @Test
    void receiversThatBlockOrThrowHoldUpNobody() throws Exception {
        CompletableFuture<Boolean> freed = new CompletableFuture<>();
        List<Generation> troubled = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            boolean blocks = i % 10 > 0;
            troubled.add(open("trouble", new Answer() {
                @Override
                public void onNext(Generation.Chunk chunk) {
                    if (blocks) {
                        freed.join();
                    }
                    Thread.currentThread().interrupt();
                    throw new StackOverflowError();
                }
            }));
        }
        var _ = script.stepAll(decoder, troubled, 'a');
        passBeside(troubled.getLast(), 100);
        freed.complete(true);

        site.awaitIdle();
        Site.await(() -> troubled.stream().allMatch(request -> request.state() == Generation.State.ENDED));
    }

    @Test
    void aCancelledOrRevokedRequestIsNotSampled() throws Exception {
        Answer cancelled = new Answer();
        Answer revoked = new Answer();
        List<Generation> rows = List.of(open("a", cancelled), open("b", revoked), open("c", new Answer()));
        cancelled.subscription.cancel();
        site.ped().revoke(Revocation.tenant("b"));

        assertThat(script.stepAll(decoder, rows, 'a')).containsExactly(0, 0, 'a');
        assertThat(rows.subList(0, 2)).extracting(Generation::state).containsOnly(Generation.State.ENDED);
        assertThat(revoked.cut().code()).isEqualTo(Code.REVOCATION_STATE_MISMATCH);
        passBeside(rows.get(1), 20);
    }

    @Test
    void aNewPolicyBindsTheTokensThatStillWait() throws Exception {
        Answer answer = new Answer(0);
        Generation request = open("a", answer);
        for (char each : "ab-cd".toCharArray()) {
            var _ = script.step(decoder, request, each, '?');
        }
        Files.writeString(
                directory.resolve("policy.yaml"),
                "version: 1\n" + POLICY.replace("top: 5", "top: 1")
                        + "    content: [{name: x, pattern: 'b-c', action: redact}]\n");
        site.ped().reload();
        answer.subscription.request(Long.MAX_VALUE);
        for (int each : new int[] {'e', 'f', Script.STOP}) {
            var _ = script.step(decoder, request, each, '?');
        }

        assertThat(answer.whole()).isEqualTo("a[REDACTED]def");
        assertThat(answer.tokens()).extracting(Token::text).containsExactly("a", "d", "e", "f");
        assertThat(answer.tokens())
                .allSatisfy(token -> assertThat(token.alternatives().size()).isLessThanOrEqualTo(1));
        assertThat(answer.tokens().getLast().logprob()).isPresent();
    }

    @Test
    void misuseSamplesNothing() throws Exception {
        Answer answer = new Answer();
        Generation request = open("a", answer);
        Generation foreign = site.egress().decoder(script.vocabulary()).open(CHAT, Sampling.greedy(), new Answer());
        float[] row = script.row('a');

        assertThatIllegalArgumentException()
                .isThrownBy(() -> script.stepAll(decoder, List.of(request, request), 'a'))
                .withMessageContaining("same request");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> script.stepAll(decoder, List.of(request, foreign), 'a'))
                .withMessageContaining("this decoder");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> decoder.step(Tensor.of(row), List.of(request), new int[1]))
                .withMessageContaining("[batch, vocabulary]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> decoder.step(Tensor.of(row, 1, row.length), List.of(request), new int[0]));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> decoder.step(Tensor.of(new float[3], 1, 3), List.of(request), new int[1]))
                .withMessageContaining("is it this model's?");
        request.finish();
        assertThat(answer.whole()).isEmpty();
    }

    @Test
    void closingCutsOpenRequestsShortAndALateStepIsHarmless() throws Exception {
        Answer answer = new Answer();
        Generation request = open("a", answer);
        site.close();

        assertThat(answer.cut().code()).isEqualTo(Code.FAIL_CLOSED);
        assertThat(script.step(decoder, request, 'a').token(0)).isEmpty();
        assertThatThrownBy(() -> open("a", new Answer())).isInstanceOf(StreamCutException.class);
    }
}
