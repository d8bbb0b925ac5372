package dev.holdgate.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Custody;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.Token;
import dev.holdgate.Vocabulary;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.format.text.TokenScreen;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.backend.Samples;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.StreamMeter;
import dev.holdgate.testing.HeapOperation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A generation at the sink, with no engine, and a sampler that may be wrong. */
class TokenAllowanceTest extends SinkRig {
    private static final int MAX_TOKENS = 100;
    private static final LogprobLimit LIMIT = new LogprobLimit(1, 7);
    private static final Sample A = new Sample(0, -0.5f, List.of(new Sample.Alternative(1, -1)));

    private final List<String> received = new ArrayList<>();
    private long tokensLeft = 1000;
    private long bytesCounted;
    private long maxBytes = 1000;
    private Permit permit;
    private TextTransfer text;
    private TokenAllowance allowance;
    private final TokenScreen screen = new TokenScreen(Place.TEXT, MAX_TOKENS, List.of("."));
    private Vocabulary vocabulary;

    @BeforeEach
    void open() throws Exception {
        meter = new Budget();
        content = ContentRules.of(
                        List.of(new ContentRule("r", "c", new PatternCompiler().compile("c"), ContentRule.Action.DENY)))
                .with(LIMIT);
        Act act = act(1, Intent.to("chat"), new Answer(), new Endpoint("caller", "receiver", "EU"));
        permit = consume(act, authorise(act));
        sink.commit(List.of(permit));
        sink.measure(List.of(permit));
        text = sink.stream(permit, () -> received.add("ended"));
        text.open();
        vocabulary = Vocabulary.of(Stream.of("a", "bb", "a.c", "c")
                .map(token -> token.getBytes(UTF_8))
                .toList());
        allowance = text.takeTokens(screen);
    }

    private boolean write(Sample sample) {
        return text.write(() -> {
            allowance.payAhead();
            screen.read(sample, vocabulary);
        });
    }

    private Samples.RowPermit tryConsume(LogprobLimit drawn, int measuredBits) throws Refusal {
        return allowance.tryConsume(3, new Measurement(new Digest(0, 0, 0, 0), measuredBits), drawn);
    }

    private int consumeAll() throws Refusal {
        int count = 0;
        while (tryConsume(LIMIT, 7) != null) {
            count++;
        }
        return count;
    }

    @Test
    void noTokenLeavesItsDeviceBeforeItIsPaidFor() throws Refusal {
        assertThat(consumeAll()).isZero();
        assertThat(text.write(allowance::payAhead)).isTrue();
        assertThat(consumeAll()).isEqualTo(16);
        write(A);
        write(A);
        assertThat(consumeAll()).isEqualTo(16);
        assertThat(tokensLeft).isEqualTo(1000 - 32);

        text.finish();
        assertThat(tokensLeft).isEqualTo(1000 - 2);
        assertThat(bytesCounted).isEqualTo(2 * (1 + 4 + 2 + 4));
        assertThat(received).containsExactly("a with 1", "a with 1", "ended");
        assertThat(text.takeTokens(screen)).isNull();
    }

    @Test
    void itsFirstTokenAndItsFirstByteArePaidForOnceAndBeforeTheyAreMade() {
        assertThat(text.write(allowance::payToStart)).isTrue();
        assertThat(List.of(bytesCounted, tokensLeft)).containsExactly(1L, 1000L - 16);

        write(A);
        write(A);
        assertThat(bytesCounted).isEqualTo(2 * (1 + 4 + 2 + 4));
    }

    @Test
    void aChunkThatDoesNotFitUsesUpWhatIsLeftAndDoesNotLeave() {
        maxBytes = 11 + 7;

        assertThat(write(A)).isTrue();
        assertThat(write(A)).isFalse();
        assertThat(bytesCounted).isEqualTo(maxBytes);
        assertThat(received).containsExactly("a with 1", "ended");
    }

    @Test
    void withNoBudgetItsAuthorityIsTheOnlyLimit() throws Refusal {
        meter = StreamMeter.NONE;
        text.write(allowance::payAhead);

        assertThat(consumeAll()).isEqualTo(MAX_TOKENS);
        for (int i = 1; i <= MAX_TOKENS; i++) {
            assertThat(write(A)).isEqualTo(i < MAX_TOKENS);
        }
        assertThat(sink.conclude(permit)).isInstanceOf(Outcome.Released.class);
    }

