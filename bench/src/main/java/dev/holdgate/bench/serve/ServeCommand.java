package dev.holdgate.bench.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.bench.Markdown;
import dev.holdgate.bench.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Times {@code holdgate serve} with every detector on, a budget, and the default durability. The servers take turns. */
@Command(
        name = "serve",
        description = "holdgate serve beside nginx with a scripted model, or beside no proxy with a real one.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class ServeCommand implements Callable<Integer> {
    private static final int STREAMS = 16;
    private static final int CHUNKS = 2000;
    private static final int ANSWERS = 8;
    private static final int REAL_TOKENS = 64;
    private static final Duration WARM_UP = Duration.ofSeconds(45);
    private static final String POLICY = """
            version: 1
            destinations: {client: {type: caller}}
            rules:
              - name: chat
                effect: allow
                class: DATA_EXPORT
                to: client
                budget: {bytes: 1TiB, tokens: 1000000000000, per: tenant, window: 1d}
                content: [{detect: [email, phone, us_ssn, card, iban, ip_address, secrets], action: redact}]
            """;

    @Option(names = "--holdgate", paramLabel = "PROGRAM", description = "The command. Default: ./holdgate.")
    String holdgate = "./holdgate";

    @Option(names = "--rounds", paramLabel = "N", description = "How many turns each server has. Default: 9.")
    int rounds = 9;

    @ArgGroup(exclusive = false)
    @Nullable
    Real real;

    static final class Real {
        @Option(names = "--llama-server", paramLabel = "PROGRAM", required = true, description = "llama.cpp's server.")
        String server;

        @Option(names = "--model", paramLabel = "GGUF", required = true, description = "Its model.")
        String model;

        List<String> command(String... where) {
            return Stream.concat(
                            Stream.of(server, "-m", model, "--offline", "--alias", "m", "-c", "1024", "-np", "1"),
                            Stream.of(where))
                    .toList();
        }
    }

    @Override
    public Integer call() throws Exception {
        try (Scratch scratch = Scratch.create()) {
            System.out.println(real == null ? scripted(scratch) : real(scratch, real));
        }
        return ExitCode.OK;
    }

    private Endpoint serve(Scratch scratch, List<String> modelServer) throws IOException, InterruptedException {
        String state = scratch.resolve("state").toString();
        String key = new ProcessBuilder(holdgate, "client", "add", "--state", state, "--tenant", "acme")
                .start()
                .inputReader(UTF_8)
                .readLine();
        int port = Endpoint.freePort();
        String policy =
                Files.writeString(scratch.resolve("policy.yaml"), POLICY).toString();
        List<String> command = new ArrayList<>(List.of(
                holdgate, "serve", "--policy", policy, "--state", state, "--to", "client", "--listen", "" + port));
        command.addAll(modelServer);
        return Endpoint.start(
                command, port, requireNonNull(key, "holdgate client add failed"), scratch.resolve("serve.log"));
    }

    private Markdown scripted(Scratch scratch) throws Exception {
        int port = Endpoint.freePort();
        try (ScriptedModel model = new ScriptedModel();
                Endpoint ours = serve(scratch, List.of("--upstream", "http://127.0.0.1:" + model.port()));
                Endpoint nginx = Endpoint.start(
                        List.of(
                                "nginx",
                                "-e",
                                "stderr",
                                "-p",
                                scratch.directory().toString(),
                                "-c",
                                Files.writeString(scratch.resolve("nginx.conf"), nginxSettings(port, model.port()))
                                        .toString()),
                        port,
                        "none",
                        scratch.resolve("nginx.log"));
                ExecutorService threads = Executors.newFixedThreadPool(STREAMS)) {
            List<Endpoint> all = List.of(new Endpoint(model.port(), "none", null), nginx, ours);
            for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP.toNanos(); ) {
                var _ = chunksPerSecond(ours, threads);
                var _ = firstTokenNanos(ours);
            }
            double[][] rates = new double[all.size()][rounds];
            double[][] firsts = new double[all.size()][rounds];
            for (int round = 0; round < rounds; round++) {
                for (int i = 0; i < all.size(); i++) {
                    rates[i][round] = chunksPerSecond(all.get(i), threads);
                    firsts[i][round] = firstTokenNanos(all.get(i));
                }
            }
            Markdown table = new Markdown("Through", "Chunks a second", "÷ nginx", "Time to the first token");
            List<String> names = List.of("Nothing", "nginx", "`holdgate serve`");
            for (int i = 0; i < all.size(); i++) {
                table.row(
                        names.get(i),
                        Markdown.format("%,.0f", median(rates[i])),
                        Markdown.format("%.2f", median(rates[i]) / median(rates[1])),
                        Markdown.time(median(firsts[i])));
            }
            return table;
        }
    }

    private static double chunksPerSecond(Endpoint server, ExecutorService threads) throws Exception {
        long start = System.nanoTime();
        Callable<Endpoint.Times> answer = () -> server.ask(CHUNKS);
        for (Future<Endpoint.Times> each : threads.invokeAll(Collections.nCopies(STREAMS * ANSWERS, answer))) {
            var _ = each.get();
        }
        return 1e9 * STREAMS * ANSWERS * CHUNKS / (System.nanoTime() - start);
    }

    private static double firstTokenNanos(Endpoint server) throws IOException {
        double[] times = new double[200];
        for (int i = 0; i < times.length; i++) {
            times[i] = server.ask(2).firstNanos();
        }
        return median(times);
    }

    private Markdown real(Scratch scratch, Real llama) throws Exception {
        int port = Endpoint.freePort();
        try (Endpoint direct = Endpoint.start(
                        llama.command("--host", "127.0.0.1", "--port", "" + port),
                        port,
                        "none",
                        scratch.resolve("llama.log"));
                Endpoint ours = serve(
                        scratch,
                        Stream.concat(
                                        Stream.of("--read", llama.model, "--"),
                                        llama.command("--host", "{socket}").stream())
                                .toList())) {
            for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP.toNanos(); ) {
                var _ = ours.ask(REAL_TOKENS / 8);
            }
            var _ = direct.ask(REAL_TOKENS);
            long cpuBefore = ours.cpuNanos();
            double[] rates = new double[rounds];
            double[] changes = new double[rounds];
            double[] added = new double[rounds];
            for (int round = 0; round < rounds; round++) {
                Endpoint.Times first = (round % 2 == 0 ? direct : ours).ask(REAL_TOKENS);
                Endpoint.Times second = (round % 2 == 0 ? ours : direct).ask(REAL_TOKENS);
                Endpoint.Times bare = round % 2 == 0 ? first : second;
                Endpoint.Times governed = round % 2 == 0 ? second : first;
                rates[round] = 1e9 * REAL_TOKENS / bare.wholeNanos();
                changes[round] = 100.0 * bare.wholeNanos() / governed.wholeNanos() - 100;
                added[round] = governed.firstNanos() - bare.firstNanos();
            }
            double mean = Arrays.stream(changes).average().orElseThrow();
            double variance = Arrays.stream(changes)
                            .map(each -> (each - mean) * (each - mean))
                            .sum()
                    / (rounds - 1);
            Markdown table = new Markdown(
                    "Tokens a second, direct",
                    "Change, with its 95% margin",
                    "Added to the first token",
                    "Holdgate's processor time for a token");
            table.row(
                    Markdown.format("%.1f", median(rates)),
                    Markdown.format("%+.1f%% ± %.1f", mean, 2 * Math.sqrt(variance / rounds)),
                    Markdown.time(median(added)),
                    Markdown.time((double) (ours.cpuNanos() - cpuBefore) / rounds / REAL_TOKENS));
            return table;
        }
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }

    private static String nginxSettings(int port, int modelPort) {
        return """
            daemon off; worker_processes auto; pid nginx.pid; events {}
            http {
                access_log off;
                server {
                    listen 127.0.0.1:%d;
                    location / { proxy_pass http://127.0.0.1:%d; proxy_http_version 1.1; proxy_buffering off; }
                }
            }
            """.formatted(port, modelPort);
    }
}
