package dev.holdgate.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdgate.Code;
import dev.holdgate.Custody;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.pattern.BadPatternException;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.testing.HeapOperation;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The order of a stream's steps at the sink, with no engine and a receiver that notes each of them. */
class TextTransferTest extends SinkRig {
    private static final Denied STOP = new Denied(Code.NO_FINALITY_AUTHORITY, "test:stop", "it is stopped", "None.");

    private final List<String> seen = new ArrayList<>();
    private long budget = Long.MAX_VALUE;
    private Runnable whileWaiting = () -> {};
    private Writing whileWriting = () -> {};
    private Permit permit;
    private TextTransfer text;

    private interface Writing {
        void run() throws IOException;
    }

    @BeforeEach
    void open() throws Refusal {
        meter = (ChunkMeter) bytes -> {
            if (bytes > budget) {
                throw new Refusal(STOP);
            }
            budget -= bytes;
        };
        Act act = act(1, Intent.to("chat"), new Text(), new Endpoint("caller", "receiver", "EU"));
        permit = consume(act, authorise(act));
        sink.commit(List.of(permit));
        sink.measure(List.of(permit));
        text = sink.stream(permit, () -> seen.add("ended"));
        text.open();
    }

    private String refusalOf(String more) {
        assertThat(text.write(more)).isFalse();
        return permit.result().stopped().rule();
    }

    private void stop() {
        permit.stop(STOP);
        text.endStopped(Runnable::run);
    }

    private List<String> recorded() {
        return state.calls().stream().skip(3).toList();
    }

    @Test
    void aWholeStreamIsRecordedAndClosedBeforeItEnds() {
        text.write("ab");
        text.finish();
        assertThat(seen).containsExactly("ab", "finish", "close", "ended");
        assertThat(sink.conclude(permit)).isInstanceOf(Outcome.Released.class);
        assertThat(recorded()).containsExactly("streamed 2", "written", "released");
        assertThatIllegalStateException().isThrownBy(() -> permit.beginStep(0));
    }

    @Test
    void anEmptyStreamHasOneRecord() {
        text.finish();
        sink.conclude(permit);
        assertThat(recorded()).containsExactly("streamed 0", "written", "released");
    }

    @Test
    void aStopEndsAnIdleStreamAtOnceAndTellsItsReceiver() {
        text.write("ab");
        stop();
        assertThat(seen).containsExactly("ab", "wake", "cut short by test:stop", "close", "ended");
        assertThat(text.isInStep()).isFalse();
        assertThat(refusalOf("c")).isEqualTo("test:stop");
        sink.conclude(permit);
        assertThat(text.cut())
                .isEqualTo(new TextTransfer.Cut(STOP.withId(permit.id().toString()), 2, false));
        assertThat(recorded()).containsExactly("streamed 2", "written", "cut-short");
    }

    @Test
    void aStopFromInsideAWriteLeavesTheEndToTheWriter() {
        whileWriting = () -> stop();
        text.write("ab");
        assertThat(seen).containsExactly("wake", "ab");
        assertThat(refusalOf("")).isEqualTo("test:stop");
        assertThat(seen).endsWith("ended");
    }

    @Test
    void aRevocationDuringTheWaitForRoomSpendsNoBudget() {
        budget = 2;
        whileWaiting = () -> state.revoke(Revocation.EVERYTHING);
        assertThat(refusalOf("ab")).isEqualTo("state:revoked");
        assertThat(budget).isEqualTo(2);
        assertThat(seen).containsExactly("close", "ended");
    }

    @Test
    void aChunkThatItsBudgetRefusesStays() {
        budget = 3;
        text.write("ab");
        assertThat(refusalOf("cd")).isEqualTo("test:stop");
        assertThat(seen).startsWith("ab", "cut short by test:stop");
    }

    @Test
    void aStreamMayReachItsSizeButNotPassIt() {
        text.write("abc");
        text.write("defgh");
        assertThat(refusalOf("i")).isEqualTo("sink:stream-size");
        assertThat(seen).startsWith("abc", "defgh", "cut short by sink:stream-size");
    }

    @Test
    void noChunkIsConsumedBeforeTheLastIsDelivered() throws Refusal {
        permit.beginStep(1);

        assertThatIllegalStateException().isThrownBy(() -> permit.consumeChunk(1));
    }

    @Test
    @SuppressWarnings("Interruption") // Of the test's own thread, which it clears.
    void anInterruptedWriterWritesNothingAndKeepsItsInterrupt() {
        text.write("ab");
        Thread.currentThread().interrupt();
        String rule = refusalOf("cd");
        assertThat(Thread.interrupted()).isTrue();
        assertThat(rule).isEqualTo("sink:stream-interrupted");
        assertThat(seen).startsWith("ab", "cut short by sink:stream-interrupted");
    }

