package dev.holdgate.format.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Keeps the parts of a held text that matches cover, and passes the text on with a mark for each of them. */
final class Redactor {
    private record Cover(long to, String mark) {}

    private final HeldText held;
    private final JsonSyntax json = new JsonSyntax();
    private final StringBuilder out = new StringBuilder();
    private final List<Range> redacted = new ArrayList<>();

    /** By their start. No two of them touch. */
    private final NavigableMap<Long, Cover> covered = new TreeMap<>();

    /** A match that is found later may yet extend it. */
    private Cover lastTaken = new Cover(-1, "");

    private long taken;
    private boolean inMark;
    private long steps;

    Redactor(HeldText held) {
        this.held = held;
    }

    long taken() {
        return taken;
    }

    /** Covers a match. A stretch has the mark of the match that starts first, or the least mark of several that do. */
    void cover(long from, long to, String mark) {
        long start = from;
        Cover joined = new Cover(to, mark);
        for (Map.Entry<Long, Cover> span;
                (span = covered.floorEntry(joined.to)) != null && span.getValue().to >= start;
                steps++) {
            Cover other = span.getValue();
            boolean isFirst =
                    span.getKey() < start || (span.getKey() == start && other.mark.compareTo(joined.mark) < 0);
            joined = new Cover(Math.max(joined.to, other.to), isFirst ? other.mark : joined.mark);
            start = Math.min(start, span.getKey());
            covered.remove(span.getKey());
        }
        covered.put(start, start <= lastTaken.to ? new Cover(joined.to, lastTaken.mark) : joined);
    }

    boolean coversBeyond(long place) {
        return !covered.isEmpty() && covered.lastEntry().getValue().to > place;
    }

    boolean isCovered(long place) {
        Map.Entry<Long, Cover> span = covered.floorEntry(place);
        return span != null && span.getValue().to > place;
    }

    /**
     * Takes the text up to a place that no later match can reach back over.
     *
     * @param mayWait whether a number in JSON is to stay until it is whole, since a mark can only stand for all of it
     */
    StringBuilder takeUpTo(long settled, boolean mayWait) {
        out.setLength(0);
        redacted.clear();
        while (taken < settled) {
            Map.Entry<Long, Cover> next = covered.isEmpty() ? null : covered.firstEntry();
            long coverFrom = next == null ? Position.NOWHERE : next.getKey();
            String mark = next == null ? "" : next.getValue().mark;
            if (json.isOver()) {
                takePlain(
                        Math.min(settled, next != null && coverFrom <= taken ? next.getValue().to : coverFrom),
                        coverFrom,
                        mark);
            } else if (!json.startsScalar(held.charAt(taken))) {
                takeJson(coverFrom, mark);
            } else {
                long end = JsonSyntax.endOfScalar(held, taken, settled);
                if (end == settled && mayWait) {
                    break;
                }
                takeScalar(end, settled, coverFrom, mark);
            }
        }
        steps += out.length();
        return out;
    }

    /** Returns what the last take left out. */
    List<Range> redacted() {
        return List.copyOf(redacted);
    }

    /** Returns how many characters and spans it has moved. */
    long steps() {
        return steps;
    }

    private void takePlain(long to, long coverFrom, String mark) {
        if (coverFrom <= taken) {
            hide(to, mark);
        } else if (JsonSyntax.couldStart(held, taken)) {
            json.restart();
        } else {
            long end = taken;
            char unit = held.charAt(end);
            do {
                out.append(unit);
            } while (++end < to && (unit = held.charAt(end)) != '{' && unit != '[');
            inMark = false;
            advance(end);
        }
    }

    /** The quotes, brackets and commas within a match stay, and each string within it gets the stretch's mark. */
    private void takeJson(long coverFrom, String mark) {
        boolean isCovered = coverFrom <= taken;
        boolean isContent = json.read(held.charAt(taken), isCovered);
        if (isCovered && isContent) {
            hide(taken + 1, inMark ? "" : JsonSyntax.markInString(mark, this::charFromTaken));
        } else if (!json.isOver()) {
            pass(taken + 1);
        }
    }

    private int charFromTaken(int offset) {
        return taken + offset < 0 ? Nfa.EDGE : held.charAt(taken + offset);
    }

    private void takeScalar(long end, long settled, long coverFrom, String mark) {
        if (!json.readScalar(held, taken, end, settled)) {
            return;
        }
        if (coverFrom < end) {
            inMark = false;
            hide(end, '"' + JsonSyntax.escaped(mark) + '"');
        } else {
            pass(end);
        }
    }

    private void pass(long to) {
        for (long at = taken; at < to; at++) {
            out.append(held.charAt(at));
        }
        inMark = false;
        advance(to);
    }

    private void hide(long to, String mark) {
        out.append(inMark ? "" : mark);
        inMark = true;
        if (to <= Integer.MAX_VALUE) {
            boolean goesOn = !redacted.isEmpty() && redacted.getLast().to() == taken;
            redacted.add(new Range(goesOn ? redacted.removeLast().from() : (int) taken, (int) to));
        }
        advance(to);
    }

    private void advance(long to) {
        taken = to;
        while (!covered.isEmpty() && covered.firstEntry().getValue().to <= to) {
            lastTaken = covered.pollFirstEntry().getValue();
        }
    }
}
