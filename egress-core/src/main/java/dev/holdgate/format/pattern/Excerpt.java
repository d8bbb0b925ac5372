package dev.holdgate.format.pattern;

import java.util.Arrays;
import java.util.function.LongPredicate;

/** Part of a view of the held text, and where each of its characters comes from. */
final class Excerpt {
    private final StringBuilder chars = new StringBuilder();
    private long[] positions;
    private long[] ends;

    /** Takes the characters from one position to another, both included. No unit looks beyond {@code limit}. */
    Excerpt(HeldText held, boolean folded, long first, long last, long limit) {
        positions = new long[(int) (Position.place(last) - Position.place(first)) + 2];
        ends = new long[positions.length];
        Folding unit = new Folding(held);
        for (long at = Position.place(first), end; at < limit && Position.of(at, 0) <= last; at = end) {
            if (Folding.isPlain(held.charAt(at))) {
                end = at + 1;
                add(held.charAt(at), Position.of(at, 0), end);
                continue;
            }
            end = unit.read(at, limit, true);
            for (int i = 0; i < (folded ? unit.length() : end - at); ) {
                int codePoint = folded ? unit.codePoint(i) : held.codePointAt(at + i);
                if (Position.of(at, i) >= first && Position.of(at, i) <= last) {
                    add(codePoint, Position.of(at, i), end);
                }
                i += folded ? 1 : Character.charCount(codePoint);
            }
        }
    }

    /** Returns the view of what is kept before a position. */
    static Excerpt before(HeldText held, boolean folded, long position) {
        long place = Position.place(position);
        long from = Math.max(held.keptFrom(), place - Candidate.MAX_BEFORE_CHARS);
        return new Excerpt(held, folded, Position.of(from, 0), position - 1, place);
    }

    String text() {
        return chars.toString();
    }

    /** Returns the text with one {@link Candidate#FOUND} for each run of characters whose places are found. */
    String text(LongPredicate isFound) {
        StringBuilder text = new StringBuilder();
        boolean inRun = false;
        for (int i = 0; i < chars.length(); i++) {
            boolean found = isFound.test(Position.place(positions[i]));
            if (!found || !inRun) {
                text.append(found ? Candidate.FOUND : chars.charAt(i));
            }
            inRun = found;
        }
        return text.toString();
    }

    long position(int index) {
        return positions[index];
    }

    /** Returns the place in the text at which a character's unit ends. */
    long end(int index) {
        return ends[index];
    }

    private void add(int codePoint, long position, long end) {
        int from = chars.length();
        chars.appendCodePoint(codePoint);
        if (chars.length() > positions.length) {
            positions = Arrays.copyOf(positions, 2 * chars.length());
            ends = Arrays.copyOf(ends, 2 * chars.length());
        }
        for (int i = from; i < chars.length(); i++) {
            positions[i] = position;
            ends[i] = end;
        }
    }
}