    @Test
    void aFailedWriteIsInDoubtAndAddsNoNotice() {
        text.write("ab");
        whileWriting = () -> {
            throw new IOException("broken pipe");
        };
        assertThat(refusalOf("cd")).isEqualTo("destination:io");
        sink.conclude(permit);
        assertThat(seen).containsExactly("ab", "close", "ended");
        assertThat(recorded()).endsWith("in-doubt");
    }

    @Test
    void anErrorInTheReceiverEndsTheStreamAlone() {
        whileWriting = () -> {
            throw new NoClassDefFoundError("the text");
        };
        assertThat(refusalOf("ab")).isEqualTo("destination:io");
        assertThat(permit.result().stopped().reason()).endsWith("NoClassDefFoundError");
        assertThat(latch.isShut()).isFalse();
    }

    @Test
    void progressIsRecordedOnlyIfThereIsAny() {
        text.recordProgress();
        text.write("ab");
        text.recordProgress();
        text.recordProgress();
        text.finish();
        sink.conclude(permit);

        assertThat(recorded()).containsExactly("streamed 2", "released");
    }

    @Test
    void aStreamThatIsStuckInAWriteIsConcludedWithWhatIsKnownToHaveLeft() {
        text.write("ab");
        whileWriting = () -> {
            permit.stop(STOP);
            sink.conclude(permit);
        };

        text.write("cd");
        text.recordProgress();

        assertThat(text.cut().releasedBytes()).isEqualTo(2);
        assertThat(text.cut().inDoubt()).isTrue();
        assertThat(recorded()).containsExactly("streamed 2", "in-doubt");
    }

    @Test
    void aNewEpochBringsItsOwnContentRulesAndMeter() throws BadPatternException {
        text.write("ab");
        content = ContentRules.of(
                List.of(new ContentRule("r", "new", new PatternCompiler().compile("cd"), ContentRule.Action.DENY)));
        List<Long> metered = new ArrayList<>();
        meter = (ChunkMeter) metered::add;
        state.adoptPolicy(new Digest(1, 2, 3, 4));

        assertThat(text.write("xcd")).isFalse();

        assertThat(seen).startsWith("ab", "x").doesNotContain("cd");
        assertThat(metered).containsExactly(1L);
        assertThat(recorded()).startsWith("validated", "consumed", "written");
    }

    @Test
    void aStreamThatIsConcludedWhileItsBudgetKeepsItWaitingLatchesNothing() {
        meter = (ChunkMeter) _ -> {
            permit.stop(STOP);
            sink.conclude(permit);
            throw new IllegalStateException("the act is not open");
        };

        assertThat(refusalOf("ab")).isEqualTo("test:stop");
        assertThat(latch.isShut()).isFalse();
    }

    @Test
    void aStreamsMatchesAreCountedWhenItEnds() throws BadPatternException {
        content = ContentRules.of(List.of(new ContentRule(
                "r",
                "b",
                new PatternCompiler().compile("b"),
                ContentRule.Action.REDACT,
                null,
                "",
                Set.of(Place.TEXT))));
        state.adoptPolicy(new Digest(1, 2, 3, 4));

        assertThat(text.write("abab")).isTrue();
        text.finish();

        assertThat(permit.matches()).isEqualTo(Map.of("b", 2L));
    }

    @Test
    void aReceiverIsKnownToBeInsideAStep() {
        whileWriting = () -> seen.add("in step " + text.isInStep());

        text.write("ab");

        assertThat(seen).containsExactly("in step true", "ab");
    }

    @Test
    @SuppressWarnings("Interruption") // Of the test's own thread, which it clears.
    void anInterruptedWriterCannotFinish() {
        Thread.currentThread().interrupt();
        text.finish();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(sink.conclude(permit)).isInstanceOf(Denied.class);
    }

    /** A stream of at most eight bytes. */
    private final class Text extends HeapOperation implements Target {
        Text() {
            super(null);
        }

        @Override
        public Subject subject() {
            return new Subject(
                    consequence,
                    Custody.HOST,
                    8,
                    measure(),
                    Map.of(Subject.STREAM_MILLIS, new Value.Whole(LIFE.toMillis())));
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
            return new Receiver();
        }
    }

    private final class Receiver implements Output {
        @Override
        public void awaitRoom() {
            whileWaiting.run();
        }

        @Override
        public void wake() {
            seen.add("wake");
        }

        @Override
        public Effect write(MemorySegment bytes) throws IOException {
            whileWriting.run();
            seen.add(new String(bytes.toArray(ValueLayout.JAVA_BYTE), UTF_8));
            return Effect.DONE;
        }

        @Override
        public Arrival finish() {

            seen.add("finish");
            return new Arrival.At(0);
        }

        @Override
        public void cutShort(Denied why) {
            seen.add(Thread.currentThread().isInterrupted() ? "told while interrupted" : "cut short by " + why.rule());
        }

        @Override
        public void close() {
            seen.add("close");
        }
    }
}
