package dev.holdgate.cudaipc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Held;
import dev.holdgate.Landing;
import dev.holdgate.Outcome;
import dev.holdgate.Producer;
import dev.holdgate.Reservation;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("cuda")
class ReuseTest extends OnExporter {
    private final CompletableFuture<Void> reported = new CompletableFuture<>();
    private final Producer producer = new Producer.Task(reported);

    @Test
    void aCancelledSlotWaitsForItsProducer() {
        ExportedSlot slot = export(1);
        Landing landing = reserve(slot);
        assertRefused(slot.reserve(ACME), "ipc:busy");

        landing.cancel(producer);
        landing.cancel(Producer.FINISHED);
        assertRefused(slot.reserve(ACME), "ipc:busy");

        reported.complete(null);
        reserve(slot).cancel(Producer.FINISHED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancelled", "too large for the pool", "after the controller has closed"})
    void anActThatEndsEarlyStillWaitsForItsProducer(String how) {
        ExportedSlot slot = export(2 * MIB);
        Landing landing = reserve(slot);
        if (how.endsWith("closed")) {
            egress.close();
        }
        Held held = landing.hold(bytesIn(landing, how.endsWith("pool") ? 2 * MIB : 64, producer));
        if (how.equals("cancelled")) {
            held.cancel();
        }
        assertThat(held.release().join()).isInstanceOf(Outcome.Denied.class);
        held.sourceReusable().join();

        assertRefused(slot.reserve(ACME), "ipc:busy");

        reported.complete(null);
        reserve(slot).cancel(Producer.FINISHED);
        assertThat(client.position()).isZero();
    }

    @Test
    void aFailedTaskDeniesItsActAndRetiresTheSlot() {
        ExportedSlot slot = export(1);
        Landing landing = reserve(slot);
        Held held = landing.hold(bytesIn(landing, 64, producer));

        reported.completeExceptionally(new TimeoutException("the secret output"));

        assertThat(assertRefused(held.release().join(), "region:producer").toString())
                .doesNotContain("secret");
        assertThat(assertRefused(slot.reserve(ACME), "ipc:retired").toString()).doesNotContain("secret");
        assertThat(client.position()).isZero();
    }

    @Test
    void cancellingTheTaskDoesNotShowThatTheProducerHasStopped() {
        ExportedSlot slot = export(1);
        reserve(slot).cancel(producer);

        reported.cancel(true);

        assertRefused(slot.reserve(ACME), "ipc:retired");
    }

    @Test
    void reclaimingVouchesForOneLandingsProducerAndNoLaterOne() {
        ExportedSlot slot = export(1);
        Landing first = reserve(slot);
        first.cancel(producer);
        reported.cancel(true);
        assertRefused(slot.reserve(ACME), "ipc:retired");

        first.reclaim();
        reserve(slot).cancel(producer);

        first.reclaim();
        assertRefused(slot.reserve(ACME), "ipc:retired");
    }

    @Test
    void reclaimingEarlyEndsNeitherTheLandingNorItsTask() {
        ExportedSlot slot = export(1);
        Landing landing = reserve(slot);

        landing.reclaim();
        assertRefused(slot.reserve(ACME), "ipc:busy");
        landing.cancel(producer);
        assertRefused(slot.reserve(ACME), "ipc:busy");

        reported.cancel(true);
        reserve(slot).cancel(Producer.FINISHED);
    }

    @Test
    void slotsThatShareTheStreamAreReservedFromManyThreads() {
        List<CompletableFuture<Void>> users = IntStream.range(0, 3)
                .mapToObj(_ -> export(1))
                .map(slot -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 50).forEach(_ -> reserve(slot).cancel(Producer.FINISHED)),
                        Thread::startVirtualThread))
                .toList();

        assertThat(users).allSatisfy(user -> assertThat(user).succeedsWithin(Duration.ofSeconds(30)));
    }

    @Test
    void ofManyThreadsOneGetsTheSlot() {
        ExportedSlot slot = export(1);

        List<Reservation> answers = IntStream.range(0, 8)
                .mapToObj(_ -> CompletableFuture.supplyAsync(() -> slot.reserve(ACME), Thread::startVirtualThread))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();

        assertThat(answers)
                .filteredOn(Landing.class::isInstance)
                .singleElement()
                .satisfies(landing -> ((Landing) landing).cancel(Producer.FINISHED));
    }
}
