package dev.holdgate.format.pattern;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A match that a {@link Validator} is to judge, in the view of the text that the pattern matched: folded, or as written.
 * It is valid only during that call.
 */
public final class Candidate {
    public static final int MAX_BEFORE_CHARS = 256;

    /** Stands for an earlier match in {@link #beforeWithMatches}. */
    public static final char FOUND = '\uFFFC';

    private final String match;
    private final String group;
    private final Supplier<String> before;
    private final Supplier<String> beforeWithMatches;
    private @Nullable String knownBefore;

    Candidate(String match, String group, Supplier<String> before, Supplier<String> beforeWithMatches) {
        this.match = match;
        this.group = group;
        this.before = before;
        this.beforeWithMatches = beforeWithMatches;
    }

    public String match() {
        return match;
    }

    /** Returns the part of the match that would be hidden: its capture group, or else all of it. */
    public String group() {
        return group;
    }

    /** Returns the view of the {@value #MAX_BEFORE_CHARS} characters before the match. */
    public String before() {
        if (knownBefore == null) {
            knownBefore = before.get();
        }
        return knownBefore;
    }

    /**
     * Returns {@link #before} with one {@link #FOUND} in place of each match that the same detector has had there. Each
     * row of a table can thus be judged by the row above, however far off the heading is.
     */
    public String beforeWithMatches() {
        return beforeWithMatches.get();
    }

    public List<Range> accept() {
        return accept(0, group.length());
    }

    /** Narrows the match to a part of the group. */
    public List<Range> accept(int from, int to) {
        return List.of(new Range(from, to));
    }

    public List<Range> reject() {
        return List.of();
    }
}
