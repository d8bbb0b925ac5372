package dev.holdgate.bench.soak;

import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.bench.Deployment;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** The controller under a soak, with its policy and destinations. */
final class Site implements AutoCloseable {
    static final int LARGE_BYTES = 8 << 20;

    private static final String POLICY = """
            version: 1
            destinations:
              client: {type: buffer}
              files: {type: directory, path: out}
              pipe: {type: channel}
              reader: {type: caller}
            rules:
              - &tensors
                name: embeddings
                effect: allow
                class: ACCELERATOR_EGRESS
                to: [client, files, pipe]
                purpose: search
                dtype: F32
                when: act.model == "minilm" && act.bytes < LIMIT
                durability: process
                budget: {bytes: 1TiB, per: tenant, window: 10s}
              - {<<: *tensors, name: durable, purpose: billing, durability: disk}
              - {<<: *tensors, name: coarse, purpose: ranking, precision: {mantissa_bits: 7}}
              - {<<: *tensors, name: scarce, purpose: trial, budget: {acts: 20, window: 2s}}
              - name: chat
                effect: allow
                class: DATA_EXPORT
                to: [files, pipe]
                durability: process
                content: &content
                  - {name: ssn, pattern: '\\d{3}-\\d{2}-\\d{4}', action: deny}
                  - {name: token, pattern: 'Bearer \\w+', action: redact}
              - name: generation
                effect: allow
                class: DATA_EXPORT
                to: reader
                durability: process
                logprobs: {top: 5, mantissa_bits: 7}
                budget: {tokens: 1000000000, per: tenant, window: 10s}
                content: *content
            """;

    private final ByteBuffer received = ByteBuffer.allocateDirect(3 * LARGE_BYTES);
    private final Deployment deployment;
    private long reloads;

    Site() throws IOException {
        deployment = Deployment.start(
                policy(0),
                Egress.builder()
                        .backend(Backends.cpu(PoolLimits.defaults().capacityBytes(6L * LARGE_BYTES)))
                        .holdTimeout(Duration.ofSeconds(10))
                        .destination("client", Destination.buffer(received))
                        .destination(
                                "pipe", Destination.channel(Channels.newChannel(OutputStream.nullOutputStream()))));
    }

    /** No two versions are the same, so whatever is kept of each one adds up. */
    private static String policy(long version) {
        return POLICY.replace("LIMIT", Long.toString(2L * LARGE_BYTES + version));
    }

    /** Puts a new policy in force, which allows the same acts as the last. */
    void reload() throws IOException {
        Files.writeString(deployment.scratch().resolve("policy.yaml"), policy(++reloads));
        var _ = ped().reload();
    }

    long reloads() {
        return reloads;
    }

    EmbeddedPed ped() {
        return deployment.ped();
    }

    Egress egress() {
        return deployment.egress();
    }

    /** Makes room in the buffer. Call it while no act is on its way. */
    void clearBuffer() {
        received.clear();
    }

    /** Deletes what has arrived in the directory, and old evidence. Call it while no act is on its way. */
    void clearDisk() throws IOException {
        deployment.deleteOldSegments();
        try (Stream<Path> files =
                Files.list(Files.createDirectories(deployment.scratch().resolve("out")))) {
            for (Path file : files.toList()) {
                Files.deleteIfExists(file);
            }
        }
    }

    @Override
    public void close() throws IOException {
        deployment.close();
    }
}
