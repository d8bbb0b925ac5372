package dev.holdgate.cli;

import static dev.holdgate.cli.tensorfile.TestFiles.safetensors;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.cli.terminal.Terminal;
import dev.holdgate.ped.EmbeddedPed;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TakingTurnsTest {
    private Site site;
    private Path input;

    @BeforeEach
    void setUp(@TempDir Path root) throws IOException {
        site = Site.in(root);
        input = site.input(safetensors(4, "a"));
    }

    private static void inBackground(Runnable work) {
        Thread.ofPlatform().start(work);
    }

    @Test
    void releasesThatStartAtOnceOnANewStateAllSucceed() throws IOException {
        List<CompletableFuture<Run>> runs = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> site.release(input), TakingTurnsTest::inBackground))
                .limit(3)
                .toList();

        runs.forEach(run -> run.join().assertExited(0));
        assertThat(site.arrived()).hasSize(3);
    }

    @Test
    void aReleaseSaysWhomItWaitsForAndGivesUpAtItsTimeout() throws IOException {
        var err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(OutputStream.nullOutputStream(), err, false);
        String[] words = Stream.of(site.arguments(input, "partner", "search"))
                .map(String::valueOf)
                .toArray(String[]::new);
        CompletableFuture<Integer> waiting;
        try (EmbeddedPed _ = EmbeddedPed.open(site.policy(), site.state())) {
            site.release(input, "--lock-timeout", "0s").assertFailed(1, "is owned by");

            waiting = CompletableFuture.supplyAsync(() -> Main.run(terminal, words), TakingTurnsTest::inBackground);
            dev.holdgate.testkit.Site.await(() -> err.toString(UTF_8).contains("waiting for up to 30 s"));
            assertThat(site.arrived()).isEmpty();
        }

        assertThat(waiting.join()).isZero();
        assertThat(site.arrived()).hasSize(1);
    }
}
