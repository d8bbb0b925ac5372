package dev.holdgate.internal.content;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Knows a pattern that still has the quoting of the program it was copied from, and so would never match. */
public final class PastedPatterns {
    private static final Pattern DOUBLED =
            Pattern.compile("(?<!\\\\)(?:\\\\{4})*+\\\\{2}(?:[dDwWsSbB.()\\[+*?$|{-]|[pP]\\{)");
    private static final Pattern SLASHED =
            Pattern.compile("(?s)/((?:\\\\.|\\[(?:\\\\.|[^]\\\\])*+]|[^/\\\\\\[])++)/(?!.*(.).*\\2)([dgimsuvy]*)");
    private static final Pattern OPERATOR = Pattern.compile("[\\\\\\[(|*+?{^$]");

    /** Other runs of flags, such as {@code img} and {@code ms}, are as likely the last step of a path. */
    private static final Set<String> USUAL_FLAGS = Set.of("g", "i", "gi", "ig", "gm", "gim");

    private PastedPatterns() {}

    /**
     * Returns a clause that gives the pattern which was meant, and the way to write the literal one.
     *
     * @param ofPaths whether what is searched may well be a path, so that slashes at both ends say nothing by themselves
     */
    public static Optional<String> fault(String pattern, boolean ofPaths) {
        Matcher slashed = SLASHED.matcher(pattern);
        if (slashed.matches()
                && (ofPaths
                        ? USUAL_FLAGS.contains(slashed.group(3))
                        : !slashed.group(3).isEmpty()
                                || OPERATOR.matcher(slashed.group(1)).find())) {
            String flags = slashed.group(3).replaceAll("[^ims]", "");
            return fault(
                    "JavaScript",
                    (flags.isEmpty() ? "" : "(?" + flags + ")") + slashed.group(1),
                    "slashes",
                    "[/]" + pattern.substring(1));
        }
        String halved = pattern.replace("\\\\", "\\");
        boolean allDoubled = !pattern.replace("\\\\", "").contains("\\");
        return allDoubled && DOUBLED.matcher(pattern).find() && isPattern(halved)
                ? fault("a string in Java or JSON", halved, "backslashes", pattern.replace("\\\\", "\\x5c"))
                : Optional.empty();
    }

    private static Optional<String> fault(String source, String meant, String marks, String literal) {
        return Optional.of("it looks pasted from %s: write '%s', or '%s' to match the %s themselves"
                .formatted(source, meant, literal, marks));
    }

    private static boolean isPattern(String text) {
        try {
            var _ = Pattern.compile(text);
            return true;
        } catch (PatternSyntaxException notOne) {
            return false;
        }
    }
}
