package dev.holdgate.bench.overhead;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.bench.Markdown;
import dev.holdgate.bench.Positive;
import dev.holdgate.bench.Scratch;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * An example's throughput and processor time, with and without Holdgate. The two servers share one JVM and one model, and take
 * short turns, so that a drift of the machine's speed touches both alike. The clients are in this JVM, so their processor time
 * is not counted.
 */
@Command(
        name = "overhead",
        description = "What Holdgate costs an example server, beside the same server without it.",
        showDefaultValues = true)
public final class OverheadCommand implements Callable<Integer> {
    private static final int CLIENTS = 16;

    /** What the log's threads still have to do after a turn counts in that turn's processor time. */
    private static final Duration SETTLING = Duration.ofMillis(30);

    @Spec
    CommandSpec spec;

    @Parameters(
            paramLabel = "EXAMPLE",
            description = "One of ${COMPLETION-CANDIDATES}.",
            showDefaultValue = Visibility.NEVER)
    Example example = Example.EMBEDDING;

    @Option(
            names = "--seconds",
            converter = Positive.class,
            description = "How long it measures. It first warms up for three quarters as long.")
    double seconds = 130;

    @Option(
            names = "--own-durability",
            description = "Keep the durability of the example's policy, and not the default.")
    boolean ownDurability;

    private record Turn(double nanos, double cpuNanos) {}

    private record Round(Turn without, Turn with) {}

    @Override
    public Integer call() throws Exception {
        try (Scratch scratch = Scratch.create();
                HttpClient http = HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .build();
                ExecutorService threads = Executors.newFixedThreadPool(CLIENTS)) {
            Process twins = example.start(scratch, ownDurability);
            try {
                List<String> urls = twins.inputReader(UTF_8).lines().limit(2).toList();
                if (urls.size() < 2) {
                    spec.commandLine().getErr().println("bench/run: the example's servers did not start");
                    return ExitCode.SOFTWARE;
                }
                Clients clients = new Clients(example, twins, urls.get(0), urls.get(1), http, threads);
                var _ = clients.rounds(seconds * 0.6, true);
                var _ = clients.rounds(seconds * 0.15, false);
                spec.commandLine().getOut().println(report(clients.rounds(seconds, false)));
                return ExitCode.OK;
            } finally {
                twins.getOutputStream().close();
                var _ = twins.waitFor();
            }
        }
    }

    private String report(List<Round> rounds) {
        double[] without = column(rounds, round -> round.without.nanos);
        double[] with = column(rounds, round -> round.with.nanos);
        double[] cpuWithout = column(rounds, round -> round.without.cpuNanos);
        double[] cpuWith = column(rounds, round -> round.with.cpuNanos);
        Markdown table = new Markdown("", "Without Holdgate", "With it", "Change, with its 95% margin");
        table.row(
                "Requests a second",
                Markdown.format("%,.1f", 1e9 / forEachRequest(without)),
                Markdown.format("%,.1f", 1e9 / forEachRequest(with)),
                Change.of(without, with).toString());
        table.row(
                "Processor time for a request",
                Markdown.time(forEachRequest(cpuWithout)),
                Markdown.time(forEachRequest(cpuWith)),
                Change.of(cpuWith, cpuWithout).toString());
        return Markdown.format(
                "%d rounds of %d requests to each server, from %d clients.%n%n%s",
                rounds.size(), example.requestsInTurn, CLIENTS, table);
    }

    private static double[] column(List<Round> rounds, ToDoubleFunction<Round> value) {
        return rounds.stream().mapToDouble(value).toArray();
    }

    private double forEachRequest(double[] turns) {
        return DoubleStream.of(turns).sum() / turns.length / example.requestsInTurn;
    }

    private record Clients(
            Example example, Process twins, String without, String with, HttpClient http, ExecutorService threads) {
        /** Each server goes first in every other round. */
        List<Round> rounds(double seconds, boolean warming) throws InterruptedException, ExecutionException {
            List<Round> rounds = new ArrayList<>();
            for (long start = System.nanoTime(); rounds.isEmpty() || System.nanoTime() - start < seconds * 1e9; ) {
                Turn first = turn(without, warming);
                rounds.add(new Round(first, turn(with, warming)));
                Turn third = turn(with, warming);
                rounds.add(new Round(turn(without, warming), third));
            }
            return rounds;
        }

        private Turn turn(String url, boolean warming) throws InterruptedException, ExecutionException {
            List<Callable<Integer>> requests = IntStream.range(0, example.requestsInTurn)
                    .<Callable<Integer>>mapToObj(number -> () -> post(url, number, warming))
                    .toList();
            long cpuNanos = cpuNanos();
            long startNanos = System.nanoTime();
            for (Future<Integer> answered : threads.invokeAll(requests)) {
                var _ = answered.get();
            }
            long nanos = System.nanoTime() - startNanos;
            Thread.sleep(warming ? Duration.ZERO : SETTLING);
            return new Turn((double) nanos, (double) (cpuNanos() - cpuNanos));
        }

        private int post(String url, int number, boolean warming) throws IOException, InterruptedException {
            HttpResponse<String> response = http.send(
                    HttpRequest.newBuilder(URI.create(url + example.route))
                            .header("Authorization", "Bearer " + example.key(number))
                            .header("Content-Type", "application/json")
                            .POST(HttpRequest.BodyPublishers.ofString(example.body(number, warming)))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            // A stream that is cut short has already sent its status.
            if (response.statusCode() != 200 || response.body().contains("{\"error\":")) {
                throw new IOException("a request failed, with the status " + response.statusCode());
            }
            return response.body().length();
        }

        private long cpuNanos() {
            return twins.info().totalCpuDuration().orElseThrow().toNanos();
        }
    }
}
