package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.JOB;
import static dev.holdgate.region.internal.cuda.Layouts.offset;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.digest.Pieces;
import dev.holdgate.format.tensor.Mantissas;
import dev.holdgate.region.internal.device.Contents;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One pass over one act. Every address in it has been checked for the act's whole length. */
record Job(
        Contents contents,
        long source,
        long snapshot,
        long outbox,
        @Nullable Measurement expected) {
    private static final long SEQUENCE = offset(JOB, "sequence");
    private static final long SOURCE = offset(JOB, "source");
    private static final long LENGTH = offset(JOB, "length");
    private static final long SNAPSHOT = offset(JOB, "snapshot");
    private static final long OUTBOX = offset(JOB, "outbox");
    private static final long NODES = offset(JOB, "nodes");
    private static final long PIECES = offset(JOB, "pieces");
    private static final long MANTISSAS_START = offset(JOB, "mantissas_start");
    private static final long MANTISSAS_END = offset(JOB, "mantissas_end");
    private static final long ADDED_BITS = offset(JOB, "added_bits");
    private static final long KEY = offset(JOB, "key");
    private static final long EXPECTED_DIGEST = offset(JOB, "expected_digest");
    private static final long EXPECTED_MANTISSA_BITS = offset(JOB, "expected_mantissa_bits");
    private static final long ELEMENT_BITS = offset(JOB, "element_bits");
    private static final long FRACTION_BITS = offset(JOB, "fraction_bits");

    static Job snapshot(long source, Contents target) {
        return new Job(target, source, target.span().address(), 0, null);
    }

    static Job measure(Contents region) {
        return new Job(region, region.span().address(), 0, 0, null);
    }

    /** Copies pieces to staging, at whose start the piece {@code first} goes. */
    static Job stage(Contents region, int first, long staging) {
        return new Job(region, region.span().address(), staging - Pieces.offset(first), 0, null);
    }

    static Job copyOnMatch(Contents smallRegion, Measurement expected, long outbox) {
        return new Job(smallRegion, smallRegion.span().address(), 0, outbox, expected);
    }

    long length() {
        return contents.span().sizeBytes();
    }

    void write(MemorySegment record, long sequence, long nodes, long pieces) {
        record.set(JAVA_LONG, SEQUENCE, sequence);
        record.set(JAVA_LONG, SOURCE, source);
        record.set(JAVA_LONG, LENGTH, length());
        record.set(JAVA_LONG, SNAPSHOT, snapshot);
        record.set(JAVA_LONG, OUTBOX, outbox);
        record.set(JAVA_LONG, NODES, nodes);
        record.set(JAVA_LONG, PIECES, pieces);
        Mantissas mantissas = contents.mantissas();
        record.set(JAVA_LONG, MANTISSAS_START, mantissas == null ? 0 : mantissas.start());
        record.set(JAVA_LONG, MANTISSAS_END, mantissas == null ? length() : mantissas.end());
        record.set(JAVA_INT, ADDED_BITS, mantissas == null ? 0 : mantissas.addedBits());
        Records.putKey(record, KEY, contents.key());
        record.set(JAVA_INT, ELEMENT_BITS, contents.dtype().bits());
        record.set(JAVA_INT, FRACTION_BITS, contents.dtype().fractionBits());
        if (expected != null) {
            Records.putDigest(record, EXPECTED_DIGEST, expected.digest());
            record.set(JAVA_INT, EXPECTED_MANTISSA_BITS, expected.mantissaBits());
        }
    }
}
