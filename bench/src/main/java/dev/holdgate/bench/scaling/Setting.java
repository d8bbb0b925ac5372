package dev.holdgate.bench.scaling;

import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Release;
import dev.holdgate.Rows;
import dev.holdgate.StreamCutException;
import dev.holdgate.Tensor;
import dev.holdgate.TextStream;
import dev.holdgate.bench.Deployment;
import dev.holdgate.bench.Gate;
import dev.holdgate.bench.Requests;
import dev.holdgate.bench.WarmUp;
import dev.holdgate.bench.Workload;
import dev.holdgate.bench.cpu.DetectChunk;
import dev.holdgate.region.Backends;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One point on a {@link Dimension}.
 *
 * @param received the buffer {@code client}, if the policy declares one
 * @param load given a controller, returns work that says how many acts or tokens it released
 * @param turn how many it must release before every tenant has had its turn
 */
record Setting(String policy, @Nullable ByteBuffer received, Function<Egress, LongSupplier> load, int turn) {
    private static final int SLICES = 9;
    private static final int TENANTS = 16;

    /** Small enough that sampling does not hide the rest. */
    private static final int VOCABULARY = 1024;

    private static final String TEXT_POLICY = """
            version: 1
            destinations: {client: {type: caller}}
            rules:
              - name: chat
                effect: allow
                class: DATA_EXPORT
                to: client
                durability: process
                content: [{detect: [email, phone, us_ssn, card, iban, ip_address, secrets], action: redact}]
            """;

    /** Bursts of acts, for which tenants take turns. They are named from {@code tenant-0}. */
    static Setting acts(String policy, int actBytes, int inFlight, int tenants) {
        ByteBuffer received = ByteBuffer.allocateDirect(actBytes * inFlight);
        Tensor tensor = Workload.tensor(actBytes);
        Release[] releases = new Release[inFlight];
        Intent[] intents = IntStream.range(0, tenants).mapToObj(Setting::tenant).toArray(Intent[]::new);
        int[] next = {0};
        return new Setting(
                policy,
                received,
                egress -> () -> {
                    received.clear();
                    for (int i = 0; i < inFlight; i++) {
                        releases[i] = egress.hold(tensor, intents[next[0]]).release();
                        next[0] = (next[0] + 1) % tenants;
                    }
                    for (Release release : releases) {
                        Deployment.requireReleased(release);
                    }
                    return inFlight;
                },
                tenants);
    }

    /** A batch of embeddings in one hold. */
    static Setting rows(String policy, int count) {
        ByteBuffer received = ByteBuffer.allocateDirect(count * Workload.SMALL_BYTES);
        Tensor batch = Tensor.onHost(
                Workload.tensor(received.capacity()).memory(), DType.F32, count, Workload.SMALL_BYTES / Float.BYTES);
        List<Rows> rows = IntStream.range(0, count)
                .mapToObj(row -> Rows.at(row, tenant(row % TENANTS)))
                .toList();
        return new Setting(
                policy,
                received,
                egress -> () -> {
                    received.clear();
                    egress.hold(batch, rows).release().forEach(Deployment::requireReleased);
                    return count;
                },
                count);
    }

    /** Open streams that each get a token of prose in turn. */
    static Setting streams(int count) {
        return new Setting(
                TEXT_POLICY,
                null,
                egress -> {
                    List<TextStream> streams = IntStream.range(0, count)
                            .mapToObj(stream -> egress.stream(tenant(stream % TENANTS)
                                    .into(Destination.channel(Channels.newChannel(OutputStream.nullOutputStream())))))
                            .toList();
                    int[] next = {0};
                    return () -> {
                        next[0] = (next[0] + 1) % DetectChunk.TOKENS.length;
                        try {
                            for (int i = 0; i < count; i++) {
                                streams.get(i).write(DetectChunk.TOKENS[(next[0] + i) % DetectChunk.TOKENS.length]);
                            }
                        } catch (StreamCutException cut) {
                            throw new IllegalStateException(cut);
                        }
                        return count;
                    };
                },
                count);
    }

    /** A decoder's steps. */
    static Setting requests(int count) {
        Tensor logits = Requests.logits(count, VOCABULARY);
        Tensor nextTokens = Tensor.onHost(MemorySegment.ofArray(new int[count]), DType.I32, count);
        return new Setting(
                Requests.POLICY,
                null,
                egress -> {
                    Requests requests = new Requests(egress, count, VOCABULARY);
                    return () -> {
                        var _ = requests.step(logits, nextTokens);
                        return count;
                    };
                },
                count);
    }

    private static Intent tenant(int number) {
        return Gate.INTENT.tenant("tenant-" + number);
    }

    /** Warms a new controller, and returns the time of one act or token: the median over some slices of the time given. */
    double nanosEach(long nanos, boolean newCode) throws IOException {
        Egress.Builder builder = Egress.builder().backend(Backends.cpu());
        if (received != null) {
            builder.destination("client", Destination.buffer(received));
        }
        try (Deployment deployment = Deployment.start(policy, builder)) {
            LongSupplier work = load.apply(deployment.egress());
            if (newCode) {
                WarmUp.run(nanos, work);
            }
            var _ = nanosEach(work, nanos, turn);
            double[] slices = new double[SLICES];
            Arrays.setAll(slices, _ -> nanosEach(work, nanos / SLICES, 1));
            Arrays.sort(slices);
            return slices[SLICES / 2];
        }
    }

    private static double nanosEach(LongSupplier work, long atLeastNanos, int atLeast) {
        long startNanos = System.nanoTime();
        long done = 0;
        while (done < atLeast || System.nanoTime() - startNanos < atLeastNanos) {
            done += work.getAsLong();
        }
        return (double) (System.nanoTime() - startNanos) / done;
    }
}