    @Test
    void aSpentBudgetEndsItAfterItsLastToken() {
        tokensLeft = 2;

        write(A);
        assertThat(write(A)).isTrue();
        assertThat(text.write(allowance::payAhead)).isFalse();
        assertThat(permit.result().stopped().rule()).isEqualTo("test:budget");
        assertThat(tokensLeft).isZero();
    }

    @Test
    void logProbabilitiesBeyondItsAuthorityStayBehind() throws Refusal {
        text.write(allowance::payAhead);
        assertThat(allowance.requireLive()).isEqualTo(LIMIT);
        assertThat(tryConsume(LIMIT, 7).logprobs()).isTrue();
        assertThat(tryConsume(LIMIT, 8).logprobs()).isFalse();
        assertThat(tryConsume(new LogprobLimit(2, 7), 7).logprobs()).isFalse();

        write(new Sample(0, -0.3f, A.alternatives()));
        write(new Sample(0, -0.5f, Collections.nCopies(2, A.alternatives().getFirst())));
        assertThat(received).containsExactly("a with 0", "a with 0");
    }

    @Test
    void afterAChangeOfEpochItWaitsForNewAuthorityAndPaysAgain() throws Refusal {
        write(A);
        assertThat(tryConsume(LIMIT, 7)).isNotNull();
        state.adoptPolicy(new Digest(1, 0, 0, 0));
        assertThat(consumeAll()).isZero();
        permit.requireCurrent();
        assertThat(consumeAll()).isZero();

        text.write(allowance::payAhead);
        assertThat(consumeAll()).isEqualTo(16);
        text.finish();
        assertThat(tokensLeft).isEqualTo(1000 - 1);
    }

    @Test
    void aRevokedOrStoppedGenerationHasNoMoreTokens() {
        text.write(allowance::payAhead);
        state.revoke(Revocation.EVERYTHING);
        assertThatThrownBy(this::consumeAll).hasMessageContaining("revoked");

        state.lift(Revocation.EVERYTHING);
        permit.stop(Sink.altered());
        assertThatThrownBy(this::consumeAll).hasMessageContaining("the held bytes changed");
    }

    @Test
    void aMatchAfterAStopStringDeniesNothing() {
        assertThat(write(new Sample(2, Float.NaN, List.of()))).isFalse();
        assertThat(sink.conclude(permit)).isInstanceOf(Outcome.Released.class);
    }

    @Test
    void anyOtherMatchCutsItShort() {
        assertThat(write(new Sample(3, Float.NaN, List.of()))).isFalse();
        assertThat(sink.conclude(permit)).isInstanceOf(Outcome.Denied.class);
    }

    private final class Budget implements StreamMeter {
        @Override
        public void take(long bytes, long tokens) throws Refusal {
            if (bytesCounted + bytes > maxBytes) {
                throw new Refusal(Code.SCOPE_MISMATCH, "test:bytes", "they are spent", "Wait.");
            }
            bytesCounted += bytes;
            tokensLeft -= tokens;
        }

        @Override
        public long takeTokens(long most) throws Refusal {
            if (tokensLeft == 0) {
                throw new Refusal(Code.SCOPE_MISMATCH, "test:budget", "it is spent", "Wait.");
            }
            long taken = Math.min(most, tokensLeft);
            tokensLeft -= taken;
            return taken;
        }

        @Override
        public void returnTokens(long count) {
            tokensLeft += count;
        }
    }

    private final class Answer extends HeapOperation implements Target {
        Answer() {
            super(null);
        }

        @Override
        public Subject subject() {
            return new Subject(
                    consequence,
                    Custody.HOST,
                    10_000,
                    measure(),
                    Map.of(
                            Subject.STREAM_MILLIS,
                            new Value.Whole(LIFE.toMillis()),
                            Subject.MAX_TOKENS,
                            new Value.Whole(MAX_TOKENS)));
        }

        @Override
        public Target target() {
            return this;
        }

        @Override
        public String identify() {
            return "receiver";
        }

        @Override
        public Output open(ActId act, long sizeBytes, String suffix, Durability durability) {
            return new Output() {
                @Override
                public Effect write(MemorySegment bytes) {
                    throw new UnsupportedOperationException();
                }

                @Override
                public Effect write(MemorySegment bytes, List<Token> tokens) {
                    tokens.forEach(token -> received.add(
                            token.text() + " with " + token.alternatives().size()));
                    return Effect.DONE;
                }

                @Override
                public Arrival finish() {
                    return new Arrival.At(0);
                }
            };
        }
    }
}
