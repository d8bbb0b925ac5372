package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Ped;
import dev.holdgate.fleet.PostgresFleet;
import dev.holdgate.fleet.RemotePed;
import dev.holdgate.region.Backends;
import dev.holdgate.testing.Outside;
import dev.holdgate.testkit.LocalPostgres;
import dev.holdgate.testkit.Site;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The PED's command in a process of its own, with this JVM as its sink. */
class FleetCommandTest {
    @Test
    void aServedPedDecidesAndTheCommandsReachItsFleet(@TempDir Path directory) throws Exception {
        Path policy = Files.writeString(directory.resolve("policy.yaml"), """
                version: 1
                rules: {name: all, effect: allow, class: TOOL_INVOKE, budget: {acts: 4, per: tenant, window: 1h}}
                """);
        Path state = directory.resolve("ped");
        Path socket = directory.resolve("socket");
        try (LocalPostgres postgres =
                new LocalPostgres(LocalPostgres.programs().orElseGet(() -> Outside.missing("postgresql")))) {
            Run.holdgate("ped", "serve", "--policy", policy, "--state", state, "--socket", socket)
                    .assertFailed(2, "--fleet");
            Run.holdgate("revoke", "--fleet", postgres.url(), "--everything").assertFailed(1, "no node");
            Process ped = Run.child(
                            "ped",
                            "serve",
                            "--policy",
                            policy,
                            "--state",
                            state,
                            "--fleet",
                            postgres.url(),
                            "--socket",
                            socket)
                    .redirectErrorStream(true)
                    .start();
            try {
                assertThat(ped.inputReader(UTF_8).readLine()).contains("made a new state");
                assertThat(ped.inputReader(UTF_8).readLine()).startsWith("serving at " + socket);
                Ped remote = RemotePed.atSocket(socket, Files.readString(state.resolve("authority.pub")))
                        .timeout(Duration.ofMinutes(1))
                        .open(directory.resolve("sink"), PostgresFleet.at(postgres.url()));
                try (Egress sink =
                        Egress.builder().backend(Backends.cpu()).ped(remote).build()) {
                    Function<String, String> invoke = tenant ->
                            sink.invoke("tool", "{}", Intent.to("tools").tenant(tenant), _ -> "ran");
                    Run.holdgate("revoke", "--state", state, "--tenant", "a").assertExited(0);
                    Run.holdgate("revoke", "--fleet", postgres.url(), "--tenant", "b")
                            .assertExited(0);

                    assertThat(Stream.of("a", "b")
                                    .map(tenant -> Site.denial(() -> assertThat(invoke.apply(tenant))
                                                    .isNull())
                                            .code()))
                            .containsOnly(Code.REVOCATION_STATE_MISMATCH);
                    assertThat(invoke.apply("c")).isEqualTo("ran");
                    assertThat(Run.holdgate("status", "--state", state).out())
                            .contains("ready     yes", "25%  all, tenant 'c': 1 of 4 acts in 1h");
                }
            } finally {
                ped.destroy();
                ped.waitFor();
            }

            assertThat(socket).doesNotExist();
            Run.holdgate("audit", "verify", "--state", state).assertExited(0);
            Run.holdgate("revoke", "--state", state, "--tenant", "c").assertFailed(1, "member of a fleet");
        }
    }
}
