package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.RESULT;
import static dev.holdgate.region.internal.cuda.Layouts.offset;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.format.digest.Measurement;
import java.lang.foreign.MemorySegment;

/** What a kernel found for a job, and whether it filled the job's outbox. */
record Result(Measurement measurement, boolean copied) {
    private static final long SEQUENCE = offset(RESULT, "sequence");
    private static final long DIGEST = offset(RESULT, "digest");
    private static final long MANTISSA_BITS = offset(RESULT, "mantissa_bits");
    private static final long COPIED = offset(RESULT, "copied");

    /** Reads one of an array of records, or throws if it was not written for the job with this sequence number. */
    static Result read(MemorySegment records, int index, long sequence) {
        long at = index * RESULT.byteSize();
        Records.requireFresh(records.get(JAVA_LONG, at + SEQUENCE), sequence);
        return new Result(measurementIn(records, index), records.get(JAVA_INT, at + COPIED) != 0);
    }

    static Measurement measurementIn(MemorySegment records, int index) {
        long at = index * RESULT.byteSize();
        return new Measurement(Records.digestAt(records, at + DIGEST), records.get(JAVA_INT, at + MANTISSA_BITS));
    }
}
