package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Tells what the rows before a candidate say about it. */
final class Tables {
    private static final String SEPARATORS = "|,;\t";
    private static final Pattern PADDING = Pattern.compile("[ \"'`*]*");
    private static final Pattern FOUND = Pattern.compile(PADDING.pattern() + Candidate.FOUND + "[ \"'`*\r]*");
    private static final Pattern MATRIX =
            Pattern.compile("(?<![\\d+])(?<![\\d)][ .-])([1-9]\\d{0,3}(?: \\d{1,4}){2}); (?:[\\d ]{5,14}; ){0,8}\\z");

    private Tables() {}

    /** Returns whether it starts a cell of a Markdown table or of CSV, below such a heading or below an earlier match. */
    static boolean isUnder(Pattern heading, Candidate candidate) {
        return isUnder(heading, candidate.beforeWithMatches());
    }

    static boolean isUnder(Pattern heading, String before) {
        List<String> rows = List.of(before.split("\n", -1)).reversed();
        return SEPARATORS.chars().anyMatch(separator -> isUnder(heading, rows, (char) separator));
    }

    private static boolean isUnder(Pattern heading, List<String> rowsUpwards, char separator) {
        if (rowsUpwards.size() < 2 || rowsUpwards.get(1).indexOf(separator) < 0) {
            return false;
        }
        List<String> own = cells(rowsUpwards.getFirst(), separator);
        int column = own.size() - 1;
        boolean isCode = separator == ',' && rowsUpwards.getFirst().startsWith("  ");
        return !isCode
                && PADDING.matcher(own.getLast()).matches()
                && rowsUpwards.stream()
                        .skip(1)
                        .map(row -> cells(row, separator))
                        .takeWhile(cells -> cells.size() > Math.max(1, column))
                        .map(cells -> cells.get(column))
                        .anyMatch(cell -> heading.matcher(cell).matches()
                                || FOUND.matcher(cell).matches());
    }

    private static List<String> cells(String row, char separator) {
        List<String> cells = new ArrayList<>();
        boolean quoted = false;
        int from = 0;
        for (int at = 0; at < row.length(); at++) {
            quoted ^= row.charAt(at) == '"';
            if (row.charAt(at) == separator && !quoted) {
                cells.add(row.substring(from, at));
                from = at + 1;
            }
        }
        cells.add(row.substring(from));
        return cells;
    }

    /** Returns whether it follows rows such as {@code 100 200 3000; }, of which the first is no phone number or SSN. */
    static boolean isInMatrix(Candidate candidate) {
        return MATRIX.matcher(candidate.before())
                .results()
                .map(rows -> rows.group(1))
                .anyMatch(first ->
                        !first.matches("\\d{3} \\d\\d \\d{4}") && !NumberPlans.isNorthAmerican(Digits.of(first)));
    }
}
