package dev.holdgate.format.pattern;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Applies content rules to one text as it arrives. Everything is decided a character at a time, so what can be taken,
 * and any denial, are the same however the text is cut into pieces. One thread at a time calls it.
 *
 * <p>After a refusal, {@link #take} still gives the text that was settled before it. Nothing more may be read. The text
 * that it holds is off the heap, and {@link #close} wipes it.
 */
public final class Screen {
    /** In UTF-16 units, each of which is at least one byte. */
    public static final int MAX_HELD_CHARS = 256 * 1024;

    public static final Denied MALFORMED = new Denied(
            Code.MALFORMED_ACT,
            "stream:encoding",
            "the text is not valid UTF-8, or has half of a surrogate pair",
            "Write well-formed Unicode text.");

    private final HeldText held;
    private final Redactor redactor;
    private final Findings findings;

    /** A whole text is read to its end even if it is denied, so that all of its matches can be shown. */
    private final boolean isWhole;

    private Views views;
    private long searched;
    private long settled;
    private char highSurrogate;
    private boolean endedEarly;

    public Screen(ContentRules content) {
        this(content, null);
    }

    private Screen(ContentRules content, @Nullable MatchList matches) {
        this.isWhole = matches != null;
        this.held = new HeldText(!isWhole);
        this.redactor = new Redactor(held);
        this.findings = new Findings(held, redactor, matches);
        this.views = new Views(content.patterns(), held, findings, 0);
    }

    static Screening whole(ContentRules content, String text) {
        MatchList matches = new MatchList();
        Screen screen = new Screen(content, matches);
        try {
            screen.read(text);
            screen.end();
            return new Screening(screen.take().toString(), matches.toList(), null);
        } catch (Refusal refusal) {
            return new Screening("", matches.toList(), refusal.denied());
        } finally {
            screen.close();
        }
    }

    public void read(String text) throws Refusal {
        boolean wellFormed = append(text);
        search();
        if (!wellFormed) {
            throw new Refusal(MALFORMED);
        }
    }

    /** Reads the clean end of the text, which settles all that was held back. */
    public void end() throws Refusal {
        if (highSurrogate != 0) {
            throw new Refusal(MALFORMED);
        }
        finish();
    }

    /**
     * Ends a text where its reader chose, as at a limit on tokens. So that this cannot flush most of a secret, a held tail
     * that is at least half of the shortest match that it could become is redacted.
     *
     * @param unfinished stands for a last character that is not whole. Like half of an escape, it is dropped if it follows such a
     *     tail, which it would otherwise spoil.
     */
    public void endEarly(String unfinished) throws Refusal {
        if ((searched < held.end() || !unfinished.isEmpty()) && wouldHide(searched, searched - 1)) {
            held.truncate(searched);
        } else {
            read(unfinished);
        }
        endedEarly = true;
        end();
    }

    /**
     * Goes on under other rules, which bind all the text that has not been taken. A pattern that stays keeps its place, and what
     * was already found to need redacting stays redacted. A new pattern also reads the last {@value
     * Candidate#MAX_BEFORE_CHARS} characters that were taken, so that it finds the rest of a match that began there.
     */
    public void adopt(ContentRules content) throws Refusal {
        Views old = views;
        boolean wasDenied = findings.denial() != null;
        boolean hadEnded = findings.ended;
        long settledBefore = settled;
        findings.keywords.changePatterns(old.patterns(), content.patterns());
        findings.keywords.lastBreak = -1;
        findings.ended = false;
        findings.clearDenial();
        settled = redactor.taken();
        long upTo = wasDenied ? Math.max(settled, settledBefore) : searched;
        searched = startOfContext();
        views = new Views(content.patterns(), held, findings, searched);
        boolean inQuotes = findings.inQuotes;
        findings.inQuotes ^= hasOddQuotes(searched, upTo);
        for (long end; searched < upTo && (end = views.read(searched, hadEnded)) != Folding.INCOMPLETE; ) {
            searched = end;
            var _ = findings.keywords.holdFrom(end);
            requireAllowed();
        }
        findings.inQuotes = inQuotes;
        if (hadEnded && !wasDenied) {
            finish();
        } else {
            if (!wasDenied) {
                views.inherit(old);
            }
            old.close();
            settled = Math.max(
                    settled, Math.min(searched, Math.min(views.holdFrom(), findings.keywords.holdFrom(searched))));
        }
    }

    /** Returns whether there is anything to {@link #take}. */
    public boolean hasSettled() {
        return settled > redactor.taken();
    }

    /** Takes the text that can be part of no further match, with its redaction marks. The next call reuses it. */
    public StringBuilder take() {
        StringBuilder text = redactor.takeUpTo(
                settled, !findings.ended && !views.patterns().entries().isEmpty());
        long needed = Math.max(views.neededFrom(), searched - MAX_HELD_CHARS - Folding.MAX_UNIT_CHARS);
        held.forget(Math.min(redactor.taken(), needed) - Candidate.MAX_BEFORE_CHARS - Folding.MAX_GAP_CHARS);
        return text;
    }

    /** Returns how much of the input has been taken, in UTF-16 units. From there to {@link #length} it is still held. */
    public long taken() {
        return redactor.taken();
    }

    /**
     * Tells whether this text, if it came next and was the last, would be redacted even in part or be denied. It changes
     * nothing.
     */
    public boolean wouldMatch(String next) {
        long end = held.end();
        try {
            next.chars().forEach(unit -> held.append((char) unit));
            return wouldHide(held.end(), end);
        } finally {
            held.truncate(end);
        }
    }

    /** Tells whether an early end at one place would deny the text, or redact any of it beyond another. */
    private boolean wouldHide(long end, long beyond) {
        if (views.patterns().entries().isEmpty()) {
            return false;
        }
        Redactor covers = new Redactor(held);
        Findings found = findings.fork(covers);
        Views fork = views.fork(found);
        try {
            for (long at = searched; at < end; ) {
                at = fork.read(at, true);
            }
            found.ended = true;
            fork.end(end, true);
            return found.denial() != null || covers.coversBeyond(beyond);
        } finally {
            fork.close();
        }
    }

    /** Returns how much input has been read. */
    public long length() {
        return held.end();
    }

    /** Returns the ranges of the input that the last {@link #take} left out, within the input's first 2 Gi units. */
    public List<Range> redacted() {
        return redactor.redacted();
    }

    /** Returns the number of matches so far for each name that has any. Matches of one name that overlap count once. */
    public SortedMap<String, Long> counts() {
        return findings.counts();
    }

    /** Wipes the text that is left. Only {@link #counts} may be called afterwards. */
    public void close() {
        held.forget(held.end());
        views.close();
        settled = redactor.taken();
    }

    /** Returns the work done so far, which grows in proportion to the text. */
    long steps() {
        return views.moves() + redactor.steps();
    }

    /** Returns where to read the text that was taken from. It is not within a pair of surrogates or of backslashes. */
    private long startOfContext() {
        long from = Math.max(held.keptFrom(), redactor.taken() - Candidate.MAX_BEFORE_CHARS);
        while (from > 0
                && from < redactor.taken()
                && (held.charAt(from) == '\\' || Character.isLowSurrogate(held.charAt(from)))) {
            from++;
        }
        return from;
    }

    private boolean hasOddQuotes(long from, long to) {
        boolean odd = false;
        for (long at = from; at < to; at += held.charAt(at) == '\\' ? 2 : 1) {
            odd ^= held.charAt(at) == '"';
        }
        return odd;
    }

    /** Appends text up to the first half of a surrogate pair that stands alone, and returns whether there was none. */
    private boolean append(String text) {
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            if (Character.isLowSurrogate(unit) != (highSurrogate != 0)) {
                return false;
            } else if (Character.isHighSurrogate(unit)) {
                highSurrogate = unit;
            } else {
                if (highSurrogate != 0) {
                    held.append(highSurrogate);
                    highSurrogate = 0;
                }
                held.append(unit);
            }
        }
        return true;
    }

    private void search() throws Refusal {
        if (views.patterns().entries().isEmpty()) {
            searched = held.end();
            settled = searched;
        }
        search(false);
    }

    private void search(boolean isEnd) throws Refusal {
        for (long end; searched < held.end() && (end = views.read(searched, isEnd)) != Folding.INCOMPLETE; ) {
            searched = end;
            long holdFrom = Math.min(end, views.holdFrom());
            if (end - holdFrom > MAX_HELD_CHARS) {
                findings.heldTooMuch(views.longestHolder());
                requireAllowed();
            }
            if (!isWhole || findings.isOverloaded()) {
                requireAllowed();
            }
            settled = Math.min(holdFrom, findings.keywords.holdFrom(end));
        }
    }

    private void finish() throws Refusal {
        search(true);
        findings.ended = true;
        findings.now = held.end();
        views.end(held.end(), endedEarly);
        requireAllowed();
        settled = held.end();
    }

    private void requireAllowed() throws Refusal {
        Denied denial = findings.denial();
        if (denial != null) {
            throw new Refusal(denial);
        }
    }
}
