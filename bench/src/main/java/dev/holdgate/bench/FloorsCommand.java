package dev.holdgate.bench;

import java.util.Map;
import java.util.concurrent.Callable;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Each small row's floor beside its baseline, timed as the rows of the table are. */
@Command(name = "floors", description = "The bare hashes and system calls of each small row, beside its baseline.")
final class FloorsCommand implements Callable<Integer> {
    private static final Map<String, String> FLOORS = Map.of(
            "small-latency", "cpu.SmallFloors.latency",
            "small-throughput", "cpu.SmallFloors.throughput",
            "batch-row", "cpu.SmallFloors.throughput",
            "sparse-latency", "cpu.SparseAct.floor",
            "durable-latency", "cpu.SmallFloors.durableLatency",
            "durable-throughput", "cpu.SmallFloors.durableThroughput");

    @Option(names = "--quick", description = "Use one JVM for each benchmark, and not three.")
    boolean quick;

    @Override
    public Integer call() throws RunnerException {
        System.out.println(table(new Stopwatch(quick)::nanos));
        return ExitCode.OK;
    }

    static Markdown table(Table.Timer timer) throws RunnerException {
        Markdown table = new Markdown("Row", "Floor", "Baseline", "Ratio", "The row's target");
        for (Row row : Row.CPU) {
            String benchmark = FLOORS.get(row.name());
            if (benchmark != null) {
                double floor = timer.nanos(benchmark);
                double baseline = timer.nanos(row.baseline());
                table.row(
                        "`" + row.name() + "`",
                        Markdown.time(floor),
                        Markdown.time(baseline),
                        Markdown.format("%.3f", floor / baseline),
                        Markdown.format("%.3f", row.target()));
            }
        }
        return table;
    }
}
