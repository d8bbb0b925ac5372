package dev.holdgate.format.pattern;

import static java.util.Comparator.comparingInt;

import java.util.Arrays;
import java.util.Comparator;

/**
 * Follows all patterns from every place in one view of a text at once.
 *
 * <p>Each start begins as an opening, which all patterns share, and splits into an attempt for each pattern that gets far
 * enough. Attempts that reach the same state have the same future, so only the earliest is kept. A character therefore
 * costs at most one move for each state, however much text is held back.
 */
final class Search {
    /** Bounds the work for one character, and a stream's memory. It counts the steps in all attempts' states. */
    static final int MAX_LOAD = 100_000;

    /** A power of two that is more than an opening's length. */
    private static final int RECENT = 2 * PatternSet.MAX_OPENING_CHARS;

    private final PatternSet patterns;
    private final Findings findings;
    private final boolean folded;

    /** Oldest first. There is at most one for each of the latest characters. */
    private final PatternSet.Opening[] openings = new PatternSet.Opening[PatternSet.MAX_OPENING_CHARS];

    private int opened;
    private int openingsHoldChars;

    // Rings of the latest characters' positions, and of the character before each. The count may wrap.
    private final long[] positions = new long[RECENT];
    private final int[] befores = new int[RECENT];
    private int count;

    private final Attempts attempts = new Attempts();

    // The latest character: itself, its symbol, its position, and the place at which its unit ends.
    private int previous;
    private int previousSymbol;
    private long previousPosition;
    private long previousEnd;

    private long attemptsHoldFrom = Position.NOWHERE;
    private long moves;

    /** @param before the character before the first, or {@link Nfa#EDGE} */
    Search(PatternSet patterns, Findings findings, boolean folded, int before) {
        this.patterns = patterns;
        this.findings = findings;
        this.folded = folded;
        this.previous = before;
        this.previousSymbol = patterns.symbolOf(before);
    }

    /** Reads the character at a position, whose unit ends at the place {@code end}. */
    void read(int codePoint, long position, long end) {
        int symbol = patterns.symbolOf(codePoint);
        moves += 1 + opened + attempts.size();
        if (attempts.size() > 0) {
            moveAttempts(codePoint);
        }
        positions[count & (RECENT - 1)] = position;
        befores[count++ & (RECENT - 1)] = previous;
        moveOpenings(symbol, codePoint);
        attemptsHoldFrom = Position.NOWHERE;
        if (attempts.size() > 0) {
            settleAttempts(codePoint, position, end);
        }
        previous = codePoint;
        previousSymbol = symbol;
        previousPosition = position;
        previousEnd = end;
    }

    /**
     * Reads the end of the text, which is at the place {@code end}.
     *
     * @param early whether what is at least half of a match is to be hidden too
     */
    void end(long end, boolean early) {
        for (int i = 0; i < opened; i++) {
            if (!early || openings[i].mattersAtEnd()) {
                split(openings[i]);
            }
        }
        opened = 0;
        openingsHoldChars = 0;
        for (int i = 0; i < attempts.size(); i++) {
            Attempt attempt = attempts.get(i);
            if (attempt.entry.isKeywords()) {
                continue;
            }
            if (attempt.state.matchesAtEnd()) {
                matched(attempt, previousPosition, previousEnd, Nfa.EDGE);
            }
            judge(attempt);
            if (attempt.holdFrom == Position.NOWHERE) {
                continue;
            }
            if (attempt.unmatched && attempt.state.isOpenEnded()) {
                findings.found(attempt.entry, attempt.start, attempt.holdFrom, end, folded);
            } else if (early
                    && (attempt.unmatched || attempt.entry.isValidated())
                    && attempt.state.isPastHalfway(end - Position.place(attempt.holdFrom))) {
                // A validator's verdict is on what is here. A card number without its last digit fails Luhn's check.
                findings.cutOff(attempt, previousPosition, end, folded);
            }
        }
        attempts.restart();
        attemptsHoldFrom = Position.NOWHERE;
    }

