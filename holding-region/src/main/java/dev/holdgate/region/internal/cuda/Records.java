package dev.holdgate.region.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.DigestKey;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** Reads and writes the fields that several of the kernels' records have, with no copy on the heap. */
final class Records {
    private static final ValueLayout.OfLong DIGEST_WORD = JAVA_LONG.withOrder(ByteOrder.BIG_ENDIAN);

    private Records() {}

    static void putKey(MemorySegment records, long offset, DigestKey key) {
        for (int word = 0; word < DigestKey.BYTES / Integer.BYTES; word++) {
            records.set(JAVA_INT, offset + (long) word * Integer.BYTES, key.word(word));
        }
    }

    static void putDigest(MemorySegment records, long offset, Digest digest) {
        records.set(DIGEST_WORD, offset, digest.a());
        records.set(DIGEST_WORD, offset + Long.BYTES, digest.b());
        records.set(DIGEST_WORD, offset + 2 * Long.BYTES, digest.c());
        records.set(DIGEST_WORD, offset + 3 * Long.BYTES, digest.d());
    }

    static Digest digestAt(MemorySegment records, long offset) {
        return new Digest(
                records.get(DIGEST_WORD, offset),
                records.get(DIGEST_WORD, offset + Long.BYTES),
                records.get(DIGEST_WORD, offset + 2 * Long.BYTES),
                records.get(DIGEST_WORD, offset + 3 * Long.BYTES));
    }

    /** Throws unless a kernel wrote back its job's sequence number. With any other, the record is an earlier launch's. */
    static void requireFresh(long found, long sequence) {
        if (found != sequence) {
            throw new IllegalStateException("a kernel ended, but its result is stale");
        }
    }
}
