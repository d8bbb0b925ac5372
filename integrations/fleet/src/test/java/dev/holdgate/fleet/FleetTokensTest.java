package dev.holdgate.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.holdgate.Custody;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.chat.Answer;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.spi.AnswerStream;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Deferral;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.StreamMeter;
import dev.holdgate.spi.state.ValidationRequest;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FleetTokensTest extends OnFleet {
    private static final Budget HUNDRED = Budget.ofTokens("chat", "acme", 100, Duration.ofHours(1));

    @BeforeEach
    void writePolicy() throws IOException {
        write("""
            destinations: {app: {type: caller}}
            rules: [{name: text, effect: allow, class: DATA_EXPORT, to: app, budget: {tokens: 10, window: 1h}}]
            """);
    }

    private ProtectedState state(String node) {
        return ((PolicyDomain) node(node).ped()).state();
    }

    @Test
    void oneRequestGetsExactlyWhatOthersGaveBackAndTheNextIsDenied() throws Refusal {
        ProtectedState state = state("one");
        Descriptor first = open(state, HUNDRED);
        StreamMeter meter = state.meter(first.id());
        assertThat(meter.takeTokens(16) + meter.takeTokens(16)).isEqualTo(32);
        meter.take(5000, 0);
        meter.returnTokens(19);
        var _ = state.released(first.id());
        meter.returnTokens(13);

        Descriptor second = open(state, HUNDRED);
        assertThat(exhaust(state.meter(second.id()))).isEqualTo(87);
        var _ = state.released(second.id());

        Supplier<Denied> next =
                () -> assertThrows(Refusal.class, () -> open(state, HUNDRED)).denied();
        assertThat(next.get().rule()).isEqualTo("chat");
        // The database can tell how long to wait only once the slices are settled.
        Site.await(() -> next.get().retry() instanceof Retry.After);
    }

    @Test
    void nodesAndThreadsTogetherNeverExceedABudget() throws Exception {
        Budget budget = Budget.ofTokens("chat", "acme", 2000, Duration.ofHours(1));
        List<Callable<Long>> answers = new ArrayList<>();
        for (ProtectedState state : List.of(state("one"), state("other"))) {
            for (int i = 0; i < 4; i++) {
                StreamMeter meter = state.meter(open(state, budget).id());
                answers.add(() -> exhaust(meter));
            }
        }
        long total = 0;
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Long> each : threads.invokeAll(answers)) {
                total += each.get();
            }
        }
        assertThat(total).isBetween(2000L - 2 * 2000 / 16, 2000L);
    }

    @Test
    void plainTextCountsATokenForEachByte() {
        Egress egress = node("one").egress();

        try (Answer answer = Answer.open(egress, Intent.to("app"), AnswerStream.Request.PLAIN)) {
            assertThat(answer.write(AnswerStream.Channel.text(0), "0123456789")).isEqualTo("0123456789");
            answer.finish();
        }

        assertThat(Site.denial(() -> Answer.whole(egress, Intent.to("app"), "x"))
                        .rule())
                .isEqualTo("text");
    }

    private static Descriptor open(ProtectedState state, Budget budget) throws Refusal {
        Subject stream = new Subject(
                ConsequenceClass.DATA_EXPORT,
                Custody.HOST,
                1 << 30,
                null,
                Map.of(Subject.STREAM_MILLIS, new Value.Whole(60_000)));
        Descriptor act = new Descriptor(
                new ActId(UUID.randomUUID(), 1),
                Intent.to("app").tenant("acme"),
                new Endpoint("buffer", "here", null),
                stream);
        while (true) {
            try {
                var _ = state.validate(new ValidationRequest(
                        act, state.epochs().policy(), List.of("chat"), Durability.PROCESS, List.of(budget)));
                state.commit(Durability.PROCESS, state.consume(act.id()));
                return act;
            } catch (Deferral later) {
                later.await();
            }
        }
    }

    private static long exhaust(StreamMeter meter) {
        for (long paid = 0; paid < 10_000; ) {
            try {
                paid += meter.takeTokens(16);
            } catch (Refusal _) {
                return paid;
            }
        }
        throw new AssertionError("no budget refused a token");
    }
}
