package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import java.util.regex.Pattern;

/** Something that the text just before a candidate may say, such as "phone:" or "version". Case is ignored. */
final class Context {
    private final Pattern pattern;
    private final int reachChars;

    private Context(String regex, int reachChars) {
        this.pattern = Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
        this.reachChars = reachChars;
    }

    /** One of the words begins within reach. It may be part of a name in code, as in {@code home_phone} or {@code homePhone}. */
    static Context word(String words, int reachChars) {
        return new Context(wholeWord(words), reachChars);
    }

    /** One of the words begins within reach, and all the text from it to the candidate matches {@code gap}. */
    static Context word(String words, String gap, int reachChars) {
        return endsWith(wholeWord(words) + gap, reachChars);
    }

    /** One of the words begins within reach, and no other field of JSON does after it, unless that is its value or number. */
    static Context label(String words, int reachChars) {
        return word(words, "(?s:(?!,\\s*\"(?!\\w*(?:value|num|no\"))\\w+\":).)*", reachChars);
    }

    static Context endsWith(String regex, int reachChars) {
        return new Context("(?:" + regex + ")\\z", reachChars);
    }

    private static String wholeWord(String words) {
        return "(?-i:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?:" + words + ")(?-i:(?![a-z]))";
    }

    boolean precedes(Candidate candidate) {
        String before = candidate.before();
        return pattern.matcher(before)
                .region(Math.max(0, before.length() - reachChars), before.length())
                .useTransparentBounds(true)
                .find();
    }
}
