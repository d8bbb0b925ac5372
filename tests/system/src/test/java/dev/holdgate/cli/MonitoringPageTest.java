package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Tensor;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.testkit.DocExamples;
import dev.holdgate.testkit.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the page from top to bottom, with a server as a process of its own. */
class MonitoringPageTest {
    private static final String POLICY = """
            version: 1
            destinations: {partner: {type: directory, path: out}}
            rules:
              - {name: embeddings, effect: allow, class: ACCELERATOR_EGRESS, to: partner, purpose: search,
                 budget: {acts: 10, per: tenant, window: 1d}}
            """;
    private static final Pattern QUANTITY = Pattern.compile("[\\d.]+ (B|[KMGTP]iB|(year|day|hour|minute|record)s?)\\b");

    @TempDir
    private Path directory;

    private Process server;

    /** Releases a tensor for each tenant that it reads. */
    public static final class Server {
        public static void main(String[] args) {
            try (Egress egress = Egress.builder()
                    .backend(Backends.cpu())
                    .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
                    .build()) {
                for (String tenant; (tenant = IO.readln()) != null; ) {
                    Intent intent = Intent.to("partner").purpose("search").tenant(tenant);
                    IO.println(egress.hold(Tensor.of(new float[2]), intent)
                            .release()
                            .join());
                }
            }
        }
    }

    @AfterEach
    void killServer() throws InterruptedException {
        if (server != null) {
            server.destroyForcibly().waitFor();
        }
    }

    @Test
    void everyStepPrintsWhatThePageShows() throws Exception {
        List<String> blocks = DocExamples.blocks("docs/monitoring.md", "console");
        assertThat(blocks).hasSize(3);
        Files.writeString(directory.resolve("policy.yaml"), POLICY);
        startServer();
        for (int i = 0; i < 8; i++) {
            assertThat(ask("acme")).startsWith("Released");
        }
        follow(blocks.get(0));

        follow(blocks.get(1));
        while (!holdgate("status --state state").contains("ready     yes")) {
            Thread.sleep(50);
        }
        assertThat(ask("globex")).startsWith("Released");

        server.getOutputStream().close();
        server.waitFor();
        startServer();
        assertThat(ask("initech")).startsWith("Released");
        follow(blocks.get(2));
        assertThat(directory.resolve("out").toFile().list()).hasSize(10);
    }

    private void follow(String block) throws Exception {
        for (String step : block.split("(?m)^(?=\\$)", -1)) {
            String[] typedAndShown = step.split("\n", 2);
            String printed = run(typedAndShown[0].substring(2).replace("PID", Long.toString(server.pid())));
            assertThat(withoutQuantities(printed))
                    .as(typedAndShown[0])
                    .matches("(?s)"
                            + Pattern.quote(withoutQuantities(typedAndShown[1])).replace("...", "\\E.*\\Q"));
            if (step.contains("--fsize=1:")) {
                assertThat(ask("globex")).startsWith("EF-080");
            }
        }
    }

    private static String withoutQuantities(String text) {
        return QUANTITY.matcher(text).replaceAll("N");
    }

    private String holdgate(String arguments) throws Exception {
        return run("holdgate " + arguments);
    }

    private String run(String line) throws Exception {
        Run run = new Script(directory).run(line);
        run.assertExited(0);
        return run.out();
    }

    private String ask(String tenant) throws IOException {
        server.outputWriter().append(tenant).append('\n').flush();
        return server.inputReader().readLine();
    }

    private void startServer() throws IOException {
        server = Jvm.running(Server.class)
                .directory(directory.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }
}
