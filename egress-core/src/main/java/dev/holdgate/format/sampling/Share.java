package dev.holdgate.format.sampling;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.holdgate.DType;
import dev.holdgate.Sampling;
import dev.holdgate.format.digest.Blake3;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.digest.Precision;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * One row's result as it is held and measured, in little-endian words. {@code SampleShare} in {@code layout.cuh} is its twin.
 *
 * <pre>
 *  0  token
 *  4  position
 *  8  entries: 0 with no log probabilities, or else 1 more than there are alternatives
 * 12  the token's log probability, F32
 * 16  20 times: an alternative's token, and its log probability. What is not used is zero.
 * </pre>
 */
public final class Share {
    public static final int TOKEN = 0;
    public static final int POSITION = 4;
    public static final int ENTRIES = 8;
    public static final int LOGPROB = 12;
    public static final int ALTERNATIVES = 16;
    private static final int ALTERNATIVE_BYTES = 8;
    public static final int BYTES = ALTERNATIVES + Sampling.MAX_LOGPROBS * ALTERNATIVE_BYTES;

    private Share() {}

    /** Writes a share that has no log probabilities. */
    static void start(MemorySegment memory, long at, int token, int position) {
        for (int offset = 0; offset < BYTES; offset += Integer.BYTES) {
            memory.set(JAVA_INT_UNALIGNED, at + offset, 0);
        }
        memory.set(JAVA_INT_UNALIGNED, at + TOKEN, token);
        memory.set(JAVA_INT_UNALIGNED, at + POSITION, position);
    }

    /** Adds the token's own entry, and after that an alternative's. */
    static void add(MemorySegment memory, long at, int token, int logprobBits) {
        int entry = memory.get(JAVA_INT_UNALIGNED, at + ENTRIES);
        if (entry > 0) {
            memory.set(JAVA_INT_UNALIGNED, at + logprobAt(entry) - Integer.BYTES, token);
        }
        memory.set(JAVA_INT_UNALIGNED, at + logprobAt(entry), logprobBits);
        memory.set(JAVA_INT_UNALIGNED, at + ENTRIES, entry + 1);
    }

    private static long logprobAt(int entry) {
        return LOGPROB + (long) entry * ALTERNATIVE_BYTES;
    }

    /** Returns the digest of all its bytes, and the precision of its log probabilities. */
    public static Measurement measure(MemorySegment share, DigestKey key) {
        int union = 0;
        for (int entry = 0; entry <= Sampling.MAX_LOGPROBS; entry++) {
            union |= share.get(JAVA_INT_UNALIGNED, logprobAt(entry));
        }
        return new Measurement(
                Blake3.keyed(key, share), Precision.mantissaBits(DType.F32, Integer.toUnsignedLong(union)));
    }

    /** Reads a share, or without log probabilities only its token. */
    public static Sample read(MemorySegment share, boolean logprobs) {
        int token = share.get(JAVA_INT_UNALIGNED, TOKEN);
        int entries = logprobs ? share.get(JAVA_INT_UNALIGNED, ENTRIES) : 0;
        if (entries == 0) {
            return new Sample(token, Float.NaN, List.of());
        }
        Sample.Alternative[] alternatives = new Sample.Alternative[entries - 1];
        for (int entry = 1; entry < entries; entry++) {
            alternatives[entry - 1] = new Sample.Alternative(
                    share.get(JAVA_INT_UNALIGNED, logprobAt(entry) - Integer.BYTES),
                    share.get(JAVA_FLOAT_UNALIGNED, logprobAt(entry)));
        }
        return new Sample(token, share.get(JAVA_FLOAT_UNALIGNED, LOGPROB), List.of(alternatives));
    }
}
