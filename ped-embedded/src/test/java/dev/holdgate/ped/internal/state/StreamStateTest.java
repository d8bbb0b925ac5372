package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.PROCESS;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Custody;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.StreamMeter;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamStateTest {
    private static final Budget THOUSAND = new Budget("chat", null, 1000, Budget.UNLIMITED, ofHours(1));

    private final Machine machine = new Machine();
    private final Samples samples = new Samples();

    @Test
    void theLogSaysHowEachStreamEndedAndHowFarItGot() throws Refusal {
        DirectoryState state = machine.open();
        Text whole = new Text(state).send(5).record().send(7).record();
        Text cut = new Text(state).send(3).record();
        state.released(whole.act.id());
        state.cutShort(cut.act.id(), Samples.DENIED);
        state.close();

        assertThat(machine.acts()).map(ActReport::fate).containsExactly(Fate.RELEASED, Fate.CUT_SHORT);
        assertThat(machine.acts()).map(ActReport::streamed).containsExactly(whole.progress(), cut.progress());
        assertThat(machine.acts().getLast().rule()).isEqualTo(Samples.DENIED.rule());
        assertThat(machine.records(Entry.Released.class).getFirst().streamed()).isEqualTo(whole.progress());
    }

    @Test
    void streamsAndOtherActsShareABudgetToTheByte() throws Refusal {
        DirectoryState state = machine.open();
        Text first = new Text(state, THOUSAND).send(400);
        Text second = new Text(state, THOUSAND).send(300);
        Samples.release(state, samples.act("acme", 200), PROCESS, THOUSAND);

        assertThatThrownBy(() -> first.send(101)).hasMessageContaining("has 100 left");
        assertThat(second.exhaust()).isEqualTo(100);
    }

    @Test
    void aStreamThatIsDecidedAgainCountsOnlyLaterChunksInItsNewBudgets() throws Refusal {
        machine.options = machine.options.withSegmentBytes(1024);
        DirectoryState state = machine.open();
        Budget added = new Budget("added", null, 1000, Budget.UNLIMITED, ofHours(1));
        Text text = new Text(state, THOUSAND).send(400).record();
        state.validate(Samples.approval(state, text.act, PROCESS, added));
        samples.release(state, 20);
        machine.pass(ofSeconds(1));
        state.consume(text.act.id());
        state.meter(text.act.id()).take(300, 0);
        state.streamed(text.act.id(), new Progress(700, 2, text.progress().digest()));
        state.validate(Samples.approval(state, text.act, PROCESS));

        assertThat(new Text(state, THOUSAND).exhaust()).isEqualTo(600);
        assertThat(new Text(state, added).exhaust()).isEqualTo(700);
        samples.release(state, 1);
        machine.kill();
        machine.open().close();
        assertThat(machine.acts())
                .filteredOn(act -> act.descriptor().equals(text.act))
                .singleElement()
                .satisfies(act -> {
                    assertThat(act.fate()).isEqualTo(Fate.IN_DOUBT);
                    assertThat(act.streamed().bytes()).isEqualTo(700);
                    assertThat(act.validations()).hasSize(3);
                });
    }

    @Test
    void aChunkThatOneBudgetRefusesIsCountedInNone() throws Refusal {
        DirectoryState state = machine.open();
        Text both = new Text(state, THOUSAND, new Budget("small", null, 10, Budget.UNLIMITED, ofHours(1)));

        assertThatThrownBy(() -> both.send(11)).hasMessageStartingWith("EF-012 (small)");
        assertThat(new Text(state, THOUSAND).exhaust()).isEqualTo(1000);
    }

    @Test
    void aStreamIsOneActHoweverManyChunksItHas() throws Refusal {
        DirectoryState state = machine.open();
        Budget one = new Budget("once", null, Budget.UNLIMITED, 1, ofHours(1));
        new Text(state, one).send(5).send(5).send(5);

        assertThatThrownBy(() -> new Text(state, one)).hasMessageContaining("budget of 1 acts");
    }

    @ParameterizedTest
    @CsvSource({"cut, 900", "doubt, 850", "closed, 850"})
    void aChunkThatSurelyNeverLeftIsHandedBack(String ending, int left) throws Refusal {
        DirectoryState state = machine.open();
        Text text = new Text(state, THOUSAND).send(100).record();
        text.meter.take(50, 0);
        switch (ending) {
            case "cut" -> state.cutShort(text.act.id(), Samples.DENIED);
            case "doubt" -> state.inDoubt(text.act.id(), new InDoubt("", "the pipe broke"));
            default -> {}
        }
        state.close();

        assertThat(new Text(machine.open(), THOUSAND).exhaust()).isEqualTo(left);
    }

    @Test
    void aDeniedStreamCostsNothingAndTakesNoMore() throws Refusal {
        DirectoryState state = machine.open();
        Text text = new Text(state, THOUSAND).send(50);
        state.denied(text.act, Samples.DENIED);

        assertThatThrownBy(() -> text.send(1)).hasMessageContaining("has ended");
        assertThat(new Text(state, THOUSAND).exhaust()).isEqualTo(1000);
    }

    @Test
    void aLongStreamsEarlyBytesPassOutOfTheWindow() throws Refusal {
        Text text = new Text(machine.open(), THOUSAND).send(600).record();
        machine.pass(ofMinutes(30));
        text.send(400).record();
        machine.pass(ofMinutes(31));

        assertThat(text.exhaust()).isEqualTo(600);
    }

    @Test
    void tokensWriteFewRecords() throws Refusal {
        DirectoryState state = machine.open();
        Text text = new Text(state, new Budget("chat", null, 10 << 20, Budget.UNLIMITED, ofHours(1)));
        for (int i = 0; i < 100_000; i++) {
            text.send(4);
        }
        state.close();

        assertThat(machine.records(Entry.class)).hasSizeLessThan(150);
    }

    @Test
    void noCrashMintsBudgetAndEachWastesLittle() throws Refusal {
        Random random = new Random(4);
        for (int round = 0; round < 60; round++) {
            Budget budget = new Budget("round-" + round, null, 1000, Budget.UNLIMITED, ofHours(1));
            Text text = new Text(machine.open(), budget);
            for (int chunks = random.nextInt(100); chunks > 0; chunks--) {
                text.send(1 + random.nextInt(9));
            }
            if (round % 2 == 0) {
                machine.kill();
            } else {
                machine.losePower();
            }
            try (DirectoryState state = machine.open()) {
                assertThat(text.bytes + new Text(state, budget).exhaust()).isBetween(1000L - 1000 / 16, 1000L);
            }
        }
    }

    @Test
    void afterACrashAStreamIsInDoubtWithItsLastEvidenceEvenFromAnEarlierSegment() throws Refusal {
        machine.options = machine.options.withSegmentBytes(4096);
        DirectoryState state = machine.open();
        Text text = new Text(state).send(5).record();
        Progress recorded = text.progress();
        text.send(9);
        for (int i = 0; i < 3; i++) {
            samples.release(state, 40);
            machine.pass(ofSeconds(2));
        }
        machine.losePower();
        machine.open().close();

        assertThat(machine.records(Entry.Streamed.class))
                .hasSizeGreaterThan(1)
                .hasSameElementsAs(machine.records(Entry.Streamed.class).subList(0, 1));
        assertThat(machine.acts().getLast())
                .returns(text.act, ActReport::descriptor)
                .returns(Fate.IN_DOUBT, ActReport::fate)
                .returns(recorded, ActReport::streamed);
    }

    /** Takes a stream through a state as its envelope would. */
    private final class Text {
        final DirectoryState state;
        final Descriptor act;
        final StreamMeter meter;
        long bytes;
        long chunks;

        Text(DirectoryState state, Budget... budgets) throws Refusal {
            Descriptor like = samples.act();
            Subject subject = new Subject(
                    ConsequenceClass.DATA_EXPORT,
                    Custody.HOST,
                    1L << 30,
                    like.subject().measurement(),
                    Map.of(Subject.STREAM_MILLIS, new Value.Whole(86_400_000)));
            this.state = state;
            this.act = new Descriptor(like.id(), like.intent(), like.endpoint(), subject);
            Samples.consume(state, act, PROCESS, budgets);
            this.meter = state.meter(act.id());
        }

        Text send(long size) throws Refusal {
            meter.take(size, 0);
            bytes += size;
            chunks++;
            return this;
        }

        Text record() {
            state.streamed(act.id(), progress());
            return this;
        }

        Progress progress() {
            return new Progress(bytes, chunks, new Digest(1, 2, chunks, bytes));
        }

        /** Sends single bytes until one is refused, and returns how many passed. */
        long exhaust() {
            for (long sent = 0; sent <= THOUSAND.maxBytes(); sent++) {
                try {
                    send(1);
                } catch (Refusal _) {
                    return sent;
                }
            }
            throw new AssertionError("no budget refused a byte");
        }
    }
}
