package dev.holdgate.format.pattern;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The keywords of gitleaks' rules that a text has had, and the matches that wait for one later in their line. */
final class Keywords {
    static final int MAX_WAIT_CHARS = 256;

    /** The arguments of {@link Findings#found}. */
    record Waiting(PatternSet.Entry entry, long start, long from, long to, boolean folded) {}

    /** By the index of the entry that needs them. */
    private BitSet seen = new BitSet();

    private List<Waiting> waiting = new ArrayList<>();

    /** The place of the latest line break. */
    long lastBreak = -1;

    /** Takes up where others are. It must be new. */
    void copy(Keywords other) {
        seen.or(other.seen);
        waiting.addAll(other.waiting);
        lastBreak = other.lastBreak;
    }

    boolean areMissing(PatternSet.Entry entry) {
        return entry.part().keywords() != null && !seen.get(entry.index());
    }

    void await(Waiting match) {
        waiting.add(match);
    }

    /** Notes a keyword, and returns the matches that were waiting for it. */
    List<Waiting> saw(PatternSet.Entry keywords) {
        seen.set(keywords.index() + 1);
        if (waiting.isEmpty()) {
            return List.of();
        }
        List<Waiting> ready =
                waiting.stream().filter(match -> !areMissing(match.entry)).toList();
        waiting.removeIf(match -> !areMissing(match.entry));
        return ready;
    }

    /** Gives up on the matches that have waited too long, and returns the place of the first that is left. */
    long holdFrom(long readTo) {
        long from = Position.NOWHERE;
        if (!waiting.isEmpty()) {
            waiting.removeIf(match -> lastBreak >= match.to || readTo - match.to >= MAX_WAIT_CHARS);
            for (Waiting match : waiting) {
                from = Math.min(from, Position.place(match.from));
            }
        }
        return from;
    }

    void changePatterns(PatternSet from, PatternSet to) {
        BitSet kept = new BitSet();
        seen.stream()
                .mapToObj(index -> to.counterpartsOf(from.entries().get(index)))
                .flatMap(List::stream)
                .forEach(entry -> kept.set(entry.index()));
        seen = kept;
        waiting = new ArrayList<>(waiting.stream()
                .flatMap(match -> to.counterpartsOf(match.entry).stream()
                        .map(entry -> new Waiting(entry, match.start, match.from, match.to, match.folded)))
                .distinct()
                .toList());
    }
}
