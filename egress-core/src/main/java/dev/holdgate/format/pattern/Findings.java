package dev.holdgate.format.pattern;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Outcome.Denied;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the searches of one text have found. It validates candidates, covers and counts matches, and keeps the first denial. */
final class Findings {
    /** No colour code that is any longer is spared by {@link #startOfCover}. */
    private static final int MAX_SPARED_CHARS = 24;

    private final HeldText held;
    private final Redactor redactor;

    /** For each name, how many matches it has had, and where the last one ended. */
    private final Map<String, long[]> tallies = new HashMap<>();

    /** Null for a stream, whose matches are without number. */
    private final @Nullable MatchList matches;

    private final RecentMatches recent = new RecentMatches();

    final Keywords keywords = new Keywords();

    private @Nullable Denied denial;
    private int denialIndex;
    private long denialPlace;
    private boolean overloaded;

    /** The place of the unit that is being read. */
    long now;

    /** Whether an odd number of double quotes has been read on this line. */
    boolean inQuotes;

    boolean ended;

    Findings(HeldText held, Redactor redactor, @Nullable MatchList matches) {
        this.held = held;
        this.redactor = redactor;
        this.matches = matches;
    }

    /** Returns findings that go on from these for a fork of the text. */
    Findings fork(Redactor covers) {
        Findings fork = new Findings(held, covers, null);
        fork.keywords.copy(keywords);
        fork.recent.copy(recent);
        fork.inQuotes = inQuotes;
        return fork;
    }

    @Nullable
    Denied denial() {
        return denial;
    }

    void clearDenial() {
        denial = null;
    }

    boolean isOverloaded() {
        return overloaded;
    }

    SortedMap<String, Long> counts() {
        SortedMap<String, Long> counts = new TreeMap<>();
        tallies.forEach((name, tally) -> counts.put(name, tally[0]));
        return counts;
    }

    void sawKeyword(PatternSet.Entry entry) {
        for (Keywords.Waiting match : keywords.saw(entry)) {
            found(match.entry(), match.start(), match.from(), match.to(), match.folded());
        }
    }

    /**
     * Asks the validator about an attempt's candidate. If the start of the match is too far back to have been kept, what
     * the attempt holds is hidden unasked.
     *
     * @param readTo the place up to which the search has read
     */
    void judge(Attempt attempt, long readTo, boolean folded) {
        PatternSet.Entry entry = attempt.entry;
        if (attempt.end <= redactor.taken()) {
            return;
        }
        long start = Position.place(attempt.start);
        if (readTo - start > Screen.MAX_HELD_CHARS) {
            found(entry, attempt.holdFrom, attempt.holdFrom, attempt.end, folded);
            return;
        }
        try {
            validate(attempt, folded);
        } catch (RuntimeException e) {
            // This costs one text its passage, and nothing else. What was thrown may quote the text.
            deny(
                    entry,
                    "the detector of the content pattern '" + entry.rule().name() + "' failed with "
                            + e.getClass().getName(),
                    "Report this to the detector's authors.");
        }
    }

    private void validate(Attempt attempt, boolean folded) {
        PatternSet.Entry entry = attempt.entry;
        Finder finder = entry.rule().finder();
        Excerpt excerpt = new Excerpt(held, folded, attempt.start, attempt.last, held.end());
        String match = excerpt.text();
        Range group = Captures.hidden(entry.automaton().nfa(), attempt.before, match, attempt.after);
        Candidate candidate = candidate(attempt, match, match.substring(group.from(), group.to()), folded);
        for (Range part : requireNonNull(entry.part().validator()).validate(candidate)) {
            Objects.checkFromToIndex(part.from(), part.to(), candidate.group().length());
            long from = excerpt.position(group.from() + part.from());
            long to = excerpt.end(group.from() + part.to() - 1);
            found(entry, from, from, to, folded);
            recent.add(finder, Position.place(from), to);
        }
    }

    /** Redacts what an attempt holds at an early end, unless its validator would not have accepted more of it either. */
    void cutOff(Attempt attempt, long last, long end, boolean folded) {
        Validator validator = attempt.entry.part().validator();
        try {
            if (validator != null && end - Position.place(attempt.start) <= Screen.MAX_HELD_CHARS) {
                String start = new Excerpt(held, folded, attempt.start, last, end).text();
                if (!validator.mayAcceptMore(candidate(attempt, start, start, folded))) {
                    return;
                }
            }
        } catch (RuntimeException _) {
            // It has not cleared the text.
        }
        redact(attempt.entry, attempt.start, attempt.holdFrom, end, folded);
    }