    /** Returns the place from which text could still be hidden, or one beyond any text. */
    long holdFrom() {
        return Position.place(Math.min(attemptsHoldFrom, positionBack(openingsHoldChars)));
    }

    /** Returns the pattern that has held text back the longest. There must be one. */
    PatternSet.Entry longestHolder() {
        splitOpenings();
        return attempts.stream()
                .min(Comparator.comparingLong(attempt -> attempt.holdFrom))
                .orElseThrow()
                .entry;
    }

    /** Returns the place from which a validator may yet need the text, or one beyond any text. */
    long neededFrom() {
        long from = positionBack(opened > 0 ? openings[0].depth : 0);
        for (int i = 0; i < attempts.size(); i++) {
            if (attempts.get(i).entry.isValidated()) {
                from = Math.min(from, attempts.get(i).start);
            }
        }
        return Position.place(from);
    }

    /** Takes up just where a search of the same patterns is. */
    void copy(Search other) {
        opened = other.opened;
        System.arraycopy(other.openings, 0, openings, 0, opened);
        openingsHoldChars = other.openingsHoldChars;
        System.arraycopy(other.positions, 0, positions, 0, RECENT);
        System.arraycopy(other.befores, 0, befores, 0, RECENT);
        count = other.count;
        attempts.restart();
        for (int i = 0; i < other.attempts.size(); i++) {
            Attempt attempt = other.attempts.get(i);
            attempts.spare(attempt.entry, attempt.state).copyProgress(attempt);
            keep(attempts.size());
        }
        previous = other.previous;
        previousSymbol = other.previousSymbol;
        previousPosition = other.previousPosition;
        previousEnd = other.previousEnd;
        attemptsHoldFrom = other.attemptsHoldFrom;
    }

    /** Tells whether it will find just what a search of the other view does, if the views have agreed since a place. */
    boolean hasRejoined(Search other, long agreedFrom) {
        if (opened != other.opened
                || attempts.size() != other.attempts.size()
                || Math.min(neededFrom(), other.neededFrom()) <= agreedFrom) {
            return false;
        }
        for (int i = 0; i < attempts.size(); i++) {
            Attempt mine = attempts.get(i);
            Attempt theirs = other.attempts.get(i);
            if (!mine.hasSameFuture(theirs)
                    || mine.start != theirs.start
                    || mine.holdFrom != theirs.holdFrom
                    || mine.unmatched != theirs.unmatched) {
                return false;
            }
        }
        return true;
    }

    /** Carries on the attempts of a search of the same text, for the patterns that are here too. */
    void inherit(Search old) {
        old.splitOpenings();
        for (int i = 0; i < old.attempts.size(); i++) {
            Attempt attempt = old.attempts.get(i);
            for (PatternSet.Entry entry : patterns.counterpartsOf(attempt.entry)) {
                attempts.spare(entry, entry.automaton().twinOf(attempt.state)).copyProgress(attempt);
                keep(attempts.size());
                attemptsHoldFrom = Math.min(attemptsHoldFrom, attempt.holdFrom);
            }
        }
        previousPosition = old.previousPosition;
        previousEnd = old.previousEnd;
    }

    /** Wipes the few characters that it keeps. */
    void close() {
        Arrays.fill(befores, 0);
        previous = 0;
    }

    long moves() {
        return moves;
    }

    private void moveAttempts(int codePoint) {
        int earlier = attempts.size();
        attempts.restart();
        for (int i = 0; i < earlier; i++) {
            Attempt attempt = attempts.get(i);
            Automaton.State next = attempt.state.move(codePoint);
            if (next.isDead()) {
                judge(attempt);
            } else {
                attempt.state = next;
                keep(i);
            }
        }
    }

