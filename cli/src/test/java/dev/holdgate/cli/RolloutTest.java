package dev.holdgate.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Tensor;
import dev.holdgate.TextStream;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A running controller takes up its policy file, and {@code status} says when it has not. */
@Timeout(60)
class RolloutTest {
    private static final String NO_GLOBEX = Site.POLICY + "  - {name: no-globex, effect: deny, tenant: globex}\n";

    private Path root;
    private Site site;

    @BeforeEach
    void setUp(@TempDir Path temporary) throws IOException {
        root = temporary;
        site = Site.in(root);
    }

    private static Egress start(EmbeddedPed ped) {
        return Egress.builder()
                .backend(Backends.cpu(PoolLimits.defaults().capacityBytes(4096)))
                .ped(ped)
                .build();
    }

    private static boolean serves(Egress egress, String tenant) {
        Intent intent = Intent.to("partner").purpose("search").tenant(tenant);
        return egress.hold(Tensor.of(new float[1]), intent).release().join() instanceof Outcome.Released;
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(100);
        }
    }

    private JsonNode status() {
        return Run.holdgate("status", "--state", site.state(), "--json").json().getFirst();
    }

    @Test
    void anEditThatWasWaitingAtACrashGoesOnWaitingButACleanRestartTakesItUp() throws Exception {
        Path note = site.state().resolve("policy-edit");
        Files.writeString(site.policy(), NO_GLOBEX);
        EmbeddedPed first = EmbeddedPed.open(site.policy(), site.state());
        Files.writeString(site.policy(), Site.POLICY);
        await(() -> first.policyProblem().isPresent());
        byte[] leftByACrash = Files.readAllBytes(note);
        first.close();
        Files.write(note, leftByACrash);

        try (Egress afterCrash = start(EmbeddedPed.open(site.policy(), site.state()))) {
            assertThat(serves(afterCrash, "globex")).isFalse();
            assertThat(status().path("policy_file_state").asText()).isEqualTo("edited");
        }
        try (Egress afterCleanStop = start(EmbeddedPed.open(site.policy(), site.state()))) {
            assertThat(serves(afterCleanStop, "globex")).isTrue();
        }
    }

    /** Does what a kubelet does to update a ConfigMap's volume. */
    private void mount(String version, String policy, String rules) throws IOException {
        Path data = root.resolve("..data");
        Path before = Files.exists(data) ? data.toRealPath() : null;
        Path files = Files.createDirectory(root.resolve(version));
        Files.writeString(files.resolve("policy.yaml"), policy);
        Files.writeString(files.resolve("ours.toml"), rules);
        Files.move(Files.createSymbolicLink(root.resolve("..data_tmp"), Path.of(version)), data, ATOMIC_MOVE);
        for (String name : List.of("policy.yaml", "ours.toml")) {
            if (before == null) {
                Files.deleteIfExists(root.resolve(name));
                Files.createSymbolicLink(root.resolve(name), Path.of("..data", name));
            } else {
                Files.delete(before.resolve(name));
            }
        }
        if (before != null) {
            Files.delete(before);
        }
    }

    @Test
    void aConfigMapIsTakenUpWithTheFilesThatItsPolicyNames() throws Exception {
        String chat =
                "  - {name: chat, effect: allow, class: DATA_EXPORT, to: partner, content: [{name: ours, gitleaks: ours.toml, action: redact}]}\n";
        mount("..1", Site.POLICY + chat, "[[rules]]\nid = 'word'\nregex = 'one'");
        EmbeddedPed ped = EmbeddedPed.open(site.policy(), site.state());
        try (Egress egress = start(ped)) {
            assertThat(serves(egress, "globex")).isTrue();

            mount("..2", NO_GLOBEX + chat, "[[rules]]\nid = 'word'\nregex = 'one'");
            await(() -> !serves(egress, "globex"));
            mount("..3", NO_GLOBEX + chat, "[[rules]]\nid = 'word'\nregex = 'two'");
            await(() -> ped.state().epochs().policy() == 3);

            TextStream stream = egress.stream(Intent.to("partner").tenant("acme"));
            stream.write("one two");
            stream.finish();
            assertThat(root.resolve("out/" + stream.id() + ".txt")).hasContent("one [REDACTED]");
            assertThat(status().get("policy_file_state").asText()).isEqualTo("in_force");
        }
    }

    @Test
    void statusShowsARefusedReplacementAndAnEditThatWaitsForAReload() throws Exception {
        EmbeddedPed ped = EmbeddedPed.open(site.policy(), site.state());
        try (Egress egress = start(ped)) {
            Files.move(
                    Files.writeString(root.resolve("draft"), NO_GLOBEX.replace("tenant:", "tenat:")),
                    site.policy(),
                    ATOMIC_MOVE);
            await(() -> ped.policyProblem().isPresent());
            assertThat(status().get("policy_file_state").asText()).isEqualTo("refused");
            assertThat(Run.holdgate("status", "--state", site.state()).out())
                    .contains("was refused, so the policy stays as it was", "policy.yaml:11:", "'tenat'");

            Files.writeString(site.policy(), NO_GLOBEX);
            await(() -> ped.policyProblem().orElseThrow().contains("edited in place"));
            assertThat(status().get("policy_file_state").asText()).isEqualTo("edited");
            assertThat(status().get("policy_problem").asText()).contains("holdgate policy reload");
            assertThat(egress.isReady()).isTrue();
            assertThat(serves(egress, "globex")).isTrue();

            Run.holdgate("policy", "reload", "--state", site.state()).assertExited(0);

            assertThat(serves(egress, "globex")).isFalse();
            assertThat(ped.policyProblem()).isEmpty();
        }
    }
}
