package dev.holdgate.format.text;

import java.util.List;

/** Looks for stop strings in a text as it arrives. Each character costs a constant time for each string, on average. */
final class StopStrings {
    private final List<String> strings;

    /** For each string and each of its prefixes, the longest shorter prefix that ends it (Knuth, Morris and Pratt). */
    private final int[][] fallbacks;

    private final int[] matched;

    StopStrings(List<String> strings) {
        this.strings = strings;
        this.matched = new int[strings.size()];
        this.fallbacks = new int[strings.size()][];
        for (int i = 0; i < fallbacks.length; i++) {
            String string = strings.get(i);
            fallbacks[i] = new int[string.length() + 1];
            for (int length = 2; length <= string.length(); length++) {
                fallbacks[i][length] = advance(i, fallbacks[i][length - 1], string.charAt(length - 1));
            }
        }
    }

    /** Reads a character, and returns the length of the longest string that it ends, or 0. Nothing may be read after one. */
    int read(char next) {
        int found = 0;
        for (int i = 0; i < matched.length; i++) {
            matched[i] = advance(i, matched[i], next);
            found = matched[i] == strings.get(i).length() ? Math.max(found, matched[i]) : found;
        }
        return found;
    }

    /** Returns how many of the latest characters could be the start of one. */
    int pendingChars() {
        int most = 0;
        for (int length : matched) {
            most = Math.max(most, length);
        }
        return most;
    }

    private int advance(int index, int from, char next) {
        String string = strings.get(index);
        int length = from;
        while (length > 0 && string.charAt(length) != next) {
            length = fallbacks[index][length];
        }
        return string.charAt(length) == next ? length + 1 : 0;
    }
}
