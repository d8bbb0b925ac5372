package dev.holdgate.cli;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A state never starts afresh, or goes back, without a word. */
class FreshStateTest {
    private static final Path SAMPLE =
            Path.of(System.getProperty("holdgate.root"), "examples/quickstart/sample.safetensors");

    @TempDir
    Path root;

    private Site site;

    @BeforeEach
    void setUp() throws IOException {
        site = Site.in(root);
    }

    private Run release(Object... more) {
        return site.release(
                SAMPLE,
                Stream.concat(Stream.of("--tenant", "globex", "--model", "minilm"), Stream.of(more))
                        .toArray());
    }

    private Run onState(Object... arguments) {
        return Run.holdgate(Stream.concat(Stream.of(arguments), Stream.of("--state", site.state()))
                .toArray());
    }

    private JsonNode status() {
        Run run = onState("status", "--json");
        run.assertExited(0);
        return run.json().getFirst();
    }

    private void backUp() throws IOException {
        try (Stream<Path> files = Files.walk(site.state())) {
            for (Path file : files.toList()) {
                Files.copy(file, root.resolve("backup").resolve(site.state().relativize(file)), COPY_ATTRIBUTES);
            }
        }
    }

    private void restore() throws IOException {
        Files.move(site.state(), root.resolve("lost"));
        Files.move(root.resolve("backup"), site.state());
    }

    @ParameterizedTest
    @ValueSource(strings = {"revoke --tenant globex", "keys rotate", "release", "server"})
    void aRestoreIsRefusedUntilItIsAccepted(String since) throws IOException {
        release().assertExited(0);
        backUp();
        switch (since) {
            case "release" -> release().assertExited(0);
            case "server" -> {
                try (EmbeddedPed ped = EmbeddedPed.open(site.policy(), site.state())) {
                    ped.revoke(Revocation.everything());
                }
            }
            default -> onState((Object[]) since.split(" ")).assertExited(0);
        }
        restore();
        int arrived = site.arrived().size();

        Run refused = release();
        refused.assertFailed(
                1,
                "EF-032",
                "same folder",
                "loses the later revocations and spending",
                "To accept a deliberate restore, delete ");
        onState("revoke", "--tenant", "acme").assertFailed(1, "EF-032");
        onState("status").assertFailed(3, "EF-032");
        Run status = onState("status", "--json");
        status.assertExited(3);
        assertThat(status.json()).singleElement().satisfies(line -> {
            assertThat(line.get("problem").asText()).isEqualTo("rolled_back");
            assertThat(line.get("reason").asText()).contains("EF-032");
        });
        assertThat(site.arrived()).hasSize(arrived);

        Path checkpoint = Path.of(refused.err().strip().replaceAll(".* delete ", ""));
        assertThat(checkpoint).hasParent(site.root());
        Files.delete(checkpoint);
        assertThat(status().get("rollback_check").asText()).isEqualTo("missing");
        assertThat(onState("status").out()).contains("the next start makes it, if it can write to that folder");
        release().assertExited(0);
        assertThat(status().get("rollback_check").asText()).isEqualTo("on");
    }

    @Test
    void aCheckpointThatCannotBeWrittenIsNoObstacle() throws IOException {
        release().assertExited(0);
        Path checkpoint = Path.of(status().get("checkpoint").asText());
        Files.delete(checkpoint);
        Files.createDirectories(checkpoint.resolve("in-the-way"));

        List<String> logged = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("dev.holdgate.state");
        logger.setFilter(record -> !logged.add(record.getMessage()));
        try {
            release().assertExited(0);
            release("--checkpoint", root.resolve("named")).assertExited(0);
        } finally {
            logger.setFilter(null);
        }

        assertThat(logged)
                .filteredOn(line -> line.contains(checkpoint + " cannot be written"))
                .hasSize(1);
        assertThat(status().get("rollback_check").asText()).isEqualTo("unwritable");
        assertThat(onState("status").out()).contains("cannot be written", "a restore would not show");
    }

