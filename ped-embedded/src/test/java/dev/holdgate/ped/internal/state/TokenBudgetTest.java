package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static dev.holdgate.spi.state.Durability.PROCESS;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.holdgate.Custody;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.internal.log.Frames;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.StreamMeter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenBudgetTest {
    private static final Budget HUNDRED = Budget.ofTokens("chat", "acme", 100, ofHours(1));

    private final Machine machine = new Machine();
    private final Samples samples = new Samples();

    @Test
    void oneRequestGetsExactlyTheBudgetAndTheNextIsToldWhenToComeBack() throws Refusal {
        DirectoryState state = machine.open();
        Answer answer = new Answer(state, 1000, HUNDRED);

        assertThat(answer.exhaust()).isEqualTo(100);

        answer.end();
        assertThat(assertThrows(Refusal.class, () -> new Answer(state, 1, HUNDRED))
                        .denied()
                        .retry())
                .isEqualTo(new Retry.After(ofMinutes(60)));
        machine.pass(ofMinutes(20));
        Denied denied =
                assertThrows(Refusal.class, () -> new Answer(state, 1, HUNDRED)).denied();
        assertThat(denied.rule()).isEqualTo("chat");
        assertThat(denied.reason()).contains("100 tokens in 1h has 0 left");
        assertThat(denied.retry()).isEqualTo(new Retry.After(ofMinutes(40).plusMillis(1)));
        machine.pass(ofMinutes(41));
        assertThat(new Answer(state, 1000, HUNDRED).exhaust()).isEqualTo(100);
    }

    @Test
    void unusedTokensGoBackUntilTheActEnds() throws Refusal {
        DirectoryState state = machine.open();
        Answer answer = new Answer(state, 1000, HUNDRED);
        for (int i = 0; i < 4; i++) {
            assertThat(answer.meter.takeTokens(16)).isEqualTo(16);
        }

        answer.meter.returnTokens(24);
        answer.end();
        answer.meter.returnTokens(8);

        assertThatThrownBy(() -> answer.meter.takeTokens(1)).hasMessageContaining("has ended");
        state.close();
        assertThat(new Answer(machine.open(), 1000, HUNDRED).exhaust()).isEqualTo(60);
    }

    @Test
    void tokensGoBackToTheBudgetThatPaidForThem() throws Refusal {
        DirectoryState state = machine.open();
        Budget next = Budget.ofTokens("next", "acme", 100, ofHours(1));
        new Answer(state, 1000, next).meter.take(30, 30);
        Answer answer = new Answer(state, 1000, HUNDRED);
        assertThat(answer.meter.takeTokens(16)).isEqualTo(16);

        Samples.consume(state, answer.act, PROCESS, next);
        answer.meter.returnTokens(1000);

        assertThat(new Answer(state, 1000, next).exhaust()).isEqualTo(70);
        assertThat(new Answer(state, 1000, HUNDRED).exhaust()).isEqualTo(100);
    }

    @Test
    void bytesAndTokensCountApartAndAnUncountedByteIsAToken() throws Refusal {
        DirectoryState state = machine.open();
        Budget bytes = new Budget("chat", "acme", 500, Budget.UNLIMITED, ofHours(1));
        Answer answer = new Answer(state, 1000, HUNDRED, bytes);

        answer.meter.take(400, 0);
        answer.meter.take(20, 20);
        Samples.release(state, samples.act("acme", 30), PROCESS, HUNDRED, bytes);

        assertThat(answer.exhaust()).isEqualTo(50);
        assertThatThrownBy(() -> answer.meter.take(51, 0)).hasMessageContaining("500 bytes in 1h has 50 left");
        assertThatThrownBy(() -> answer.meter.take(1, 1)).hasMessageContaining("100 tokens in 1h has 0 left");
    }

    @Test
    void aLongAnswersEarlyTokensPassOutOfTheWindow() throws Refusal {
        Answer answer = new Answer(machine.open(), 1000, HUNDRED);
        assertThat(answer.exhaust()).isEqualTo(100);

        machine.pass(ofMinutes(61));

        assertThat(answer.exhaust()).isEqualTo(64);
    }

    @Test
    void threadsShareABudgetToTheToken(@TempDir Path directory) throws Exception {
        Budget budget = Budget.ofTokens("chat", "acme", 20_001, ofHours(1));
        long total = 0;
        try (DirectoryState state = DirectoryState.open(directory.resolve("state"), Platform.system());
                var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Callable<Long>> answers = new ArrayList<>();
            for (int i = 0; i < 16; i++) {
                answers.add(new Answer(state, 100_000, budget)::exhaust);
            }
            for (Future<Long> each : threads.invokeAll(answers)) {
                total += each.get();
            }
        }
        assertThat(total).isEqualTo(20_001);
    }

    @Test
    void noCrashMintsTokensAndEachForfeitsOnlyItsReservation() throws Refusal {
        Random random = new Random(4);
        for (int round = 0; round < 40; round++) {
            Budget budget = Budget.ofTokens("round-" + round, "acme", 4000, ofHours(1));
            int asked = 1 + random.nextInt(3000);
            Answer answer = new Answer(machine.open(), asked, budget);
            long paid = 0;
            for (int left = random.nextInt(asked); left > 0; left -= 16) {
                paid += answer.meter.takeTokens(Math.min(16, left));
            }
            if (round % 2 == 0) {
                machine.kill();
            } else {
                machine.losePower();
            }
            try (DirectoryState state = machine.open()) {
                assertThat(paid + new Answer(state, 4000, budget).exhaust())
                        .isBetween(4000L - 4000 / 16 - Math.min(asked, 1024), 4000L);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {2_000, 10_000, 100_000, 100_000_000})
    void aThousandTokensAddUnderAKibibyteToTheLog(long limit) throws Refusal {
        DirectoryState state = machine.open();
        long before = loggedBytes(state);

        generate(state, Budget.ofTokens("free-chat", "acme", limit, ofDays(1)));

        assertThat(loggedBytes(state) - before).isLessThan(1024);
    }

    @Test
    void aDayOfRequestsAveragesUnderAKibibyteEach() throws Refusal {
        DirectoryState state = machine.open();
        long before = loggedBytes(state);

        for (int i = 0; i < 96; i++) {
            generate(state, Budget.ofTokens("free-chat", "acme", 100_000, ofDays(1)));
            machine.pass(ofMinutes(15));
        }

        assertThat((loggedBytes(state) - before) / 96).isLessThan(1024);
    }

    private void generate(DirectoryState state, Budget tokens) throws Refusal {
        Answer answer = new Answer(state, 1000, tokens, new Budget("free-chat", "acme", 10 << 20, 1000, ofDays(1)));
        long credit = 0;
        for (int token = 0; token < 1000; token++) {
            credit += (credit == 0 ? answer.meter.takeTokens(16) : 0) - 1;
            // Four bytes of text, and five alternatives.
            answer.meter.take(48, 0);
            machine.pass(ofMillis(1));
        }
        answer.meter.returnTokens(credit);
        state.streamed(answer.act.id(), new Progress(4000, 1000, new Digest(1, 2, 3, 4)));
        answer.end();
    }

    /** Leaves out records of progress, and the checkpoints that all acts of one second share. */
    private long loggedBytes(DirectoryState state) {
        var _ = state.signing().checkpoint();
        return machine.records(Entry.class).stream()
                .filter(entry -> !(entry instanceof Entry.Streamed || entry instanceof Entry.Signed))
                .mapToLong(entry -> Frames.HEADER_BYTES + EntryCodec.encode(entry).length)
                .sum();
    }

    /** Takes a generation through a state as the sink would. */
    private final class Answer {
        final DirectoryState state;
        final Descriptor act;
        final StreamMeter meter;

        Answer(DirectoryState state, long maxTokens, Budget... budgets) throws Refusal {
            Descriptor like = samples.act();
            Intent intent = Intent.to("client")
                    .purpose("chat")
                    .model("demo")
                    .tenant("acme")
                    .label("tier", "free")
                    .request(new UUID(1, 2).toString());
            Map<String, Value> attributes = Map.of(
                    "format",
                    new Value.Text("text"),
                    Subject.STREAM_MILLIS,
                    new Value.Whole(86_400_000),
                    Subject.MAX_TOKENS,
                    new Value.Whole(maxTokens),
                    Subject.LOGPROBS,
                    new Value.Whole(5));
            Subject subject = new Subject(
                    ConsequenceClass.DATA_EXPORT,
                    Custody.DEVICE,
                    1L << 30,
                    like.subject().measurement(),
                    attributes);
            this.state = state;
            this.act = new Descriptor(like.id(), intent, like.endpoint(), subject);
            Samples.consume(state, act, DISK, budgets);
            this.meter = state.meter(act.id());
        }

        /** Takes tokens until none is left, and returns how many there were. */
        long exhaust() {
            for (long paid = 0; paid < 100_000; ) {
                try {
                    paid += meter.takeTokens(16);
                } catch (Refusal _) {
                    return paid;
                }
            }
            throw new AssertionError("no budget refused a token");
        }

        void end() {
            var _ = state.released(act.id());
        }
    }
}
