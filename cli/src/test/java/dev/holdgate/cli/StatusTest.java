package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Tensor;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
    private static final String POLICY = Site.POLICY + "    budget: {bytes: 100, acts: 50, per: tenant, window: 1h}\n";

    private Site site;

    @BeforeEach
    void setUp(@TempDir Path root) throws IOException {
        site = Site.in(root);
        Files.writeString(site.policy(), POLICY);
    }

    private static Egress start(EmbeddedPed ped) {
        return Egress.builder()
                .backend(Backends.cpu(PoolLimits.defaults().capacityBytes(4096)))
                .ped(ped)
                .build();
    }

    private static Held hold(Egress egress, String tenant, int floats) {
        return egress.hold(
                Tensor.of(new float[floats]),
                Intent.to("partner").purpose("search").tenant(tenant));
    }

    private static void spend(Egress egress, String tenant, int floats) {
        assertThat(hold(egress, tenant, floats).release().join()).isInstanceOf(Outcome.Released.class);
    }

    private String text() {
        Run run = Run.holdgate("status", "--state", site.state());
        run.assertExited(0);
        return run.out();
    }

    private JsonNode json() {
        Run run = Run.holdgate("status", "--state", site.state(), "--json");
        run.assertExited(0);
        return run.json().getFirst();
    }

    @Test
    void aRunningControllerShowsItsReadinessPolicyLoadAndDisk() {
        try (Egress egress = start(EmbeddedPed.open(site.policy(), site.state()))) {
            spend(egress, "acme", 2);
            Held waiting = hold(egress, "acme", 2);

            assertThat(text())
                    .contains("ready     yes", site.policy() + ": 1 rule, 2 destinations", "of the pool's 4.0 KiB")
                    .containsPattern("disk .* free, which lasts \\d+ \\w+ at the log's recent .* a day");
            JsonNode status = json();
            assertThat(status.get("ready").asBoolean()).isTrue();
            assertThat(status.has("not_ready")).isFalse();
            assertThat(status.get("policy_digest").asText()).matches("[0-9a-f]{64}");
            assertThat(status.get("acts").asInt()).isEqualTo(1);
            assertThat(List.of("disk_free_bytes", "log_bytes_per_day", "disk_seconds_left"))
                    .allSatisfy(key -> assertThat(status.get(key).asLong()).isPositive());
            waiting.cancel();
        }

        assertThat(text()).contains("no: no controller is running", " free").doesNotContain("lasts");
        assertThat(json().get("ready").asBoolean()).isFalse();
        assertThat(json().get("disk_free_bytes").asLong()).isPositive();
    }

    @Test
    void theFullestBudgetsComeFirstAndFollowARestartARenameAndANewLimit() throws IOException {
        try (Egress egress = start(EmbeddedPed.open(site.policy(), site.state()))) {
            assertThat(text()).contains("budgets   nothing spent");
            for (int floats : new int[] {3, 20, 1, 5, 4, 2}) {
                spend(egress, "t" + floats, floats);
            }

            assertThat(text()).contains("budgets    80%  tensors, tenant 't20': 80 of 100 bytes in 1h");
            assertThat(json().get("budgets").findValuesAsText("tenant")).containsExactly("t20", "t5", "t4", "t3", "t2");
        }
        Files.writeString(
                site.policy(),
                POLICY.replace("name: tensors", "name: vectors\n    renamed_from: tensors")
                        .replace("bytes: 100", "bytes: 40"));

        try (EmbeddedPed _ = EmbeddedPed.open(site.policy(), site.state())) {
            assertThat(json().get("budgets").get(0)).hasToString("""
                    {"rule":"vectors","tenant":"t20","unit":"bytes","used":80,"limit":40,"window_seconds":3600}""");
        }
    }

    @Test
    void aControllerThatIsNotReadySaysWhy() throws IOException {
        try (EmbeddedPed ped = EmbeddedPed.open(site.policy(), site.state());
                Egress egress = start(ped)) {
            Files.createDirectories(site.state().resolve("head.new/in-the-way"));
            while (egress.isReady()) {
                var _ = hold(egress, "acme", 0).release().join();
                var _ = catchThrowable(ped::checkpoint);
            }

            assertThat(text()).contains("ready     no: the evidence log cannot be written", "head.new");
            assertThat(json().get("not_ready").asText()).contains("head.new");
            Files.delete(site.state().resolve("head.new/in-the-way"));
            dev.holdgate.testkit.Site.await(egress::isReady);
            assertThat(egress.whyNotReady()).isEmpty();
        }
    }

    @Test
    void theCheckpointThatTheOwnerWasGivenCountsAsARollbackCheck() throws IOException {
        Path named = site.root().resolve("named");
        try (EmbeddedPed _ = EmbeddedPed.open(site.policy(), site.state(), named)) {
            assertThat(text()).contains("checked: the log continues the checkpoint " + named);
            assertThat(json().get("rollback_check").asText()).isEqualTo("on");
        }
    }
}