    @Test
    void aNamedCheckpointDoesNotHideARevocationMadeWithoutIt() throws IOException {
        Path named = root.resolve("named");
        release("--checkpoint", named).assertExited(0);
        backUp();
        onState("revoke", "--tenant", "globex").assertExited(0);
        restore();

        release("--checkpoint", named).assertFailed(1, "EF-032");
    }

    @Test
    void deletingANamedCheckpointAcceptsARestore() throws IOException {
        Path named = root.resolve("named");
        release("--checkpoint", named).assertExited(0);
        backUp();
        release("--checkpoint", named).assertExited(0);
        restore();

        release().assertFailed(1, "EF-032");
        release("--checkpoint", root.resolve("another")).assertFailed(1, "EF-032");
        release("--checkpoint", named).assertFailed(1, "EF-032", "delete " + named);
        Files.delete(named);
        release("--checkpoint", named).assertExited(0);
    }

    @Test
    void statusReadsBesideARunningOwner() {
        try (EmbeddedPed ped = EmbeddedPed.open(site.policy(), site.state())) {
            ped.revoke(Revocation.tenant("acme"));

            assertThat(status().get("running").asBoolean()).isTrue();
            assertThat(status().get("revocations").asInt()).isEqualTo(1);
        }
        assertThat(status().get("running").asBoolean()).isFalse();
        Run.holdgate("status", "--state", root.resolve("nowhere")).assertFailed(2, "no such directory");
    }

    @Test
    void aCommandSaysWhereItMadeANewState() throws IOException {
        String notice = "made a new state in " + site.state();

        assertThat(release().err()).contains(notice);
        assertThat(release().err()).doesNotContain("new state");

        Files.move(site.state(), root.resolve("moved"));
        assertThat(release("--json").err()).contains(notice);

        Files.move(site.state(), root.resolve("moved-too"));
        Files.createDirectory(site.state());
        assertThat(release().err()).contains(notice);
    }

    @Test
    void addingAClientSetsUpTheStateThatItAnnounces() {
        assertThat(onState("client", "add", "--tenant", "acme").err()).contains("made a new state");

        assertThat(status().get("records").asLong()).isPositive();
        assertThat(onState("client", "list").out()).contains("acme");
        assertThat(release().err()).doesNotContain("new state");
    }

    @Test
    void linesOfJsonOnStandardErrorSayItInAMember() throws IOException {
        StreamSite streams = StreamSite.in(root);

        assertThat(Run.jsonLines(streams.toFile("text", "chat", "--json").err()))
                .map(line -> line.get("new_state").asText())
                .containsExactly(site.state().toString());
    }

    @ParameterizedTest
    @CsvSource({
        "--to, partnr, partner",
        "--tenant, glbex, globex",
        "--model, MiniLM, minilm",
        "--to, terminl, terminal",
        "--agent, nobody,"
    })
    void aRevocationOfAnUnknownNameTakesEffectAndSaysSo(String option, String name, String nearest) {
        release().assertExited(0);

        Run run = onState("revoke", option, name);

        run.assertExited(0);
        assertThat(run.err()).contains("'" + name + "' has never been seen");
        assertThat(run.err().contains("the nearest is '" + nearest + "'")).isEqualTo(nearest != null);
        assertThat(onState("revoke", "--list").out()).contains(name);
        JsonNode line = onState("revoke", option, name, "--json").json().getFirst();
        assertThat(line.path("never_seen").asBoolean()).isTrue();
        assertThat(line.path("nearest").textValue()).isEqualTo(nearest);
    }

    @ParameterizedTest
    @CsvSource({"--tenant, globex", "--to, terminal"})
    void aRevocationOfAKnownNameSaysNoMore(String option, String name) {
        release().assertExited(0);

        assertThat(onState("revoke", option, name).err()).isEmpty();
        assertThat(onState("revoke", option, name, "--json").out()).doesNotContain("never_seen");
    }
}
