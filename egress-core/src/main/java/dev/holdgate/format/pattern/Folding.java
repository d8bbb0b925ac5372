package dev.holdgate.format.pattern;

import java.util.HexFormat;
import java.util.OptionalInt;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a text as a reader sees it, a unit at a time. A unit is one character, one JSON escape, one HTML character
 * reference or one terminal escape. One thread at a time uses it.
 */
final class Folding {
    /** What the unit is depends on text that has not arrived. */
    static final long INCOMPLETE = -1;

    /** In UTF-16 units. A longer terminal escape is read as text from there on. */
    static final int MAX_UNIT_CHARS = 512;

    /** How far it looks back from a unit, and how far ahead for the next digit of a number. */
    static final int MAX_GAP_CHARS = 12;

    /** JSON within JSON within JSON has seven before a quote. */
    private static final int MAX_BACKSLASHES = 7;

    private static final int MAX_WORD_CHARS = 32;
    private static final int EM_DASH = 0x2014;
    private static final int[] NOTHING = {};
    private static final int ESCAPE = 0x1B;
    private static final int CONTROL_SEQUENCE = 0x9B;
    private static final int BELL = 0x07;
    private static final int END = -1;
    private static final String SHORT_ESCAPES = "\"\\/bfnrt";
    private static final String MARKDOWN_ESCAPES = "-._@+()";

    private final HeldText text;
    private long limit;
    private boolean ranOut;

    /** A terminal escape that starts with a JSON escape must not run into the next one, or out of its string. */
    private boolean inJson;

    private int codePoint;
    private int @Nullable [] folded;

    Folding(HeldText text) {
        this.text = text;
    }

    /** Tells whether a character is surely a unit that folds to itself. */
    static boolean isPlain(char unit) {
        return unit >= ' ' ? unit < 0x7F && unit != '\\' && unit != '&' && !isEmphasis(unit) : unit == '\n';
    }

    /** Returns what a backslash and one more character stand for in JSON. */
    static char unescaped(char letter) {
        return "\"\\/\b\f\n\r\t".charAt(SHORT_ESCAPES.indexOf(letter));
    }

    /**
     * Reads the unit that starts at a place, and returns where it ends.
     *
     * @param isEnd whether no text follows the limit
     */
    long read(long at, long limit, boolean isEnd) {
        this.limit = Math.min(limit, at + MAX_UNIT_CHARS);
        ranOut = false;
        inJson = false;
        codePoint = text.codePointAt(at);
        if (isEmphasis(codePoint)) {
            folded = isWithinNumber(at) ? NOTHING : null;
            return whenKnown(at, at + 1, limit, isEnd);
        }
        long end = switch (codePoint) {
            case '\\' -> backslash(at);
            case '&' -> reference(at);
            default -> at + Character.charCount(codePoint);
        };
        inJson = end - at > 2 || codePoint == CONTROL_SEQUENCE;
        if (codePoint == ESCAPE) {
            end = escape(end);
        } else if (codePoint == CONTROL_SEQUENCE) {
            end = controlSequence(end, end);
        }
        // Between letters, an em dash parts two words where a hyphen would join them.
        boolean partsWords = codePoint == EM_DASH && Character.isLetter(peek(at - 1)) && Character.isLetter(peek(end));
        folded = partsWords ? null : PlainForms.of(codePoint);
        return whenKnown(at, end, limit, isEnd);
    }

    /** Returns how many characters a reader sees of the unit. */
    int length() {
        return folded == null ? 1 : folded.length;
    }

    int codePoint(int index) {
        return folded == null ? codePoint : folded[index];
    }

    /** Tells whether the unit, which has this length, is one character that stands for itself. */
    boolean isUnchanged(long chars) {
        return folded == null && chars == Character.charCount(codePoint);
    }

    private long whenKnown(long at, long end, long textEnd, boolean isEnd) {
        return ranOut && !isEnd && textEnd < at + MAX_UNIT_CHARS ? INCOMPLETE : end;
    }

    private static boolean isEmphasis(int unit) {
        return unit == '*' || unit == '`' || unit == '_';
    }

    /**
     * Tells whether Markdown's mark opens or closes a part of a number, as in {@code 536**-**90}. Those of {@code 2*3},
     * {@code 2 * 3} and {@code 1_000} do not.
     */
    private boolean isWithinNumber(long at) {
        long before = nearestDigit(at, -1);
        long after = before == END ? END : nearestDigit(at, 1);
        if (after == END) {
            return false;
        }
        boolean closes = isAllEmphasis(before + (peek(before + 1) == ')' ? 2 : 1), at);
        boolean opens = isAllEmphasis(at, after - (peek(after - 1) == '(' ? 1 : 0));
        if (peek(at) == '_') {
            // Keys have underscores, but seldom between pairs of digits.
            return opens != closes && Character.isDigit(peek(before - 1)) && Character.isDigit(peek(after + 1));
        }
        return opens != closes || (opens && (after - before > 2 || peek(at) == '`'));
    }

