package dev.holdgate.release;

import static dev.holdgate.release.Host.RELEASED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.cli.Main;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.testing.Outside;
import dev.holdgate.testkit.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a release spent, marked, revoked and pinned still binds, alone or in a fleet. Its {@code Recorder} has the history. */
abstract class FrozenStateCases {
    private static final String SPACED = "DE89 3704 0044 0532 0130 00";
    private static final String COMPACT = "DE89370400440532013000";

    @TempDir
    Path directory;

    /** Opens the copy in {@link #directory}. */
    abstract EmbeddedPed open();

    /** Returns the command's options for the same. */
    abstract List<String> stateOptions();

    @Test
    void budgetsAreAsSpentAsTheyWereOnEachOpening() throws IOException {
        try (Host host = new Host(open())) {
            assertThat(host.tensor("spent")).isEqualTo("EF-012 tensors");
            assertThat(host.tensor("half")).isEqualTo(RELEASED);
            assertThat(host.pay("too-much", 1901, COMPACT)).startsWith("EF-012 payouts");
            assertThat(host.pay("the-rest", 1900, SPACED)).isEqualTo(RELEASED);
        }
        try (Host host = new Host(open())) {
            assertThat(host.tensor("spent")).isEqualTo("EF-012 tensors");
            assertThat(host.tensor("half")).isEqualTo("EF-012 tensors");
            assertThat(host.pay("one-more", 1, COMPACT)).startsWith("EF-012 payouts");
        }
    }

    @Test
    void theBudgetOfADecomposedNameIsSpentInEitherForm() throws IOException {
        try (Host host = new Host(open())) {
            assertThat(host.tensor("zoe\u0308")).isEqualTo("EF-012 tensors");
            assertThat(host.tensor("zo\u00eb")).isEqualTo("EF-012 tensors");
        }
    }

    @Test
    void duplicatesAreDenied() throws IOException {
        try (Host host = new Host(open())) {
            assertThat(host.order("acme", "1042")).startsWith("EF-006");
            assertThat(host.order("acme", SPACED)).startsWith("EF-006");
            assertThat(host.pay("spaced", 100, SPACED)).startsWith("EF-006");
            assertThat(host.pay("compact", 100, COMPACT)).startsWith("EF-006");
            assertThat(host.pay("first", 5, COMPACT)).as("its idempotency key").startsWith("EF-006");
            assertThat(host.pay("retry", 700, "NL91 ABNA 0417 1643 00"))
                    .as("a payment in doubt")
                    .startsWith("EF-006");
            assertThat(host.bank().received()).isEmpty();

            assertThat(host.order("acme", "1043")).isEqualTo(RELEASED);
            assertThat(host.pay("new", 101, SPACED)).isEqualTo(RELEASED);
        }
    }

    @Test
    void theDuplicateOfADecomposedNameIsDeniedInEitherForm() throws IOException {
        try (Host host = new Host(open())) {
            assertThat(host.order("zoe\u0308", "1042")).startsWith("EF-006");
            assertThat(host.order("zo\u00eb", "1042")).startsWith("EF-006");
        }
    }

    @Test
    void revocationsHold() throws IOException {
        EmbeddedPed ped = open();
        try (Host host = new Host(ped)) {
            assertThat(ped.revocations()).hasSize(3);
            assertThat(host.tensor("mu\u0308ller")).startsWith("EF-031");
            assertThat(host.pay("spaced", 1, "GB29 NWBK 6016 1331 9268 19")).startsWith("EF-031");
            assertThat(host.pay("compact", 2, "GB29NWBK60161331926819")).startsWith("EF-031");
            assertThat(host.tensor("pardoned")).isEqualTo(RELEASED);
        }
    }

    @Test
    void theRevocationOfADecomposedNameHoldsAndIsLiftedInEitherForm() throws IOException {
        EmbeddedPed ped = open();
        try (Host host = new Host(ped)) {
            assertThat(host.tensor("m\u00fcller")).startsWith("EF-031");
            ped.lift(Revocation.tenant("m\u00fcller"));
        }
        try (Host host = new Host(open())) {
            assertThat(host.tensor("mu\u0308ller")).isEqualTo(RELEASED);
        }
    }

    @Test
    void aPinnedToolRunsAndOneThatHasChangedDoesNot() throws Exception {
        var _ = Outside.program("node");
        Path tools = directory.resolve("tools.json");
        Files.writeString(tools, Files.readString(tools).replace("Finds an order.", "Finds an order, and mails it."));
        // The pin has the server's command line, whose path is relative.
        ProcessBuilder builder = Jvm.running(Main.class, "mcp", "run", "--policy", "policy.yaml", "--server", "shop");
        builder.command().addAll(stateOptions());
        builder.command().addAll(List.of("--", "node", "server.js"));
        Process gateway = builder.directory(directory.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader answers = gateway.inputReader(UTF_8);
                Writer requests = gateway.outputWriter(UTF_8)) {
            ask(requests, answers, 1, "initialize", """
                {"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}""");
            requests.write("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");

            assertThat(ask(requests, answers, 2, "tools/list", "{}").at("/result/tools"))
                    .extracting(tool -> tool.path("name").asText())
                    .containsExactly("refund");
            assertThat(ask(requests, answers, 3, "tools/call", """
                        {"name":"refund","arguments":{"order":"7","amount":5}}""").toString()).contains("ran refund");
            assertThat(ask(requests, answers, 4, "tools/call", "{\"name\":\"lookup\"}")
                            .toString())
                    .contains("EF-012")
                    .doesNotContain("ran lookup");
        } finally {
            gateway.waitFor();
        }
    }

    private static JsonNode ask(Writer requests, BufferedReader answers, int id, String method, String params)
            throws IOException {
        requests.write(
                "{\"jsonrpc\":\"2.0\",\"id\":%d,\"method\":\"%s\",\"params\":%s}\n".formatted(id, method, params));
        requests.flush();
        String answer = answers.readLine();
        assertThat(answer).as("the gateway's answer to " + method).isNotNull();
        return Frozen.jsonLines(answer).getFirst();
    }
}
