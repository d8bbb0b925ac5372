package dev.holdgate.format.pattern;

import org.jspecify.annotations.Nullable;

/**
 * Searches a text both as a reader sees it and as it is written. The two agree on most text, so the second search runs
 * only from a unit that folding changes until it is back in step with the first.
 */
final class Views {
    private final PatternSet patterns;
    private final HeldText held;
    private final Findings findings;
    private final Folding unit;
    private final Search folded;
    private @Nullable Search written;

    /** The second search, while it is running. */
    private @Nullable Search apart;

    private long agreedFrom;

    /** @param from the place at which it starts to read */
    Views(PatternSet patterns, HeldText held, Findings findings, long from) {
        this.patterns = patterns;
        this.held = held;
        this.findings = findings;
        this.unit = new Folding(held);
        String seen = from == 0
                ? ""
                : Excerpt.before(held, true, Position.of(from, 0)).text();
        int before = seen.isEmpty() ? Nfa.EDGE : seen.codePointBefore(seen.length());
        this.folded = new Search(patterns, findings, true, before);
        if (held.codePointBefore(from) != before) {
            written = new Search(patterns, findings, false, held.codePointBefore(from));
            apart = written;
            agreedFrom = from;
        }
    }

    private Views(Views from, Findings findings) {
        this.patterns = from.patterns;
        this.held = from.held;
        this.findings = findings;
        this.unit = new Folding(held);
        this.folded = new Search(patterns, findings, true, Nfa.EDGE);
        this.agreedFrom = from.agreedFrom;
        folded.copy(from.folded);
        if (from.apart != null) {
            part().copy(from.apart);
        }
    }

    PatternSet patterns() {
        return patterns;
    }

    /** Reads the unit at a place, and returns where it ends, or {@link Folding#INCOMPLETE}. */
    long read(long at, boolean isEnd) {
        findings.now = at;
        char first = held.charAt(at);
        if (Folding.isPlain(first)) {
            readUnchanged(first, at, at + 1);
            findings.inQuotes = first != '\n' && findings.inQuotes != (first == '"');
            if (first == '\n') {
                findings.keywords.lastBreak = at;
            }
            return at + 1;
        }
        long end = unit.read(at, held.end(), isEnd);
        if (end == Folding.INCOMPLETE) {
            return end;
        } else if (unit.isUnchanged(end - at)) {
            readUnchanged(unit.codePoint(0), at, end);
        } else {
            readChanged(at, end);
        }
        return end;
    }

    /** Returns views that go on from just where these are. */
    Views fork(Findings found) {
        return new Views(this, found);
    }

    void end(long end, boolean early) {
        folded.end(end, early);
        if (apart != null) {
            apart.end(end, early);
        }
    }

    /** Returns the place from which text could still be hidden, or one beyond any text. */
    long holdFrom() {
        return apart == null ? folded.holdFrom() : Math.min(folded.holdFrom(), apart.holdFrom());
    }

    PatternSet.Entry longestHolder() {
        return (apart != null && apart.holdFrom() < folded.holdFrom() ? apart : folded).longestHolder();
    }

    /** Returns the place from which a validator may yet need the text, or one beyond any text. */
    long neededFrom() {
        return apart == null ? folded.neededFrom() : Math.min(folded.neededFrom(), apart.neededFrom());
    }

    /** Carries on what other views of the same text had open, for the patterns that are here too. */
    void inherit(Views old) {
        if (apart != null || old.apart != null) {
            part().inherit(old.apart != null ? old.apart : old.folded);
            agreedFrom = Math.max(agreedFrom, old.agreedFrom);
        }
        folded.inherit(old.folded);
    }

    void close() {
        folded.close();
        if (written != null) {
            written.close();
        }
    }

    long moves() {
        return folded.moves() + (written == null ? 0 : written.moves());
    }

    private void readUnchanged(int codePoint, long at, long end) {
        folded.read(codePoint, Position.of(at, 0), end);
        if (apart != null) {
            apart.read(codePoint, Position.of(at, 0), end);
            if (apart.hasRejoined(folded, agreedFrom)) {
                apart = null;
            }
        }
    }

    private void readChanged(long at, long end) {
        Search asWritten = part();
        for (int i = 0; i < unit.length(); i++) {
            folded.read(unit.codePoint(i), Position.of(at, i), end);
        }
        for (int i = 0; i < end - at; ) {
            int codePoint = held.codePointAt(at + i);
            asWritten.read(codePoint, Position.of(at, i), end);
            i += Character.charCount(codePoint);
        }
        agreedFrom = end;
    }

    private Search part() {
        if (apart == null) {
            if (written == null) {
                written = new Search(patterns, findings, false, Nfa.EDGE);
            }
            written.copy(folded);
            apart = written;
        }
        return apart;
    }
}