    /** Looks one way across marks and the separators of numbers, and returns the place of a digit or {@link #END}. */
    private long nearestDigit(long from, int step) {
        for (long at = from + step; Math.abs(at - from) < MAX_GAP_CHARS; at += step) {
            int unit = peek(at);
            int[] plain = unit == END ? null : PlainForms.of(unit);
            int seen = plain != null && plain.length == 1 ? plain[0] : unit;
            if (!isEmphasis(unit) && " -.()".indexOf(seen) < 0) {
                return Character.isDigit(seen) ? at : END;
            }
        }
        return END;
    }

    private boolean isAllEmphasis(long from, long to) {
        return LongStream.range(from, to).allMatch(at -> isEmphasis(peek(at)));
    }

    private long reference(long at) {
        long last = at + 1;
        while (last - at <= CharacterReferences.MAX_NAME_CHARS && CharacterReferences.isInName(peek(last))) {
            last++;
        }
        if (peek(last) != ';') {
            return at + 1;
        }
        StringBuilder name = new StringBuilder();
        LongStream.range(at + 1, last).forEach(place -> name.append(text.charAt(place)));
        OptionalInt meant = CharacterReferences.of(name.toString());
        codePoint = meant.orElse('&');
        return meant.isPresent() ? last + 1 : at + 1;
    }

    /** JSON that is quoted in a JSON string has its backslashes doubled, so an escape may have several. */
    private long backslash(long at) {
        long letter = at + 1;
        while (letter - at < MAX_BACKSLASHES && peek(letter) == '\\') {
            letter++;
        }
        int slashes = (int) (letter - at);
        int unit = peek(letter);
        if (slashes > 1 && (slashes % 2 == 1) != (unit == '"')) {
            // In the outermost JSON, the first two are an escape of their own.
            return at + 2;
        }
        int first = hexEscape(at, slashes);
        if (first != END) {
            long next = letter + 5;
            int second = Character.isHighSurrogate((char) first) ? hexEscape(next, slashes) : END;
            if (second != END && Character.isLowSurrogate((char) second)) {
                codePoint = Character.toCodePoint((char) first, (char) second);
                return next + slashes + 5;
            }
            codePoint = Character.isSurrogate((char) first) ? 0xFFFD : first;
            return next;
        }
        boolean isEscape = slashes == 1
                ? SHORT_ESCAPES.indexOf(unit) >= 0
                : unit == '"' || ("nrt".indexOf(unit) >= 0 && !isRestOfName(letter + 1));
        if (isEscape || (slashes == 1 && MARKDOWN_ESCAPES.indexOf(unit) >= 0)) {
            codePoint = isEscape ? unescaped((char) unit) : unit;
            return letter + 1;
        }
        return at + Math.min(slashes, 2);
    }

    /** Tells whether a lower-case word ends here, as the name of a folder does in {@code "C:\\temp\\"}. */
    private boolean isRestOfName(long from) {
        long end = from;
        while (end - from < MAX_WORD_CHARS && isBetween(end, 'a', 'z')) {
            end++;
        }
        return end > from && (peek(end) == END || "\\\" ".indexOf(peek(end)) >= 0);
    }

    private int hexEscape(long at, int slashes) {
        int value = 0;
        for (int i = 0; i < slashes + 5; i++) {
            int unit = peek(at + i);
            if (i <= slashes ? unit != (i < slashes ? '\\' : 'u') : !HexFormat.isHexDigit(unit)) {
                return END;
            }
            value = i <= slashes ? 0 : 16 * value + HexFormat.fromHexDigit(unit);
        }
        return value;
    }

    /** Takes the place after an escape character. The forms are those of ECMA-48. */
    private long escape(long from) {
        int first = peek(from);
        if (first == '[') {
            return controlSequence(from + 1, from);
        }
        if ("]PX^_".indexOf(first) >= 0) {
            return controlString(from + 1);
        }
        long last = skip(from, ' ', '/');
        return isBetween(last, '0', '~') ? last + 1 : from;
    }

    private long controlSequence(long from, long otherwise) {
        long last = skip(skip(from, '0', '?'), ' ', '/');
        return isBetween(last, '@', '~') ? last + 1 : otherwise;
    }

    /** It ends at a space or beyond ASCII too, so that one which is left open cannot hide the text that follows. */
    private long controlString(long from) {
        long last = skip(from, '!', '~');
        return peek(last) == BELL ? last + 1 : last;
    }

    private long skip(long from, char least, char most) {
        long at = from;
        while (isBetween(at, least, most)) {
            at++;
        }
        return at;
    }

    private boolean isBetween(long at, char least, char most) {
        int unit = peek(at);
        return unit >= least && unit <= most;
    }

    private int peek(long at) {
        ranOut |= at >= limit;
        int unit = at >= limit || at < text.keptFrom() ? END : text.charAt(at);
        return inJson && (unit == '\\' || unit == '"') ? END : unit;
    }
}
