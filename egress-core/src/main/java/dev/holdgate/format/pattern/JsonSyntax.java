package dev.holdgate.format.pattern;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Follows a text for as long as it could be JSON, so that marks can leave it valid. That is one string, or any number of
 * objects and arrays. It does not check that brackets pair, or where keys go. In other text, it starts again at an
 * object, or at an array that begins a line.
 */
final class JsonSyntax {
    private static final int MAX_SCALAR_CHARS = 64;
    private static final List<String> LITERALS = List.of("true", "false", "null");

    private enum State {
        BEFORE_KEY,
        BEFORE_VALUE,
        AFTER_VALUE,
        IN_STRING,
        IN_ESCAPE,
        OVER
    }

    private State state = State.BEFORE_VALUE;
    private long depth;

    static String escaped(String mark) {
        return new String(JsonStringEncoder.getInstance().quoteAsString(mark));
    }

    /**
     * Returns a mark as it is written within a string. For a number in JSON that the string quotes, as after
     * {@code \"card\":}, the mark is a string of that JSON.
     *
     * @param text gives the character at an offset from the first that is hidden
     */
    static String markInString(String mark, IntUnaryOperator text) {
        int colon = text.applyAsInt(-1) == ' ' ? -2 : -1;
        boolean isQuotedNumber = isDigit((char) text.applyAsInt(0))
                && text.applyAsInt(colon) == ':'
                && text.applyAsInt(colon - 1) == '"'
                && text.applyAsInt(colon - 2) == '\\';
        return escaped(isQuotedNumber ? '"' + escaped(mark) + '"' : mark);
    }

    /** Tells whether JSON could start at a place in other text. */
    static boolean couldStart(HeldText text, long at) {
        return text.charAt(at) == '{' || (text.charAt(at) == '[' && at > 0 && text.charAt(at - 1) == '\n');
    }

    /** Takes the next character for the start of a text. */
    void restart() {
        state = State.BEFORE_VALUE;
        depth = 0;
    }

    /** Returns where a number or a literal would end, looking no further than the limit. */
    static long endOfScalar(HeldText text, long from, long limit) {
        long end = from;
        while (end < limit && end - from <= MAX_SCALAR_CHARS && isInScalar(text.charAt(end))) {
            end++;
        }
        return end;
    }

    boolean isOver() {
        return state == State.OVER;
    }

    boolean startsScalar(char unit) {
        return state == State.BEFORE_VALUE && depth > 0 && isInScalar(unit);
    }

    /** Reads a number or a literal, and returns whether it was one. None stands before a colon, as in [2001:db8::1]. */
    boolean readScalar(HeldText text, long from, long to, long limit) {
        boolean isScalar = to - from <= MAX_SCALAR_CHARS
                && (to == limit || text.charAt(to) != ':')
                && (isNumber(text, from, to) || LITERALS.stream().anyMatch(literal -> is(literal, text, from, to)));
        state = isScalar ? State.AFTER_VALUE : State.OVER;
        return isScalar;
    }

    /**
     * Reads any other character, and returns whether it is the content of a string.
     *
     * @param isCovered whether a match covers it. A text whose opening is part of a match is not taken for JSON.
     */
    boolean read(char unit, boolean isCovered) {
        boolean inString = state == State.IN_STRING || state == State.IN_ESCAPE;
        if (!inString) {
            state = depth == 0 && isCovered ? State.OVER : between(unit);
        } else if (unit < ' ') {
            state = State.OVER;
        } else if (state == State.IN_STRING && unit == '"') {
            state = State.AFTER_VALUE;
        } else {
            state = state == State.IN_STRING && unit == '\\' ? State.IN_ESCAPE : State.IN_STRING;
        }
        return inString && (state == State.IN_STRING || state == State.IN_ESCAPE);
    }

    private State between(char unit) {
        boolean before = state == State.BEFORE_VALUE;
        return switch (unit) {
            case ' ', '\t', '\r', '\n' -> state;
            case '"' -> before || state == State.BEFORE_KEY ? State.IN_STRING : State.OVER;
            case '{', '[' -> {
                depth++;
                yield !before ? State.OVER : unit == '{' ? State.BEFORE_KEY : State.BEFORE_VALUE;
            }
            case '}', ']' -> --depth > 0 ? State.AFTER_VALUE : depth == 0 ? State.BEFORE_VALUE : State.OVER;
            case ',', ':' -> state == State.AFTER_VALUE && depth > 0 ? State.BEFORE_VALUE : State.OVER;
            default -> State.OVER;
        };
    }

    private static boolean isInScalar(char unit) {
        return isDigit(unit) || (unit >= 'a' && unit <= 'z') || "+-.E".indexOf(unit) >= 0;
    }

    private static boolean isNumber(HeldText text, long from, long to) {
        long at = digits(text, from + (text.charAt(from) == '-' ? 1 : 0), to);
        if (at >= 0 && at < to && text.charAt(at) == '.') {
            at = digits(text, at + 1, to);
        }
        if (at >= 0 && at + 1 < to && "eE".indexOf(text.charAt(at)) >= 0) {
            at = digits(text, at + ("+-".indexOf(text.charAt(at + 1)) >= 0 ? 2 : 1), to);
        }
        return at == to;
    }

    /** Returns the end of a run of digits, or -1 if there is none. */
    private static long digits(HeldText text, long from, long to) {
        long at = from;
        while (at < to && isDigit(text.charAt(at))) {
            at++;
        }
        return at > from ? at : -1;
    }

    private static boolean isDigit(char unit) {
        return unit >= '0' && unit <= '9';
    }

    private static boolean is(String literal, HeldText text, long from, long to) {
        return to - from == literal.length()
                && IntStream.range(0, literal.length()).allMatch(i -> text.charAt(from + i) == literal.charAt(i));
    }
}
