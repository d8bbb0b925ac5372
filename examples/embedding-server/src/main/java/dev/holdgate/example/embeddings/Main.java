package dev.holdgate.example.embeddings;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.micrometer.HoldgateMetrics;
import dev.holdgate.openai.Authenticator;
import dev.holdgate.openai.EmbeddingHandler;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.region.Backends;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts the server, and stops it cleanly on a signal. */
@Command(name = "run", description = "Serves /v1/embeddings on loopback, with all-MiniLM-L6-v2 behind Holdgate.")
public final class Main implements Callable<Integer> {
    static final int MAX_IN_FLIGHT = 128;

    /** The key alone decides the destination: nothing in a request's body can. */
    private static final Map<String, Intent> KEYS = Map.of(
            "demo-internal", Intent.to("internal").tenant("internal"),
            "demo-partner", Intent.to("partner").tenant("partner"));

    @Option(names = "--port", required = true, paramLabel = "N", description = "0 takes any that is free.")
    private int port;

    @Option(names = "--state", required = true, paramLabel = "DIR", description = "Holdgate's state directory.")
    private Path state = Path.of("");

    @Option(names = "--policy", paramLabel = "FILE", description = "Default: the example's own.")
    private Path policy = Path.of(System.getProperty("holdgate.home", "."), "policy.yaml");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private Main() {}

    public static void main(String[] arguments) {
        int status = new CommandLine(new Main())
                .setExecutionExceptionHandler((failure, command, _) -> {
                    command.getErr().println("embedding-server: " + failure.getMessage());
                    return failure instanceof PolicyException || failure instanceof IllegalArgumentException ? 2 : 1;
                })
                .execute(arguments);
        if (status != 0) {
            System.exit(status);
        }
    }

    @Override
    public Integer call() throws IOException {
        Egress egress = Egress.builder()
                .backend(Backends.cpu())
                .ped(EmbeddedPed.open(policy, state))
                .build();
        try {
            OpenAiServer server = serve(port, new GatedEmbedder(new MiniLm(), egress), egress);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                server.close();
                egress.close();
            }));
            IO.println("Listening on " + server.url());
            return 0;
        } catch (IOException | RuntimeException | Error failure) {
            egress.close();
            throw failure;
        }
    }

    static OpenAiServer serve(int port, EmbeddingHandler embedder, Egress egress) throws IOException {
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new HoldgateMetrics(egress).bindTo(meters);
        return OpenAiServer.builder()
                .port(port)
                .authenticator(Authenticator.ofKeys(KEYS))
                .model(MiniLm.NAME)
                .embeddings(embedder)
                .maxRequests(MAX_IN_FLIGHT)
                .ready(egress::isReady)
                .page("/metrics", "text/plain; version=0.0.4; charset=utf-8", meters::scrape)
                .start();
    }
}
