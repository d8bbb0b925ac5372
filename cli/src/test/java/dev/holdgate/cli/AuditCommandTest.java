package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.cli.terminal.Terminal;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuditCommandTest {
    private Site site;

    @BeforeEach
    void setUp(@TempDir Path root) throws IOException {
        site = Site.in(root);
    }

    @ParameterizedTest
    @ValueSource(strings = {"verify", "list", "checkpoint"})
    void aPathThatHoldsNoStateIsBadInputAndStaysAsItIs(String command) throws IOException {
        Evidence.audit(site, command).assertFailed(2, "no such directory");
        assertThat(site.state()).doesNotExist();
        Files.createDirectory(site.state());
        Evidence.audit(site, command).assertFailed(2, "not a state directory");
        assertThat(site.state()).isEmptyDirectory();
    }

    @Test
    void auditingChangesNothingAndNeedsNoPrivateKey() throws IOException {
        Evidence.released(site);
        for (Path file : Evidence.tree(site.state().resolve("keys"))) {
            if (file.toString().endsWith(".key")) {
                Files.delete(file);
            }
        }
        Map<Path, Object> before = times();
        List.of("verify", "list", "checkpoint")
                .forEach(command -> Evidence.audit(site, command).assertExited(0));
        assertThat(times()).isEqualTo(before);
    }

    @Test
    void listsActsThroughEachFilter() throws IOException {
        try (Egress egress = Evidence.serve(EmbeddedPed.open(site.policy(), site.state()))) {
            Evidence.release(egress, Evidence.ALLOWED.tenant("acme").model("minilm"));
            Evidence.release(egress, Evidence.ALLOWED.tenant("zenith").agent("bot"));
            Evidence.release(egress, Intent.to("partner").purpose("resale").tenant("acme"));
        }
        assertThat(list()).hasSize(3);
        assertThat(list("--tenant", "acme")).hasSize(2);
        assertThat(list("--agent", "bot")).hasSize(1);
        assertThat(list("--purpose", "search")).hasSize(2);
        assertThat(list("--to", "elsewhere")).isEmpty();
        assertThat(list("--since", "2001-01-01", "--outcome", "released,denied"))
                .hasSize(3);
        assertThat(list("--until", "2001-01-01T00:00+01:00")).isEmpty();
        assertThat(list("--outcome", "denied").getFirst().get("code").asText()).isEqualTo("EF-013");
        JsonNode act = list("--model", "minilm").getFirst();
        assertThat(act.toString()).contains("\"shape\":[2]", "\"rules\":[\"tensors\"]", "\"outcome\":\"released\"");
        assertThat(list("--act", act.get("act").asText())).containsExactly(act);
        Evidence.audit(site, "list", "--since", "2001-01-01T00:00").assertExited(2);
    }

    @Test
    void anActInDoubtIsListedAndTheLogIsStillIntact() throws IOException {
        Files.writeString(site.policy(), Site.POLICY.replace("type: stdout", "type: channel"));
        OutputStream broken = OutputStream.nullOutputStream();
        broken.close();
        try (Egress egress = Egress.builder()
                .backend(Backends.cpu())
                .ped(EmbeddedPed.open(site.policy(), site.state()))
                .destination("terminal", Destination.channel(Channels.newChannel(broken)))
                .build()) {
            assertThat(Evidence.release(egress, Intent.to("terminal").purpose("search")))
                    .isInstanceOf(Outcome.InDoubt.class);
        }
        assertThat(list("--outcome", "in_doubt")).hasSize(1);
        Run verified = Evidence.audit(site, "verify");
        verified.assertExited(0);
        assertThat(verified.out()).contains("intact", "1 in doubt");
    }

    @Test
    void namesCannotSteerTheTerminalOrForgeALine() throws IOException {
        String tenant = "é\u001b[2J\nreleased\u202e";
        try (Egress egress = Evidence.serve(EmbeddedPed.open(site.policy(), site.state()))) {
            Evidence.release(egress, Evidence.withOldNames("search", tenant)).orElseThrow();
        }
        assertThat(Evidence.audit(site, "list").out()).hasLineCount(1).doesNotContain("\u001b", "\u202e");
        assertThat(list().getFirst().get("tenant").asText()).isEqualTo(tenant);
    }

    @Test
    void showsProgressOnAScreenOnly() throws IOException {
        Evidence.released(site);
        var err = new ByteArrayOutputStream();
        Main.run(
                new Terminal(OutputStream.nullOutputStream(), err, true),
                "audit",
                "verify",
                "--state",
                site.state().toString());
        assertThat(err.toString(UTF_8)).contains("checked");
        assertThat(Evidence.audit(site, "verify").err()).isEmpty();
    }

    @Test
    void aRunningOwnerSignsAllThatItHasRecorded() throws IOException {
        try (Egress egress = Evidence.serve(EmbeddedPed.open(site.policy(), site.state()))) {
            Evidence.release(egress, Evidence.ALLOWED);
            long record = list().getFirst().get("record").asLong();
            Run run = Evidence.audit(site, "checkpoint");
            assertThat(Long.parseLong(run.out().lines().toList().get(1))).isGreaterThan(record + 2);
            Path outside = Files.write(site.root().resolve("outside"), run.outBytes());
            Evidence.audit(site, "verify", "--checkpoint", outside).assertExited(0);
        }
    }

    @Test
    void aMissingOrMeaninglessCheckpointIsBadInput() throws IOException {
        Evidence.released(site);
        Evidence.audit(site, "verify", "--checkpoint", site.root().resolve("none"))
                .assertFailed(2, "none");
        Evidence.audit(site, "verify", "--checkpoint", site.policy()).assertFailed(2, "not a signed checkpoint");
    }

    private List<JsonNode> list(Object... filters) {
        Object[] options = Arrays.copyOf(filters, filters.length + 1);
        options[filters.length] = "--json";
        Run run = Evidence.audit(site, "list", options);
        run.assertExited(0);
        return run.json();
    }

    private Map<Path, Object> times() throws IOException {
        Map<Path, Object> times = new HashMap<>();
        for (Path path : Evidence.tree(site.state())) {
            times.put(path, Files.getLastModifiedTime(path));
        }
        return times;
    }

    @Test
    void damageIsSaidInJsonToo() throws IOException {
        Evidence.released(site);
        assertThat(Evidence.audit(site, "verify", "--json")
                        .json()
                        .getFirst()
                        .get("intact")
                        .asBoolean())
                .isTrue();
        Path segment = Evidence.damage(site);

        Run run = Evidence.audit(site, "verify", "--json");

        assertThat(run.status()).isEqualTo(3);
        assertThat(run.json()).singleElement().satisfies(line -> {
            assertThat(line.get("intact").asText()).isEqualTo("false");
            assertThat(line.get("reason").asText()).contains(segment.toString());
        });
    }

    @Test
    void aloneItListsItsCommands() {
        Run run = Run.holdgate("audit");

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("Its commands: verify, list");
    }
}