    private void moveOpenings(int symbol, int codePoint) {
        int earlier = opened;
        int kept = 0;
        int heldChars = 0;
        for (int i = 0; i <= earlier; i++) {
            PatternSet.Opening from = i < earlier ? openings[i] : patterns.start(previousSymbol, previous);
            PatternSet.Opening reached = from.move(symbol, codePoint);
            if (!reached.splits) {
                openings[kept++] = reached;
                heldChars = Math.max(heldChars, reached.heldChars);
            } else if (!reached.isDead) {
                split(reached);
            }
        }
        opened = kept;
        openingsHoldChars = heldChars;
    }

    private void split(PatternSet.Opening opening) {
        int before = befores[(count - opening.depth) & (RECENT - 1)];
        for (PatternSet.Member member : opening.members) {
            attempts.spare(member.entry(), member.state())
                    .begin(positionBack(opening.depth), before, positionBack(member.heldChars()));
            keep(attempts.size());
        }
    }

    private void splitOpenings() {
        for (int i = 0; i < opened; i++) {
            split(openings[i]);
        }
        opened = 0;
        openingsHoldChars = 0;
    }

    /** Returns the position of the first of the latest so many characters. */
    private long positionBack(int chars) {
        return chars == 0 ? Position.NOWHERE : positions[(count - chars) & (RECENT - 1)];
    }

    /** Keeps the attempt at an index, or joins it to one with the same future. */
    private void keep(int index) {
        Attempt attempt = attempts.get(index);
        if (attempt.entry.isKeywords() && attempt.state.matches) {
            findings.sawKeyword(attempt.entry);
            return;
        }
        Attempt same = attempts.keepUnlessKnown(index);
        if (same == null) {
            return;
        }
        boolean unmatched = same.unmatched || attempt.unmatched;
        if (attempt.entry.isValidated()) {
            Attempt later = attempt.start < same.start ? same : attempt;
            if (later.last > Math.min(same.last, attempt.last) && !same.state.matchedBefore) {
                judge(later);
            }
            if (attempt.start < same.start) {
                same.copyProgress(attempt);
            }
        } else {
            same.start = Math.min(same.start, attempt.start);
            same.holdFrom = Math.min(same.holdFrom, attempt.holdFrom);
        }
        same.unmatched = unmatched;
    }

    /** Acts on what the latest character has shown. An attempt that has ended stays until the next, but holds nothing. */
    private void settleAttempts(int codePoint, long position, long end) {
        int load = 0;
        for (int i = 0; i < attempts.size(); i++) {
            Attempt attempt = attempts.get(i);
            Automaton.State state = attempt.state;
            if (state.matchedBefore) {
                matched(attempt, previousPosition, previousEnd, codePoint);
            }
            if (attempt.holdFrom == Position.NOWHERE && state.holding && !attempt.entry.isKeywords()) {
                attempt.holdFrom = position;
            }
            if (state.matches) {
                matched(attempt, position, end, Nfa.EDGE);
            }
            if (!state.goesOn) {
                judge(attempt);
                attempt.state = attempt.entry.automaton().dead();
                attempt.holdFrom = Position.NOWHERE;
            } else if (!state.holding && !attempt.hasCandidate()) {
                attempt.holdFrom = Position.NOWHERE;
            }
            attemptsHoldFrom = Math.min(attemptsHoldFrom, attempt.holdFrom);
            load += state.size;
        }
        if (load > MAX_LOAD) {
            findings.overloaded(attempts.stream()
                    .max(comparingInt(attempt -> attempt.state.size))
                    .orElseThrow()
                    .entry);
        }
    }

    /** Without a validator the match is final at once, and the attempt goes on from its end. */
    private void matched(Attempt attempt, long last, long end, int after) {
        attempt.unmatched = false;
        if (attempt.entry.isValidated()) {
            attempt.last = last;
            attempt.end = end;
            attempt.after = after;
        } else if (Position.place(attempt.holdFrom) < end) {
            findings.found(attempt.entry, attempt.start, attempt.holdFrom, end, folded);
            attempt.holdFrom = Position.of(end, 0);
        }
    }

    private void judge(Attempt attempt) {
        if (attempt.hasCandidate()) {
            findings.judge(attempt, previousEnd, folded);
            attempt.last = -1;
        }
    }
}
