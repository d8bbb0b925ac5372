package dev.holdgate.format.pattern;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;

/**
 * The text that has not been passed on, and what came just before it. Places count from the text's start. It is kept in a
 * ring, and wiped as it is forgotten.
 */
final class HeldText {
    private static final int FIRST_CAPACITY = 512;

    private final boolean offHeap;
    private CharBuffer ring = CharBuffer.allocate(0);
    private int mask = -1;
    private long keptFrom;
    private long end;

    HeldText(boolean offHeap) {
        this.offHeap = offHeap;
    }

    long keptFrom() {
        return keptFrom;
    }

    long end() {
        return end;
    }

    void append(char unit) {
        if (end - keptFrom > mask) {
            grow();
        }
        ring.put((int) end++ & mask, unit);
    }

    char charAt(long place) {
        return ring.get((int) place & mask);
    }

    /** Pairs of surrogates are appended whole. */
    int codePointAt(long place) {
        char unit = charAt(place);
        return Character.isHighSurrogate(unit) ? Character.toCodePoint(unit, charAt(place + 1)) : unit;
    }

    /** Returns {@link Nfa#EDGE} at the start of the text. */
    int codePointBefore(long place) {
        return place == 0 ? Nfa.EDGE : codePointAt(place - (Character.isLowSurrogate(charAt(place - 1)) ? 2 : 1));
    }

    /** Wipes the text before a place. */
    void forget(long before) {
        for (; keptFrom < before; keptFrom++) {
            ring.put((int) keptFrom & mask, '\0');
        }
    }

    /** Wipes the text from a place on. */
    void truncate(long from) {
        while (end > from) {
            ring.put((int) --end & mask, '\0');
        }
    }

    private void grow() {
        int capacity = Math.max(FIRST_CAPACITY, 2 * ring.capacity());
        CharBuffer larger = offHeap
                ? ByteBuffer.allocateDirect(capacity * Character.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .asCharBuffer()
                : CharBuffer.allocate(capacity);
        for (long place = keptFrom; place < end; place++) {
            larger.put((int) place & (capacity - 1), charAt(place));
            ring.put((int) place & mask, '\0');
        }
        ring = larger;
        mask = capacity - 1;
    }
}
