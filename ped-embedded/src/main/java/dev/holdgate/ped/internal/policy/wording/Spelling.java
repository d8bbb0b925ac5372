package dev.holdgate.ped.internal.policy.wording;

import java.text.Normalizer;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;

/** Finds the word that was probably meant. */
public final class Spelling {
    private static final int MAX_WORD_CHARS = 40;
    private static final int MAX_COMPARED = 500;
    private static final int MAX_HINT_CHARS = 320;

    private Spelling() {}

    /** Returns the end of a message about an unknown word: the nearest known one, or else all of them. */
    public static String hint(String word, Collection<String> known) {
        return nearest(word, known)
                .map(meant -> "did you mean " + Words.quote(meant) + "?")
                .orElseGet(() -> "expected one of " + Words.visible(String.join(", ", first(known)), MAX_HINT_CHARS));
    }

    public static Optional<String> nearest(String word, Collection<String> known) {
        if (word.length() > MAX_WORD_CHARS) {
            return Optional.empty();
        }
        String nearest = null;
        int least = Math.max(1, word.length() / 3) + 1;
        for (String candidate : first(known)) {
            if (Math.abs(candidate.length() - word.length()) < least) {
                int distance = distance(folded(word), folded(candidate));
                if (distance < least) {
                    least = distance;
                    nearest = candidate;
                }
            }
        }
        return Optional.ofNullable(nearest);
    }

    /** Tells whether a word is a known one but for its case, or for one slip of the hand. */
    public static boolean isSlip(String word, Collection<String> known) {
        return nearest(word, known)
                .filter(meant -> distance(folded(word), folded(meant)) <= 1)
                .isPresent();
    }

    /** Takes away case and width, as of letters typed with an East Asian keyboard. */
    private static String folded(String word) {
        return Normalizer.normalize(word, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    }

    private static Iterable<String> first(Collection<String> known) {
        return known.stream().limit(MAX_COMPARED).toList();
    }

    /** Counts insertions, deletions, substitutions and swaps of neighbours. */
    private static int distance(String a, String b) {
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int substituted = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(substituted, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
