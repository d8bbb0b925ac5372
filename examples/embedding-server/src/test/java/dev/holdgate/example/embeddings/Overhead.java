package dev.holdgate.example.embeddings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.openai.EmbeddingHandler;
import dev.holdgate.openai.EmbeddingRequest;
import dev.holdgate.openai.Embeddings;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.testkit.Site;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures the server's throughput with and without Holdgate. The three servers share one model and take turns in short
 * rounds, so that a drift of the machine's speed touches all alike.
 */
final class Overhead {
    private static final int CLIENTS = 16;
    private static final int REQUESTS_A_TURN = 10 * CLIENTS;
    private static final int WARM_ROUNDS = 5;

    /** At the model's pace the compiler would still be at work after minutes, so these rounds leave the model out. */
    private static final int QUICK_ROUNDS = 150;

    private Overhead() {}

    static void main(String[] arguments) throws Exception {
        int rounds = Integer.getInteger("rounds", 60);
        int textsEach = Integer.getInteger("texts", 1);
        String policy = Files.readString(Path.of(arguments[0], "policy.yaml"))
                .replace("version: 1\n", "")
                .replaceAll("bytes: \\w+", "bytes: 1TiB");
        Path scratch = Files.createTempDirectory(Files.createDirectories(Path.of(arguments[0], "target")), "overhead");
        MiniLm real = new MiniLm();
        Embeddings canned = real.embed(new EmbeddingRequest(
                Collections.nCopies(textsEach, "warm"), OptionalInt.empty(), Intent.to("internal")));
        AtomicBoolean quick = new AtomicBoolean();
        EmbeddingHandler model = request -> quick.get() ? canned : real.embed(request);
        try (Site process = Site.open(scratch.resolve("process"), policy);
                Site disk =
                        Site.open(scratch.resolve("disk"), policy.replace("durability: process", "durability: disk"));
                Site unused = Site.open(scratch.resolve("unused"), policy);
                OpenAiServer without = Main.serve(0, model, unused.egress());
                OpenAiServer withProcess = Main.serve(0, new GatedEmbedder(model, process.egress()), process.egress());
                OpenAiServer withDisk = Main.serve(0, new GatedEmbedder(model, disk.egress()), disk.egress());
                ExecutorService threads = Executors.newFixedThreadPool(CLIENTS)) {
            List<Client> clients = Stream.of(without, withProcess, withDisk)
                    .map(server -> new Client(server.url()))
                    .toList();
            double[][] seconds = new double[clients.size()][rounds];
            for (int round = -QUICK_ROUNDS - WARM_ROUNDS; round < rounds; round++) {
                quick.set(round < -WARM_ROUNDS);
                for (int turn = 0; turn < clients.size(); turn++) {
                    int which = Math.floorMod(round + turn, clients.size());
                    seconds[which][Math.max(0, round)] = time(clients.get(which), textsEach, threads);
                }
            }
            List<String> names = List.of("without Holdgate", "durability: process", "durability: disk");
            for (int which = 0; which < names.size(); which++) {
                report(names.get(which), seconds[which], seconds[0]);
            }
        }
    }

    private static double time(Client client, int texts, ExecutorService threads) throws Exception {
        AtomicInteger left = new AtomicInteger(REQUESTS_A_TURN);
        Callable<Void> load = () -> {
            for (int number; (number = left.getAndDecrement()) > 0; ) {
                String text = "How long does the gate hold output number " + number + " before it leaves?";
                String body = Client.body(Collections.nCopies(texts, text));
                assertThat(client.post(number % 2 == 0 ? "demo-partner" : "demo-internal", body)
                                .statusCode())
                        .isEqualTo(200);
            }
            return null;
        };
        long startNanos = System.nanoTime();
        for (Future<Void> done : threads.invokeAll(Collections.nCopies(CLIENTS, load))) {
            done.get();
        }
        return (System.nanoTime() - startNanos) / 1e9;
    }

    private static void report(String name, double[] seconds, double[] baseline) {
        int rounds = seconds.length;
        double total = DoubleStream.of(seconds).sum();
        double ratio = DoubleStream.of(baseline).sum() / total;
        double squares = IntStream.range(0, rounds)
                .mapToDouble(i -> Math.pow(baseline[i] - ratio * seconds[i], 2))
                .sum();
        double margin = 1.96 * Math.sqrt(squares / (rounds - 1) / rounds) / (total / rounds);
        IO.println("%-20s %7.1f requests/s  %+5.1f%% (95%% margin %.1f)"
                .formatted(name, rounds * REQUESTS_A_TURN / total, 100 * (ratio - 1), 100 * margin));
    }
}
