package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Shape;
import dev.holdgate.format.pattern.Validator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Secrets in a table's column or in a list, which are known by the heading or by the secret before them. */
final class ListedSecrets implements Validator {
    private static final String MARKS = "[\"'`*]{0,3}";
    private static final String BULLET = "(?:[*+-]|\\d{1,3}[.)]) ";
    private static final String IN_VALUE = "[!-~&&[^\"'`*,;|<>\\[\\]]]";
    private static final String NO_DIGIT = "[" + IN_VALUE + "&&[^0-9]]";

    /** A word with a digit. Plain numbers, which fill tables and code, are no candidates. */
    private static final String VALUE =
            "(?:" + NO_DIGIT + "{1,64}\\d|\\d[\\d.-]{0,63}[" + NO_DIGIT + "&&[^.-]])" + IN_VALUE + "{0,190}";

    /** The value stands alone in its cell or item. */
    static final Shape SHAPE = new Shape(
            "listed secret",
            "(?<=[|,;\\t\\n\\[]) {0,32}(?:" + BULLET + ")?" + MARKS + "(?<hide>" + VALUE + ")" + MARKS
                    + "(?: {0,32}[|\\]]|(?![^,;\\t\\r\\n]))",
            new ListedSecrets());

    private static final Pattern PASSWORD_HEADING = heading(Passwords.LABEL);
    private static final Pattern SETTING_HEADING = heading(SecretsDetector.SETTING);
    private static final Pattern PASSWORD_LIST = list(Passwords.LABEL);
    private static final Pattern SETTING_LIST = list(SecretsDetector.SETTING);
    private static final Pattern ITEM = Pattern.compile("\\s*(?:" + BULLET + "|[\"']).*", Pattern.DOTALL);

    private ListedSecrets() {}

    private static Pattern heading(String label) {
        return Pattern.compile("[ \"'`*]*(?:[A-Za-z]{1,12}[ _]){0,2}" + label + "s?\\W*");
    }

    /** The list's label, or an item that was a secret, and then up to three items that were not. */
    private static Pattern list(String label) {
        String quoted = "(?:" + label + "s?" + MARKS + " ?[:=] ?\\[|[\\[,]\\s*[\"']" + Candidate.FOUND + "[\"'],)"
                + "(?:\\s*[\"'][^\\s\"']*[\"'],){0,3}";
        String bulleted = "(?:" + label + "s?" + MARKS + "(?: are)?:\\*{0,2}|" + BULLET + MARKS + Candidate.FOUND
                + MARKS + ")(?:\\s{1,34}" + BULLET + "\\S+){0,3}";
        return Pattern.compile("(?:" + quoted + "|" + bulleted + ")\\s*\\z");
    }

    @Override
    public boolean mayAcceptMore(Candidate start) {
        String before = start.beforeWithMatches();
        return couldBeListed(before)
                && (isAfter(PASSWORD_HEADING, PASSWORD_LIST, before, start)
                        || isAfter(SETTING_HEADING, SETTING_LIST, before, start));
    }

    @Override
    public List<Range> validate(Candidate candidate) {
        String text = candidate.group();
        if (text.length() < 6 || !Passwords.isLikely(text)) {
            return candidate.reject();
        }
        String before = candidate.beforeWithMatches();
        boolean isSecret = couldBeListed(before)
                && (isAfter(PASSWORD_HEADING, PASSWORD_LIST, before, candidate)
                        || (text.length() >= 16
                                && isAfter(SETTING_HEADING, SETTING_LIST, before, candidate)
                                && Randomness.looksGenerated(text)));
        return isSecret ? candidate.accept() : candidate.reject();
    }

    /** Most candidates are constants in code, which this spares the slower tests. */
    private static boolean couldBeListed(String before) {
        String lower = before.toLowerCase(Locale.ROOT);
        return Stream.of("pass", "pwd", "key", "secret", "token", String.valueOf(Candidate.FOUND))
                .anyMatch(lower::contains);
    }

    private static boolean isAfter(Pattern heading, Pattern list, String before, Candidate candidate) {
        return Tables.isUnder(heading, before)
                || (ITEM.matcher(candidate.match()).matches()
                        && list.matcher(before).find());
    }
}
