package dev.holdgate.bench;

import dev.holdgate.bench.cost.CostCommand;
import dev.holdgate.bench.cpu.DetectChunk;
import dev.holdgate.bench.cpu.Sizes;
import dev.holdgate.bench.fleet.FleetCommand;
import dev.holdgate.bench.gpu.Floors;
import dev.holdgate.bench.gpu.RealGpu;
import dev.holdgate.bench.latency.LatencyCommand;
import dev.holdgate.bench.log.LogCommand;
import dev.holdgate.bench.overhead.OverheadCommand;
import dev.holdgate.bench.scaling.ScalingCommand;
import dev.holdgate.bench.serve.ServeCommand;
import dev.holdgate.bench.soak.SoakCommand;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

/** What {@code bench/run} starts. */
@Command(
        name = "bench/run",
        description = "Times Holdgate beside what users would run instead, in one run.",
        footer = "Put --no-build first to use the last build.",
        subcommands = {
            FloorsCommand.class,
            OverheadCommand.class,
            LatencyCommand.class,
            CostCommand.class,
            ScalingCommand.class,
            SoakCommand.class,
            LogCommand.class,
            FleetCommand.class,
            ServeCommand.class,
            Peers.class,
            Main.Jmh.class
        },
        scope = CommandLine.ScopeType.INHERIT)
public final class Main implements Callable<Integer> {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--quick", description = "Use one JVM for each benchmark, and not three.")
    boolean quick;

    @Option(names = "--json", description = "Print each row as a line of JSON.")
    boolean json;

    @Option(names = "--gpu", description = "Time the GPU rows as well. They need a real GPU.")
    boolean gpu;

    @Option(names = "--floors", paramLabel = "PROGRAM", description = "With --gpu: run this too, and print its output.")
    @Nullable
    Floors floors;

    @Spec
    CommandSpec spec;

    @Option(names = "--only", split = ",", paramLabel = "ROW", description = "Time only these rows.")
    List<String> only = List.of();

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    /** Returns the names of the rows that need {@code --gpu}. */
    public static List<String> gpuRows() {
        return Row.GPU.stream().map(Row::name).toList();
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .registerConverter(Floors.class, path -> new Floors(Path.of(path)))
                .setCaseInsensitiveEnumValuesAllowed(true);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        PrintWriter err = spec.commandLine().getErr();
        List<Row> offered =
                gpu ? Stream.concat(Row.CPU.stream(), Row.GPU.stream()).toList() : Row.CPU;
        List<String> names = offered.stream().map(Row::name).toList();
        if (!names.containsAll(only)) {
            err.println("bench/run: the rows are " + String.join(", ", names));
            return CommandLine.ExitCode.USAGE;
        }
        if (floors != null && !gpu) {
            err.println("bench/run: --floors needs --gpu");
            return CommandLine.ExitCode.USAGE;
        }
        if (gpu) {
            try {
                err.println("GPU 0: " + RealGpu.require());
            } catch (IllegalStateException e) {
                err.println("bench/run: --gpu needs a real GPU: " + e.getMessage());
                return CommandLine.ExitCode.USAGE;
            }
        }
        List<Row> rows = new ArrayList<>(offered);
        rows.removeIf(row -> only.isEmpty() ? row.equals(Row.SMALL_STEP) : !only.contains(row.name()));
        if (only.isEmpty() && !isInstalled("b3sum")) {
            err.println("bench/run: cpu-digest is left out, because b3sum is not installed");
            rows.remove(Row.DIGEST);
        }
        if (only.isEmpty() && !Files.exists(DetectChunk.GITLEAKS)) {
            err.println(
                    "bench/run: detect-chunk is left out, because gitleaks' rules are not at " + DetectChunk.GITLEAKS);
            rows.remove(Row.DETECT);
        }
        PrintWriter out = spec.commandLine().getOut();
        List<Row> failed = new Table(new Stopwatch(quick)::nanos, json, out, err).print(rows);
        int status = floors == null ? CommandLine.ExitCode.OK : floors.print(json ? err : out);
        return failed.isEmpty() ? status : CommandLine.ExitCode.SOFTWARE;
    }

    private static boolean isInstalled(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory, program)));
    }

    @Command(name = "sizes", description = "Latency and throughput from 64 B to 64 MiB, beside an ungoverned copy.")
    void sizes() throws IOException {
        org.openjdk.jmh.Main.main(new String[] {"-foe", "true", Sizes.class.getName()});
    }

    @Command(name = "jmh", description = "Passes its arguments to JMH, to use a profiler for example.")
    static final class Jmh implements Callable<Integer> {
        @Unmatched
        String[] arguments = {};

        @Override
        public Integer call() throws IOException {
            org.openjdk.jmh.Main.main(arguments);
            return CommandLine.ExitCode.OK;
        }
    }
}
