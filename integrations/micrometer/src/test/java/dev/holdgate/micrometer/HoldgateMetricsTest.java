package dev.holdgate.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Tensor;
import dev.holdgate.TextStream;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HoldgateMetricsTest {
    private static final Tensor OUTPUT = Tensor.of(new float[4]);

    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final ByteBuffer received = ByteBuffer.allocate(1 << 16);
    private EmbeddedPed ped;
    private Egress egress;

    @BeforeEach
    void start(@TempDir Path root) throws IOException {
        Path policy = Files.writeString(root.resolve("policy.yaml"), """
                version: 1
                destinations: {client: {type: buffer}}
                rules:
                  - {name: a, effect: allow, class: ACCELERATOR_EGRESS, to: client, purpose: search, durability: process}
                  - {name: t, effect: allow, class: TOOL_INVOKE, content: {name: order, pattern: 'ORD-[0-9]+', action: redact}}
                  - {name: s, effect: allow, class: DATA_EXPORT, to: client}
                  - {name: r, effect: review, class: ACCELERATOR_EGRESS, to: client, purpose: export}
                """);
        ped = EmbeddedPed.open(policy, root.resolve("state"));
        egress = Egress.builder()
                .backend(Backends.cpu(PoolLimits.defaults().capacityBytes(4096)))
                .ped(ped)
                .destination("client", Destination.buffer(received))
                .build();
        new HoldgateMetrics(egress, Tags.of("gate", "main")).bindTo(registry);
    }

    @AfterEach
    void stop() {
        egress.close();
    }

    private void send(String purpose, String tenant) {
        egress.hold(OUTPUT, Intent.to("client").purpose(purpose).tenant(tenant))
                .release()
                .join();
    }

    private double gauge(String name) {
        return registry.get("holdgate." + name).tag("gate", "main").gauge().value();
    }

    @Test
    void theDisksHeadroomIsFiniteWhileIdleAndFollowsTheLogsGrowth() {
        assertThat(gauge("disk.free")).isPositive();
        assertThat(gauge("disk.time.left")).isPositive().isFinite();

        send("search", "acme");

        assertThat(egress.diskHeadroom().orElseThrow().logBytesPerSecond()).isPositive();
        assertThat(gauge("disk.time.left")).isBetween(1.0, 3650 * 86_400.0);
    }

    @Test
    void actsAreCountedAndTimedUnderTagsThatNoCallerCanAddTo() {
        for (int i = 0; i < 100; i++) {
            send("search", "tenant" + i);
            send("purpose" + i, "tenant" + i);
        }
        egress.close();

        assertThat(registry.get("holdgate.acts").counters())
                .map(acts -> acts.getId().getTag("outcome") + " " + acts.getId().getTag("code") + " " + acts.count())
                .containsExactlyInAnyOrder("released none 100.0", "denied EF-013 100.0");
        assertThat(registry.get("holdgate.stage").timers())
                .map(timer -> timer.getId().getTag("stage") + " " + timer.count())
                .containsExactlyInAnyOrder("hold 200", "authorise 100", "consume 100", "deliver 100");
        assertThat(registry.get("holdgate.delivered").counter().count()).isEqualTo(received.position());
        assertThat(registry.getMeters()).hasSize(19);
    }

    @Test
    void aStreamWhoseClientLeftIsCutShortAndNotInDoubt() throws Exception {
        try (TextStream stream = egress.stream(Intent.to("client"))) {
            stream.write("It is ");
        }
        egress.close();

        assertThat(registry.get("holdgate.acts").counter().getId().getTag("outcome"))
                .isEqualTo("cut_short");
    }

    @Test
    void gaugesFollowThePoolTheQueueAndReadiness() {
        egress.hold(OUTPUT, Intent.to("client"));
        send("export", "t");

        assertThat(Stream.of("ready", "latched", "in.flight", "in.review", "pool.used", "pool.capacity", "parked")
                        .map(this::gauge))
                .containsExactly(1.0, 0.0, 2.0, 1.0, 16.0, 4096.0, 16.0);
        egress.close();
        assertThat(Stream.of("ready", "latched", "in.flight", "in.review").map(this::gauge))
                .containsOnly(0.0);
    }

    @Test
    void aFaultShowsAsTheLatch() {
        ped.close();
        send("search", "t");

        assertThat(Stream.of("ready", "latched").map(this::gauge)).containsExactly(0.0, 1.0);
    }

    @Test
    void matchesAreCountedByName() {
        for (int i = 0; i < 3; i++) {
            assertThat(egress.<String>invoke("find", "{}", Intent.to("tools"), _ -> "ORD-1, ORD-2"))
                    .doesNotContain("ORD");
        }
        egress.close();

        assertThat(registry.get("holdgate.content.matches").counters())
                .map(matches -> matches.getId().getTag("name") + " " + matches.count())
                .containsExactly("order 6.0");
    }
}
