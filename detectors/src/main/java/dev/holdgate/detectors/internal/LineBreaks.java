package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Shape;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/** Numbers that one line break splits. Lists of numbers are written so too, so only their usual layouts count. */
final class LineBreaks {
    /** With the next line's indent, or the mark of a quotation. */
    static final String BREAK = " {0,2}\\r?\\n[ \\t>]{0,8}";

    private static final Pattern BETWEEN_LINES = Pattern.compile(BREAK);
    private static final Context JOINED = Context.endsWith("\\d[.-]|\\+", 2);
    private static final Context IN_LIST = Context.endsWith("\\d\\s{1,10}", 11);

    private LineBreaks() {}

    /** @param isNumber judges the two lines as one, once with a space for the break and once with nothing */
    static Shape shape(BiPredicate<String, Candidate> isNumber) {
        return new Shape(
                "over two lines",
                Digits.START + "[+(]{0,2}\\d(?:[ ().-]{0,2}\\d){0,15}[).-]?" + BREAK
                        + "[(.-]?\\d(?:[ ().-]{0,2}\\d){0,15}" + Digits.END,
                LooseShape.ofDigits(candidate -> validate(candidate, isNumber)));
    }

    private static List<Range> validate(Candidate candidate, BiPredicate<String, Candidate> isNumber) {
        for (String prefix : Digits.prefixes(candidate.group())) {
            String[] lines = BETWEEN_LINES.split(prefix, -1);
            if (lines.length == 2
                    && (isNumber.test(lines[0] + lines[1], candidate)
                            || isNumber.test(lines[0] + " " + lines[1], candidate))) {
                boolean couldBeRows = prefix.matches("[\\d\\s]+");
                boolean isPart = JOINED.precedes(candidate)
                        || (couldBeRows && IN_LIST.precedes(candidate))
                        || candidate.group().startsWith("-", prefix.length());
                return isPart || isWhole(lines[0], candidate, isNumber)
                        ? candidate.reject()
                        : candidate.accept(0, prefix.length());
            }
        }
        return candidate.reject();
    }

    private static boolean isWhole(String line, Candidate candidate, BiPredicate<String, Candidate> isNumber) {
        return Character.isDigit(line.charAt(line.length() - 1)) && isNumber.test(line, candidate);
    }
}
