package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Tensor;
import dev.holdgate.cli.tensorfile.TestFiles;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RevokeTest {
    private static final Intent INTENT =
            Evidence.ALLOWED.tenant("acme").agent("bot").model("minilm");
    private static final Tensor TENSOR = Tensor.of(new float[] {1}, 1);

    private Site site;

    @BeforeEach
    void setUp(@TempDir Path root) throws IOException {
        site = Site.in(Files.createDirectory(
                root.resolve("longer than a socket address ".repeat(4).strip())));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--tenant=acme", "--agent=bot", "--model=minilm", "--to=partner", "--everything"})
    void reachesARunningOwnerAndCanBeLifted(String target) throws IOException {
        try (Egress egress = Evidence.serve(open())) {
            Held earlier = egress.hold(TENSOR, INTENT);
            long epoch = revoke(target, "--json").json().getFirst().get("epoch").asLong();
            assertRevoked(earlier.release().join());
            assertRevoked(Evidence.release(egress, INTENT));
            assertThat(revoke("--list").out()).hasLineCount(1);

            assertThat(revoke(target, "--lift", "--json")
                            .json()
                            .getFirst()
                            .get("epoch")
                            .asLong())
                    .isGreaterThan(epoch);
            assertThat(Evidence.release(egress, INTENT)).isInstanceOf(Outcome.Released.class);
            assertThat(revoke("--list").out()).isEmpty();
        }
    }

    @Test
    void anotherProcessRevokesOneActAndNoOther() throws Exception {
        try (Egress egress = Evidence.serve(open())) {
            Held held = egress.hold(TENSOR, INTENT);
            Run.of(Run.child("revoke", "--state", site.state(), "--act", held.id()))
                    .assertExited(0);
            assertRevoked(held.release().join());
            assertThat(Evidence.release(egress, INTENT)).isInstanceOf(Outcome.Released.class);
        }
    }

    @Test
    void withNoOwnerItHoldsForTheNextOne() throws IOException {
        open().close();
        revoke("--tenant", "acme").assertExited(0);
        Run denied = site.release(site.input(TestFiles.safetensors(8, "t")), "--tenant", "acme");
        denied.assertExited(3);
        assertThat(denied.out()).contains(Code.REVOCATION_STATE_MISMATCH.id());
        assertThat(site.arrived()).isEmpty();
        Evidence.released(site, "--tenant", "zenith");
        Evidence.audit(site, "verify").assertExited(0);
    }

    @Test
    void aRevocationWithNoOwnerCannotBeRolledBackUnseen() throws IOException {
        Path outside = site.root().resolve("outside");
        EmbeddedPed.open(site.policy(), site.state(), outside).close();
        Path backup = Evidence.copy(site.state(), site.root().resolve("backup"));
        revoke("--everything", "--checkpoint", outside).assertExited(0);
        assertThatThrownBy(() -> EmbeddedPed.open(site.policy(), backup, outside))
                .hasMessageContaining("EF-032");
    }

    @Test
    void aNameCannotSteerTheTerminal() {
        String name = "a\u001b[2J\nb\u009b";
        // Only release 0.1.0 could revoke such a name.
        try (DirectoryState state = DirectoryState.open(site.state(), Platform.system())) {
            state.changes()
                    .follow(
                            new Epochs(0, 1),
                            null,
                            Set.of(new dev.holdgate.spi.state.Revocation(Scope.TENANT, name)),
                            List.of());
        }
        revoke("--tenant", name).assertFailed(2, "U+001B");
        for (Run run :
                List.of(revoke("--list"), revoke("--agent", name, "--lift"), revoke("--tenant", name, "--lift"))) {
            assertThat(run.out() + run.err())
                    .hasLineCount(1)
                    .contains("a\\u001b[2J")
                    .doesNotContain("\u001b", "\u009b");
        }
    }

    @Test
    void aListWithNoOwnerChangesNothing() throws IOException {
        open().close();
        revoke("--tenant", "acme", "--by", "ann").assertExited(0);
        byte[] head = Files.readAllBytes(site.state().resolve("head"));

        assertThat(revoke("--list", "--json").out()).contains("acme", "\"by\":\"ann\"");

        assertThat(site.state().resolve("head")).hasBinaryContent(head);
    }

    @Test
    void waitsForAnOwnerThatHasNoSocket() throws Exception {
        CompletableFuture<Run> command;
        try (var _ = DirectoryState.open(site.state(), Platform.system())) {
            command = CompletableFuture.supplyAsync(() -> revoke("--everything"));
            Thread.sleep(300);
            assertThat(command).isNotDone();
        }
        command.join().assertExited(0);
        assertThat(revoke("--list").out()).isEqualTo("everything\n");
    }

    @Test
    void theLogKeepsWhoAndWhyThroughARunningOwnerTheApiAndWithNoOwner() {
        try (EmbeddedPed ped = open()) {
            revoke("--tenant", "acme", "--by", "ann", "--reason", "unpaid\nrevoked")
                    .assertExited(0);
            assertThat(revoke("--list", "--json").out()).contains("\"by\":\"ann\",\"reason\":\"unpaid\\nrevoked\"");
            ped.lift(Revocation.tenant("acme"), "bob", "paid");
            ped.revoke(Revocation.everything());
            assertThatThrownBy(() -> ped.revoke(Revocation.tenant("x"), " ", ""))
                    .hasMessageContaining("empty");
        }
        revoke("--everything", "--lift", "--reason", "over").assertExited(0);
        revoke("--everything", "--by", "").assertFailed(2, "empty");
        revoke("--everything", "--reason", "x".repeat(1025)).assertFailed(2, "limit");

        String user = Attribution.ofThisUser().by();
        assertThat(Evidence.audit(site, "list").out().lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .contains("revoked", "tenant 'acme'")
                                .endsWith("by ann: unpaid\\u000arevoked"),
                        line -> assertThat(line).contains("lifted").endsWith("by bob: paid"),
                        line -> assertThat(line)
                                .contains("revoked", "everything")
                                .endsWith("by " + user),
                        line -> assertThat(line)
                                .contains("lifted", "everything")
                                .endsWith(user + ": over"));
    }

    @Test
    void rootDoesNotOpenAnotherUsersState() throws IOException {
        open().close();
        Path head = site.state().resolve("head");
        String user = System.getProperty("user.name");
        if (user.equals("root")) {
            Files.setAttribute(head, "unix:uid", 65534);
        }
        byte[] before = Files.readAllBytes(head);
        System.setProperty("user.name", "root");
        try {
            revoke("--everything")
                    .assertFailed(1, "sudo -u", Files.getOwner(head).getName());
            Run.holdgate("keys", "rotate", "--state", site.state()).assertFailed(1, "sudo -u");
        } finally {
            System.setProperty("user.name", user);
        }
        assertThat(head).hasBinaryContent(before);
    }

    @Test
    void aMistakeNeverLooksLikeSuccess() {
        revoke("--everything").assertFailed(2, "no such directory");
        assertThat(site.state()).doesNotExist();
        open().close();
        revoke().assertExited(2);
        revoke("--tenant", "a", "--model", "b").assertExited(2);
        revoke("--tenant", "").assertFailed(2, "empty");
        revoke("--act", "7").assertFailed(2, "identifier");
        revoke("--tenant", "x".repeat(2000)).assertFailed(2, "limit");
        revoke("--tenant", "acme", "--lift").assertFailed(2, "no revocation");
        assertThat(revoke("--list").out()).isEmpty();
    }

    @Test
    void theApiRevokesAndLiftsEveryScope() throws IOException {
        EmbeddedPed ped = open();
        try (Egress egress = Evidence.serve(ped)) {
            Held held = egress.hold(TENSOR, INTENT);
            ped.revoke(Revocation.act(held.id()));
            assertRevoked(held.release().join());
            ped.lift(Revocation.act(held.id()));
            for (Revocation revocation : List.of(
                    Revocation.tenant("acme"),
                    Revocation.agent("bot"),
                    Revocation.model("minilm"),
                    Revocation.destination("partner"),
                    Revocation.everything())) {
                ped.revoke(revocation);
                assertThat(ped.revocations()).containsExactly(revocation);
                assertRevoked(Evidence.release(egress, INTENT));
                ped.lift(revocation);
            }
            assertThat(Evidence.release(egress, INTENT)).isInstanceOf(Outcome.Released.class);
        }
        assertThatThrownBy(() -> ped.revoke(Revocation.everything())).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> Revocation.act("7")).isInstanceOf(IllegalArgumentException.class);
    }

    private EmbeddedPed open() {
        return EmbeddedPed.open(site.policy(), site.state());
    }

    private Run revoke(Object... options) {
        return Run.holdgate(Stream.concat(Stream.of("revoke", "--state", site.state()), Stream.of(options))
                .toArray());
    }

    private void assertRevoked(Outcome outcome) throws IOException {
        assertThat(outcome)
                .isInstanceOfSatisfying(
                        Outcome.Denied.class,
                        denied -> assertThat(denied.code()).isEqualTo(Code.REVOCATION_STATE_MISMATCH));
        assertThat(site.arrived()).isEmpty();
    }
}
