package dev.holdgate.bench.scaling;

import dev.holdgate.bench.Markdown;
import dev.holdgate.bench.Positive;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The time of one act or token at each point of each {@link Dimension}, in one JVM. */
@Command(
        name = "scaling",
        description =
                "What ten times the size, acts in flight, batch, streams, tenants or rules adds to an act or token.",
        showDefaultValues = true)
public final class ScalingCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--seconds", converter = Positive.class, description = "How long each line is measured.")
    double seconds = 3;

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "DIMENSION",
            description = "Measure only these, of ${COMPLETION-CANDIDATES}.")
    List<Dimension> dimensions = List.of(Dimension.values());

    @Override
    public Integer call() throws IOException {
        long nanos = (long) (seconds * 1e9);
        Markdown table = new Markdown("Grows", "To", "Time for an act or token", "÷ the line above", "The job needs");
        for (Dimension dimension : dimensions) {
            double previous = 0;
            for (int point : dimension.points()) {
                boolean first = previous == 0;
                // The first point of a dimension runs code that has yet to be compiled.
                double time = dimension.at(point).nanosEach(nanos, first);
                table.row(
                        first ? dimension.title : "",
                        Markdown.format("%,d", point),
                        Markdown.time(time),
                        first ? "" : Markdown.format("%.2f", time / previous),
                        first ? "" : Integer.toString(dimension.needed));
                previous = time;
            }
        }
        spec.commandLine().getOut().println(table);
        return ExitCode.OK;
    }
}
