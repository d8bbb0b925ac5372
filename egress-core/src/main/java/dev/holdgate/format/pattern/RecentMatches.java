package dev.holdgate.format.pattern;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.function.LongPredicate;

/** Where the latest matches of detectors were, for {@link Candidate#beforeWithMatches}. It keeps no text. */
final class RecentMatches {
    private static final int MAX_KEPT = 64;

    private record Span(Finder finder, long from, long to) {}

    private final Deque<Span> spans = new ArrayDeque<>();

    /** Takes up where others are. It must be new. */
    void copy(RecentMatches other) {
        spans.addAll(other.spans);
    }

    void add(Finder finder, long from, long to) {
        if (spans.size() == MAX_KEPT) {
            spans.removeFirst();
        }
        spans.add(new Span(finder, from, to));
    }

    /** Tells which of the places that a candidate can see before its own lie in a match of a finder. */
    LongPredicate before(long place, Finder finder) {
        long first = place - Candidate.MAX_BEFORE_CHARS;
        BitSet found = new BitSet();
        for (Span span : spans) {
            if (span.to > first && span.from < place && span.finder.equals(finder)) {
                found.set((int) Math.max(0, span.from - first), (int) (Math.min(span.to, place) - first));
            }
        }
        return at -> found.get((int) (at - first));
    }
}
