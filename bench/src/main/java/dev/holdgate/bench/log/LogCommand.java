package dev.holdgate.bench.log;

import dev.holdgate.Refusal;
import dev.holdgate.bench.Markdown;
import dev.holdgate.bench.Scratch;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.state.DirectoryState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What a long log costs to keep and to query. The query runs before the full pass, so it has the colder JVM. */
@Command(
        name = "log",
        description = "A long log's size before and after compression, and one tenant's day beside verifying it all.",
        showDefaultValues = true)
public final class LogCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--acts", description = "How many acts the log has. Ten million need 5 GB for a while.")
    long acts = 10_000_000;

    @Option(names = "--days", description = "Over how many days they are spread.")
    int days = 60;

    @Option(names = "--tenants", description = "Among how many tenants they are shared at random.")
    int tenants = 1000;

    @Option(names = "--keep", paramLabel = "DIR", description = "Make the state in this new directory, and leave it.")
    @Nullable
    Path keep;

    private final Markdown times = new Markdown("Work", "Wall time", "Processor time");

    @Override
    public Integer call() throws IOException, Refusal {
        if (acts < 1 || days < 1 || tenants < 1 || (keep != null && Files.exists(keep))) {
            throw new ParameterException(spec.commandLine(), "give counts of at least 1, and a directory that is new");
        }
        try (Scratch scratch = Scratch.create()) {
            measure(keep == null ? scratch.resolve("state") : keep);
        }
        return ExitCode.OK;
    }

    private void measure(Path directory) throws IOException, Refusal {
        History history = new History(acts, days, tenants);
        Markdown sizes = new Markdown("Log", "Bytes for each act");
        try (DirectoryState state = DirectoryState.open(directory, history.platform())) {
            history.write(state);
            sizes.row("As written", Markdown.format("%.1f", (double) logBytes(directory) / acts));
            List<String> problems = timed("Compress it", state::compact);
            require(problems.isEmpty(), problems);
        }
        sizes.row("Compressed", Markdown.format("%.1f", (double) logBytes(directory) / acts));

        long listed = timed("List one tenant's day", () -> list(directory, history.day()));
        require(listed == history.actsOfTheDay(), listed + " acts were listed, of " + history.actsOfTheDay());
        Report all = timed("Verify it all", Audit.of(directory)::verify);
        require(all instanceof Report.Intact log && log.count(Fate.RELEASED) == acts, all);
        spec.commandLine()
                .getOut()
                .println(Markdown.format(
                        "%,d acts of %,d tenants in %d days. The tenant's day has %,d.%n%n%s%n%n%s",
                        acts, tenants, days, listed, sizes, times));
    }

    private static long list(Path directory, Instant day) {
        Instant end = day.plus(Duration.ofDays(1));
        AtomicLong listed = new AtomicLong();
        Report report = Audit.of(directory).between(day, end).list(act -> {
            if (!act.recorded().isBefore(day)
                    && act.recorded().isBefore(end)
                    && act.descriptor().intent().tenant().equals(Optional.of(History.TENANT))) {
                listed.incrementAndGet();
            }
        });
        require(report instanceof Report.Intact, report);
        return listed.get();
    }

    private <T> T timed(String work, Supplier<T> run) {
        Duration processor = processorTime();
        long startNanos = System.nanoTime();
        T result = run.get();
        times.row(
                work,
                Markdown.format("%.2f s", (System.nanoTime() - startNanos) / 1e9),
                Markdown.format("%.2f s", processorTime().minus(processor).toNanos() / 1e9));
        return result;
    }

    private static Duration processorTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static long logBytes(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory.resolve("log"))) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    private static void require(boolean sound, Object found) {
        if (!sound) {
            throw new IllegalStateException(found.toString());
        }
    }
}
