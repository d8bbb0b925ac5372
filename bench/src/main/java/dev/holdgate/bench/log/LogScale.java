package dev.holdgate.bench.log;

import dev.holdgate.Custody;
import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.ValidationRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Grows, crashes, opens or audits a state directory. Run each step in a JVM of its own, so that it starts cold. */
public final class LogScale {
    static final Intent INTENT =
            Intent.to("partner").purpose("search").model("minilm").tenant("acme");
    private static final Endpoint ENDPOINT =
            new Endpoint("directory", "file:///srv/out/partner/ (dev=fe00,ino=1234567)", null);
    private static final Map<String, Value> ATTRIBUTES = Map.of(
            "dtype", new Value.Text("F32"),
            "shape", new Value.Wholes(List.of(1L, 384L)),
            "tensor", new Value.Text("embedding"),
            "format", new Value.Text("safetensors"));
    private static final List<String> RULES = List.of("partner-embeddings");

    private static final long NEARLY_FULL_BYTES = StateOptions.DEFAULT_SEGMENT_BYTES * 15 / 16;

    /** A new account waits for a sync, which this many acts share. */
    private static final int BATCH = 256;

    private LogScale() {}

    public static void main(String[] arguments) throws IOException, Refusal {
        String step = arguments.length == 0 ? "" : arguments[0] + "/" + arguments.length;
        switch (step) {
            case "grow/3" -> grow(Path.of(arguments[1]), Long.parseLong(arguments[2]));
            case "tenants/3" -> tenants(Path.of(arguments[1]), Integer.parseInt(arguments[2]));
            case "crash/2" -> crash(Path.of(arguments[1]));
            case "open/2" -> open(Path.of(arguments[1]));
            case "audit/2" -> audit(Path.of(arguments[1]));
            default -> {
                System.err.println(
                        "usage: LogScale grow DIR ACTS | tenants DIR COUNT | crash DIR | open DIR | audit DIR");
                System.exit(2);
            }
        }
    }

    private static void grow(Path directory, long acts) throws IOException, Refusal {
        UUID run = UUID.randomUUID();
        long nanos;
        try (DirectoryState state = DirectoryState.open(directory, Platform.system())) {
            long start = System.nanoTime();
            for (long number = 1; number <= acts; number++) {
                release(state, new ActId(run, number));
            }
            nanos = System.nanoTime() - start;
        }
        System.out.printf("grow: %d acts, %d ns each%n", acts, nanos / acts);
    }

    /** Each tenant spends a budget of one act, and is then refused another. */
    private static void tenants(Path directory, int count) {
        UUID run = UUID.randomUUID();
        try (DirectoryState state = DirectoryState.open(directory, Platform.system())) {
            for (int pass = 0; pass < 2; pass++) {
                long start = System.nanoTime();
                long first = (long) pass * count + 1;
                int released = 0;
                for (int tenant = 0; tenant < count; tenant += BATCH) {
                    released += spend(state, run, first, tenant, Math.min(count, tenant + BATCH));
                }
                System.out.printf(
                        "tenants: %d of %d released, %d ms, %d KiB of heap%n",
                        released, count, millisSince(start), liveHeapBytes() >> 10);
            }
        }
    }

    private static int spend(DirectoryState state, UUID run, long firstAct, int from, int to) {
        List<ActId> consumed = new ArrayList<>();
        long needed = 0;
        for (int tenant = from; tenant < to; tenant++) {
            ActId id = new ActId(run, firstAct + tenant);
            try {
                needed = consume(
                        state, id, new Budget("r", "tenant-" + tenant, Budget.UNLIMITED, 1, Duration.ofDays(1)));
                consumed.add(id);
            } catch (Refusal _) {
                // It shows in the count.
            }
        }
        state.commit(Durability.PROCESS, needed);
        consumed.forEach(state::released);
        return consumed.size();
    }

    /** Leaves the most for a start-up to do: dies once the last segment is nearly full. */
    private static void crash(Path directory) throws IOException, Refusal {
        DirectoryState state = DirectoryState.open(directory, Platform.system());
        UUID run = UUID.randomUUID();
        for (long number = 1; number % 1000 != 0 || segmentBytes(directory).getLast() < NEARLY_FULL_BYTES; number++) {
            release(state, new ActId(run, number));
        }
        Runtime.getRuntime().halt(0);
    }

    private static void release(DirectoryState state, ActId id) throws Refusal {
        state.commit(Durability.PROCESS, consume(state, id));
        state.released(id);
    }

    private static long consume(DirectoryState state, ActId id, Budget... budgets) throws Refusal {
        return consume(state, id, INTENT, new Digest(1, 2, 3, id.sequence()), budgets);
    }

    static long consume(DirectoryState state, ActId id, Intent intent, Digest digest, Budget... budgets)
            throws Refusal {
        Measurement measurement = new Measurement(digest, 7);
        Subject subject = new Subject(ConsequenceClass.ACCELERATOR_EGRESS, Custody.HOST, 1536, measurement, ATTRIBUTES);
        Descriptor act = new Descriptor(id, intent, ENDPOINT, subject);
        state.validate(
                new ValidationRequest(act, state.epochs().policy(), RULES, Durability.PROCESS, List.of(budgets)));
        return state.consume(id);
    }

    private static void open(Path directory) throws IOException {
        long start = System.nanoTime();
        try (DirectoryState _ = DirectoryState.open(directory, Platform.system())) {
            System.out.printf(
                    "open: %d ms, %d KiB of heap, %d KiB in the last segment%n",
                    millisSince(start),
                    liveHeapBytes() >> 10,
                    segmentBytes(directory).getLast() >> 10);
        }
    }

    private static void audit(Path directory) {
        long start = System.nanoTime();
        Report report = Audit.of(directory).verify();
        if (!(report instanceof Report.Intact intact)) {
            throw new IllegalStateException(report.toString());
        }
        System.out.printf("audit: %d ms, %d acts%n", millisSince(start), intact.count(Fate.RELEASED));
    }

    private static long millisSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1_000_000;
    }

    private static long liveHeapBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private static List<Long> segmentBytes(Path directory) throws IOException {
        try (Stream<Path> segments = Files.list(directory.resolve("log"))) {
            return segments.sorted().map(segment -> segment.toFile().length()).toList();
        }
    }
}