    private Candidate candidate(Attempt attempt, String match, String group, boolean folded) {
        return new Candidate(
                match,
                group,
                () -> Excerpt.before(held, folded, attempt.start).text(),
                () -> Excerpt.before(held, folded, attempt.start)
                        .text(recent.before(
                                Position.place(attempt.start),
                                attempt.entry.rule().finder())));
    }

    /**
     * Takes a match, or a further part of one. A pattern that is new may match text that has left, which is past help.
     *
     * @param start the position at which the match began
     * @param from the position of this part
     * @param to the place at which it ends
     */
    void found(PatternSet.Entry entry, long start, long from, long to, boolean folded) {
        if (to <= redactor.taken()) {
            return;
        } else if (keywords.areMissing(entry)) {
            keywords.await(new Keywords.Waiting(entry, start, from, to, folded));
            return;
        }
        redact(entry, start, from, to, folded);
        if (entry.rule().action() == ContentRule.Action.DENY) {
            deny(entry, entry.rule().matched(entry.part().name()));
        }
    }

    /** As {@link #found}, but it never denies. */
    void redact(PatternSet.Entry entry, long start, long from, long to, boolean folded) {
        long first = Math.max(redactor.taken(), folded ? Position.place(from) : startOfCover(from, to));
        long last =
                ended && entry.automaton().nfa().readsLastBreak() ? withoutLastBreak(Position.place(start), to) : to;
        if (keywords.areMissing(entry) || first >= last) {
            return;
        }
        redactor.cover(first, last, entry.rule().mark());
        long[] tally = tallies.computeIfAbsent(entry.rule().name(), _ -> new long[2]);
        tally[0] += Position.place(start) >= tally[1] ? 1 : 0;
        tally[1] = Math.max(tally[1], last);
        if (matches != null) {
            // A further part overlaps the one before it by a character, so that the two are joined.
            long whole = start < from && !entry.isValidated() ? first - 1 : first;
            matches.add(new Match(entry.rule(), entry.part().name(), new Range((int) whole, (int) last)));
        }
    }

    void heldTooMuch(PatternSet.Entry entry) {
        deny(
                entry,
                "more than " + Screen.MAX_HELD_CHARS + " characters were held back for the content pattern '"
                        + entry.rule().name() + "'",
                "Bound the pattern's repeats, so that it is decided sooner.");
    }

    void overloaded(PatternSet.Entry entry) {
        overloaded = true;
        deny(
                entry,
                "too many possible matches of the content pattern '"
                        + entry.rule().name() + "' were open at once",
                "Give the pattern smaller counted repeats, or a fixed start.");
    }

    private void deny(PatternSet.Entry entry, String reason, String remedy) {
        deny(entry, entry.rule().denial(reason, remedy));
    }

    /** Of denials at one place, the first rule's is kept. */
    private void deny(PatternSet.Entry entry, Denied why) {
        if (denial == null || (denialPlace == now && entry.index() < denialIndex)) {
            denial = why;
            denialIndex = entry.index();
            denialPlace = now;
        }
    }

    /**
     * A match that starts within an escape takes all of it, so that no half is left. But where a reader sees a match start
     * right after the escape, as in {@code "to\nkim@example.org"}, the escape is not part of it. After two backslashes
     * the letter may well be the match's own.
     */
    private long startOfCover(long from, long to) {
        long place = Position.place(from);
        if (!Position.isWithinUnit(from)
                || (held.charAt(place) == '\\' && (!inQuotes || held.charAt(place + 1) == '\\'))) {
            return place;
        }
        long end = new Folding(held).read(place, to, true);
        return end < to && end - place <= MAX_SPARED_CHARS && redactor.isCovered(end) ? end : place;
    }

    private long withoutLastBreak(long start, long to) {
        long last = to;
        for (char unit : new char[] {'\n', '\r'}) {
            last -= last > Math.max(start + 1, redactor.taken()) && held.charAt(last - 1) == unit ? 1 : 0;
        }
        return last;
    }
}
