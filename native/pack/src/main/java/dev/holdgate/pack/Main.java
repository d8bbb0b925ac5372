package dev.holdgate.pack;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Runs the parts that its arguments name, or all of them, and sums them up. */
public final class Main {
    private static final int USAGE = 2;
    private static final Duration TEST_LIMIT = Duration.ofMinutes(1);

    /** With the time to unpack, and to kill what hangs, this is under five minutes. */
    private static final Duration PART_LIMIT = Duration.ofSeconds(280);

    private static final String HELP = """

            The parts run on GPU 0. A test has 60 s, or 120 s with PyTorch or the sanitizer. After a failure, a new
            process takes the tests that are left. An option that starts with --select replaces a part's own tests.
            A benchmark that misses its target is reported, and does not fail its part.

            environment:
              CUDA_VISIBLE_DEVICES    chooses the GPU
              HOLDGATE_PYTHON         the Python to use; otherwise python3, then the one that .ci/python installs
              HOLDGATE_PACK_LOGS      the folder for each part's output; otherwise a new temporary one, which is kept
              HOLDGATE_PACK_SLOWDOWN  a whole number that multiplies every deadline, for a slow machine
              TMPDIR                  where the pack is unpacked; programs must be allowed to run from there

            exit status: 0 all passed, 1 a part failed, 2 wrong usage, 3 a part could not run
            """;

    private Main() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
        System.exit(run(List.of(arguments), System.out));
    }

    static int run(List<String> arguments, PrintStream out) throws IOException, InterruptedException {
        List<String> names =
                arguments.stream().takeWhile(word -> !word.startsWith("-")).toList();
        List<String> options = arguments.subList(names.size(), arguments.size());
        String slowdown = System.getenv().getOrDefault("HOLDGATE_PACK_SLOWDOWN", "1");
        if (!slowdown.matches("[1-9]\\d{0,2}")) {
            out.println("HOLDGATE_PACK_SLOWDOWN must be a whole number from 1 to 999");
            return USAGE;
        }
        int factor = Integer.parseInt(slowdown);
        CompletableFuture<Host> host = new CompletableFuture<>();
        List<Part> all = new Parts(host::resultNow, options, TEST_LIMIT.multipliedBy(factor), out).all();
        List<String> known = all.stream()
                .flatMap(part -> Stream.of(part.group(), part.name()))
                .distinct()
                .toList();
        if (!known.containsAll(names) || (names.isEmpty() && !options.isEmpty()) || options.contains("--help")) {
            out.println("usage: run [PART... [JUnit console option...]]\n       run bench [option of bench/run...]");
            out.println(known.stream().collect(joining(" ", "parts: ", "")));
            out.print(HELP);
            return arguments.equals(List.of("--help")) ? 0 : USAGE;
        }

        Path logs = Files.createDirectories(Path.of(System.getProperty("holdgate.logs")));
        try {
            host.complete(Host.probe(logs.resolve("driver.log")));
        } catch (IllegalStateException e) {
            out.println("NOT RUN: there is no GPU to run on: " + e.getMessage());
            return Result.Status.NOT_RUN.exitStatus;
        }
        String gpu = "GPU 0: " + host.resultNow().gpu() + (host.resultNow().hasDouble() ? " (not hardware)" : "");
        out.println(gpu + "\nLogs: " + logs);
        List<Part> chosen = all.stream()
                .filter(part -> names.isEmpty() || names.contains(part.name()) || names.contains(part.group()))
                .toList();
        return runAndSumUp(chosen, PART_LIMIT.multipliedBy(factor), logs, gpu, out);
    }

    static int runAndSumUp(List<Part> parts, Duration limit, Path logs, String gpu, PrintStream out)
            throws InterruptedException {
        List<String> summary = new ArrayList<>();
        List<Result.Status> statuses = new ArrayList<>();
        for (Part part : parts) {
            out.println("\n== " + part.name());
            long startNanos = System.nanoTime();
            Result result;
            try {
                result = part.work().run(logs.resolve(part.name() + ".log"), Deadline.after(limit));
            } catch (IOException | RuntimeException e) {
                result = Result.failed(e.toString());
            }
            long seconds = Duration.ofNanos(System.nanoTime() - startNanos).toSeconds();
            summary.add("%-15s %-8s %4d s  %s".formatted(part.name(), result.status().label, seconds, result.detail()));
            statuses.add(result.status());
            out.println(summary.getLast());
        }
        out.println("\n== Summary, on " + gpu);
        summary.forEach(out::println);
        Result.Status worst = statuses.stream().max(naturalOrder()).orElseThrow();
        out.println(
                switch (worst) {
                    case PASSED -> "Every part passed.";
                    case NOT_RUN -> "Nothing failed, but some parts could not run.";
                    case FAILED -> "Some parts failed. Their logs are in " + logs;
                });
        return worst.exitStatus;
    }
}
