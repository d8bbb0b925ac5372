package dev.holdgate.bench.latency;

import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Release;
import dev.holdgate.Tensor;
import dev.holdgate.bench.Deployment;
import dev.holdgate.bench.Gate;
import dev.holdgate.bench.Markdown;
import dev.holdgate.bench.Positive;
import dev.holdgate.bench.WarmUp;
import dev.holdgate.bench.Workload;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * The latency of small acts at half of their peak rate: alone, beside a stalled destination, and beside huge acts. Acts
 * are sent on a fixed schedule and timed from when they were due, so a pause counts against every act that it delays.
 * A bare hand-off between two threads shows the machine's own tail.
 */
@Command(
        name = "latency",
        description = "Percentiles of small acts at half of the peak rate, alone and beside bad neighbours.",
        showDefaultValues = true)
public final class LatencyCommand implements Callable<Integer> {
    private static final String POLICY = Gate.tensorPolicy("process")
            .replace(
                    "client: {type: buffer}",
                    "{even: {type: buffer}, odd: {type: buffer}, stalled: {type: channel}, bulk: {type: channel}}")
            .replace("to: client", "to: [even, odd, stalled, bulk]");
    private static final int STALLED_ACTS = 1000;

    @Spec
    CommandSpec spec;

    @Option(names = "--seconds", converter = Positive.class, description = "How long each line is measured.")
    double seconds = 10;

    @Option(
            names = "--load",
            converter = Positive.class,
            paramLabel = "FRACTION",
            description = "The part of the peak rate to send at.")
    double fraction = 0.5;

    @Option(names = "--large-mib", converter = Positive.class, description = "The size of the large acts, up to 1024.")
    double largeMib = 1024;

    @Option(names = "--plot", paramLabel = "FILE", description = "Write the percentiles here as an SVG.")
    Path plotFile = Path.of(System.getProperty("java.io.tmpdir"), "latency.svg");

    private final SequencedMap<String, Histogram> lines = new LinkedHashMap<>();
    private final StalledReader stalledReader = new StalledReader();

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        ByteBuffer even = SmallActs.newBuffer();
        ByteBuffer odd = SmallActs.newBuffer();
        Tensor large = Workload.tensor((long) Math.ceil(largeMib) << 20);
        PoolLimits pool = PoolLimits.defaults();
        Egress.Builder builder = Egress.builder()
                .backend(Backends.cpu(pool.capacityBytes(pool.capacityBytes() + large.sizeBytes())))
                .holdTimeout(Duration.ofDays(1))
                .deliveryTimeout(Duration.ofDays(1))
                .destination("even", Destination.buffer(even))
                .destination("odd", Destination.buffer(odd))
                .destination("stalled", Destination.channel(Channels.newChannel(stalledReader)))
                .destination("bulk", Destination.channel(Channels.newChannel(OutputStream.nullOutputStream())));
        try (Deployment deployment = Deployment.start(POLICY, builder)) {
            measure(deployment, new Load(new SmallActs(deployment.egress(), even, odd), System::nanoTime), large);
        }
        return ExitCode.OK;
    }

    private void measure(Deployment deployment, Load load, Tensor large)
            throws IOException, InterruptedException, ExecutionException {
        Egress egress = deployment.egress();
        WarmUp.run(nanos(1), () -> load.flatOut(Workload.IN_FLIGHT, nanos(0.01)));
        long startNanos = System.nanoTime();
        double peak = 1e9 * load.flatOut(Workload.IN_FLIGHT, nanos(0.5)) / (System.nanoTime() - startNanos);
        double rate = peak * fraction;

        deployment.deleteOldSegments();
        lines.put("Alone", warmed(load, rate));

        deployment.deleteOldSegments();
        Tensor small = Workload.tensor(Workload.SMALL_BYTES);
        List<Release> stalled = Stream.generate(
                        () -> egress.hold(small, SmallActs.intent("stalled")).release())
                .limit(STALLED_ACTS)
                .toList();
        lines.put("While another destination stalls", warmed(load, rate));
        stalledReader.resume();
        stalled.forEach(Deployment::requireReleased);

        deployment.deleteOldSegments();
        // The first touches the pool's pages.
        Deployment.requireReleased(egress.hold(large, SmallActs.intent("bulk")).release());
        LargeActs largeActs = new LargeActs(egress, large, SmallActs.intent("bulk"));
        largeActs.start();
        lines.put(Markdown.format("While %,d MiB acts pass", large.sizeBytes() >> 20), warmed(load, rate));
        double largeNanos = largeActs.stop();

        try (HandOff handOff = new HandOff()) {
            lines.put("No act, only a hand-off", warmed(new Load(handOff, System::nanoTime), rate));
        }

        String title = Markdown.format("Small acts at %,.0f a second, of a peak of %,.0f", rate, peak);
        spec.commandLine()
                .getOut()
                .printf(
                        "%s.%n%n%s%n%nA large act took %s. The plot is in %s.%n",
                        title, table(), Markdown.time(largeNanos), plotFile);
        Files.writeString(plotFile, new Plot(title, lines).svg());
    }

    private Histogram warmed(Load load, double rate) {
        var _ = load.atRate(rate, nanos(0.4));
        return load.atRate(rate, nanos(1));
    }

    private long nanos(double partOfLine) {
        return (long) (seconds * partOfLine * 1e9);
    }

    private Markdown table() {
        Markdown table = new Markdown("Small acts", "p50", "p99", "p99.9", "Longest", "p99 ÷ alone", "p99 ÷ hand-off");
        double alone = (double) lines.values().iterator().next().getValueAtPercentile(99);
        double handOff = (double) lines.lastEntry().getValue().getValueAtPercentile(99);
        lines.forEach((name, latencies) -> table.row(
                name,
                Markdown.time((double) latencies.getValueAtPercentile(50)),
                Markdown.time((double) latencies.getValueAtPercentile(99)),
                Markdown.time((double) latencies.getValueAtPercentile(99.9)),
                Markdown.time((double) latencies.getMaxValue()),
                Markdown.format("%.2f", (double) latencies.getValueAtPercentile(99) / alone),
                Markdown.format("%.2f", (double) latencies.getValueAtPercentile(99) / handOff)));
        return table;
    }
}
