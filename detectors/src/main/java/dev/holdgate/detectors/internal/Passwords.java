package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Shape;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * People choose passwords, so they are not random. A digit among letters tells one from a word or a name in code. With no
 * digit, it must stand where only a value can.
 */
final class Passwords {
    /** By itself, "pass" is more often a verb or the result of a test. */
    static final String LABEL = "(?:(?i:password|passphrase|passwd|pwd|(?:db|admin|smtp)_?pass)|_PASS)";

    private static final String BARE = "(?<hide>[\\p{L}\\p{M}!-~&&[^\"'`,;<>]]{6,128})";

    private static final Pattern CLOSING = Pattern.compile("(?:[.)\\]}|]|\\*\\*){1,4}$");
    private static final Pattern EXPRESSION =
            Pattern.compile("[\\w.]+[(\\[].*|[A-Za-z_]+\\.[A-Za-z_][\\w.]*|\\{.*|(?i:password|pwd)\\d");

    private static final Pattern PLAIN = Pattern.compile("\\d+|[A-Za-z][A-Za-z!@#$%^&*?_+-]+|[a-z]+(?: [a-z]+){2,}");

    /** What is said of a password in forms, schemas and messages, or stands in for one. */
    private static final Pattern DESCRIPTION = Pattern.compile(
            "(?i:.*(?<![a-z])(?:(?:my|your|new|old|user)?(?:pass(?:word|wort|phrase|wd)?s?|pwd?)|your|the|is|be|to|not|for|of|or"
                    + "|here)(?![a-z]).*|string|credentials?|strong|boolean|object|varchar|(?:un)?defined|default|(?:requir|encrypt|encod|hash"
                    + "|redact|remov|mask|disabl|enabl|expir|chang|updat|ignor|omitt|provid|generat|prompt|confirm)(?:ed|e)?|optional|hidden"
                    + "|invalid|incorrect|missing|unknown|unchanged|example|placeholder|username|anonymous|kennwort|wachtwoord)"
                    + "|.*\\p{Ll}P(?:ass|wd).*|[A-Z]+(?:_[A-Z]+)+");

    private static final Pattern NAME_IN_CODE = Pattern.compile("\\w*(?:[a-z][A-Z][a-z]{2}|_)\\w*");
    private static final Pattern SYMBOL = Pattern.compile("\\p{L}[@#$%^&]\\p{L}");

    /** As in an environment file or a connection string. */
    private static final Pattern TIGHT_ASSIGNMENT = Pattern.compile("[\\w-]+=[^=\\s].*");

    private static final Context IN_ARGUMENTS =
            Context.endsWith("[(,]\\s{0,40}\\w{0,24}|(?:self|this)\\.\\w{0,24}", 72);
    private static final Context CURL = Context.word("curl", Candidate.MAX_BEFORE_CHARS);

    private Passwords() {}

    static Stream<Shape> shapes() {
        return Stream.of(
                new Shape("password", Labels.before(LABEL) + "[\"'`]?" + BARE, Passwords::bare),
                new Shape("enclosed password", Labels.around(LABEL, BARE), Passwords::bare),
                new Shape(
                        "password that ends a line",
                        LABEL + "\\*{0,2}(?::\\*{0,2} {1,4}|>)" + BARE + "(?:</|(?![^\\r\\n]))",
                        candidate ->
                                acceptIf(isPlainValue(candidate.group()) && !isName(candidate.group()), candidate)),
                new Shape(
                        "password for curl",
                        " (?:-u ?|--user[ =])[\"']?[^\\s:\"']{1,64}:(?<hide>[^\\s\"'`]{6,256})",
                        candidate -> acceptIf(isLiteral(candidate.group()) && CURL.precedes(candidate), candidate)),
                new Shape(
                        "quoted password",
                        Labels.beforeQuote(LABEL) + "(?:" + quoted('"') + "|" + quoted('\'') + "|" + quoted('`') + "`)",
                        candidate -> acceptIf(isLiteral(candidate.group()), candidate)));
    }

    /** Tells whether a word without quotes, which could also be a name or an expression, reads as a password. */
    static boolean isLikely(String text) {
        return hasLetterAndDigit(text) && !EXPRESSION.matcher(text).matches();
    }

    /**
     * A value up to its closing quote, or to the end of a line that has none. A quote before a space, a comma or the like
     * closes a string, as in {@code input("Password: ")}, and opens no value.
     */
    private static String quoted(char quote) {
        String escape = "|\\\\.)";
        return quote + "(?<hide>(?:[^\\s),;\\\\" + quote + "]" + escape + "(?:[^\\r\\n\\\\" + quote + "]" + escape
                + "{5,})";
    }

    private static List<Range> bare(Candidate candidate) {
        String text = CLOSING.matcher(candidate.group()).replaceFirst("");
        boolean isPassword = isLikely(text)
                || (isPlainValue(text)
                        && (SYMBOL.matcher(text).find()
                                || (TIGHT_ASSIGNMENT.matcher(candidate.match()).matches()
                                        && !IN_ARGUMENTS.precedes(candidate))));
        return isPassword ? candidate.accept(0, text.length()) : candidate.reject();
    }

    private static boolean isLiteral(String text) {
        return hasLetterAndDigit(text) || isPlainValue(text);
    }

    private static boolean hasLetterAndDigit(String text) {
        return text.codePoints().anyMatch(Character::isDigit)
                && text.codePoints().anyMatch(Character::isLetter)
                && !SecretsDetector.isTemplate(text);
    }

    private static boolean isPlainValue(String text) {
        return text.length() >= 6
                && text.length() <= 128
                && PLAIN.matcher(text).matches()
                && !DESCRIPTION.matcher(text).matches()
                && !SecretsDetector.isTemplate(text);
    }

    private static boolean isName(String text) {
        return NAME_IN_CODE.matcher(text).matches();
    }

    private static List<Range> acceptIf(boolean isPassword, Candidate candidate) {
        return isPassword ? candidate.accept() : candidate.reject();
    }
}
