package dev.holdgate.bench.cpu;

import dev.holdgate.DType;
import dev.holdgate.bench.Scratch;
import dev.holdgate.bench.Workload;
import dev.holdgate.format.digest.Blake3;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.DigestKeys;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.ped.internal.log.Frames;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The bare hashes and system calls of some small acts that are released together.
 *
 * <p>Each act has a key, two BLAKE3 measurements, two hashes of its descriptor, two HMACs, and three records with a leaf and a
 * node of the log's tree for each. The acts share the vector lanes, one write to the log and any sync. Copies, wipes,
 * encoding, the policy, any reduction and the signing of checkpoints are left out.
 */
final class Floor implements AutoCloseable {
    /** This and the other sizes are those of the benchmarks' own acts. */
    static final int DESCRIPTOR_BYTES = 200;

    static final int REDUCED_DESCRIPTOR_BYTES = 303;

    private static final int CLAIMS_BYTES = 159;
    private static final int LOG_BYTES = 2 << 20;

    private final DigestKeys keys = new DigestKeys(new byte[DigestKey.BYTES]);
    private final MessageDigest sha256 = Sha256.newEngine();
    private final byte[] hashed = new byte[512];
    private final Scratch scratch = Scratch.create();
    private final FileChannel log =
            FileChannel.open(scratch.resolve("log"), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    private final MemorySegment payloads;
    private final Payload[] acts;
    private final int descriptorBytes;

    /** Those of the validation, the consumption and the release. */
    private final int[] recordBytes;

    private final ByteBuffer records;
    private long sequence;
    private long logOffset;

    /** Like the real log, this one is written over zeros, since syncing a file's growth costs more. */
    Floor(int count, int descriptorBytes) throws IOException {
        this.descriptorBytes = descriptorBytes;
        recordBytes = new int[] {28 + descriptorBytes, 6, 6};
        payloads = Workload.tensor((long) count * Workload.SMALL_BYTES).memory();
        acts = new Payload[count];
        records = ByteBuffer.allocateDirect(count
                * IntStream.of(recordBytes)
                        .map(bytes -> Frames.HEADER_BYTES + bytes)
                        .sum());
        for (int page = 0; page < LOG_BYTES; page += 4096) {
            log.write(ByteBuffer.allocate(4096));
        }
        log.force(false);
    }

    void release(Blackhole results) throws IOException {
        for (int i = 0; i < acts.length; i++) {
            acts[i] = new Payload(keys.forAct(sequence++), (long) i * Workload.SMALL_BYTES);
        }
        measure(results);
        for (int i = 0; i < acts.length; i++) {
            hashAuthority(); // The PED's
            hashAuthority(); // The sink's
            for (int bytes : recordBytes) {
                hash(1 + bytes);
                hash(1 + 2 * Digest.BYTES);
            }
        }
        logOffset = logOffset + records.capacity() > LOG_BYTES ? 0 : logOffset;
        logOffset += log.write(records.clear(), logOffset);
        measure(results);
    }

    void sync() throws IOException {
        log.force(false);
    }

    private void measure(Blackhole results) {
        results.consume(Blake3.measure(payloads, 0, Arrays.asList(acts)));
    }

    /** An HMAC's padded keys need hashing only once, which leaves an inner and an outer hash. */
    private void hashAuthority() {
        hash(descriptorBytes);
        hash(CLAIMS_BYTES);
        hash(Digest.BYTES);
    }

    private void hash(int bytes) {
        sha256.update(hashed, 0, bytes);
        Sha256.finish(sha256, hashed, 0);
    }

    @Override
    public void close() throws IOException {
        try (scratch) {
            log.close();
        }
    }

    private record Payload(DigestKey key, long address) implements Blake3.Message {
        @Override
        public long sizeBytes() {
            return Workload.SMALL_BYTES;
        }

        @Override
        public DType dtype() {
            return DType.F32;
        }
    }
}
