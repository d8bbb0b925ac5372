package dev.holdgate.ped.internal.review;

import java.util.Locale;
import java.util.regex.Pattern;

/** Tells a credential by its name. The last words decide, so {@code max_tokens} and {@code password_file} are none. */
final class CredentialNames {
    /** No credential is longer, and no name can hide more than this from a reviewer. */
    static final int MAX_VALUE_CHARS = 4096;

    static final int MAX_NAME_CHARS = 64;

    /** A shorter {@code token} is a symbol, such as USDC. */
    private static final int MAX_SYMBOL_CHARS = 5;

    private static final Pattern WORD_BREAK = Pattern.compile("[^A-Za-z0-9]+|(?<=[a-z0-9])(?=[A-Z])");
    private static final Pattern SURE = Pattern.compile("(?:"
            + String.join(
                    "|",
                    "pass(?:word|wd|_?phrase|code)s?|secrets?|credentials?|authori[sz]ation|cookies?",
                    "(?:api|access|secret|private|subscription|auth|licen[cs]e|client|app|master|signing|encryption)_?keys?",
                    "(?:api|access|secret|private|auth|refresh|session|security|bearer|bot|csrf|xsrf)_?tokens?",
                    "(?:^|_)(?:pass|jwt|t?otp|cvv|cvc)|._pwd|sess(?:ion)?_?id|client_assertion")
            + ")$");
    private static final Pattern LIKELY =
            Pattern.compile("(?:^|_)(?:key|token|auth|sig|signature|hmac|pwd)(?:_\\d+)?$");
    private static final Pattern HARMLESS =
            Pattern.compile("^_?no_|(?:idempotency|public|page|cache|sort|partition)_(?:key|token)$");

    /** A file's or an object's name has a dot or a slash, and a word no digit. */
    private static final Pattern OPAQUE = Pattern.compile("(?=.*[0-9])[\\w+=~-]{16,}+|[A-Za-z0-9+/]{40,}+=*");

    private CredentialNames() {}

    /** Tells whether any value under this name could be a credential. */
    static boolean couldMark(String name) {
        return marks(name, "any", true);
    }

    /**
     * Tells whether a value under this name is a credential.
     *
     * @param carried whether it is in a header, a query or the environment. Elsewhere, a {@code key} or a {@code token}
     *     is as often the very thing that the call is about.
     */
    static boolean marks(String name, String value, boolean carried) {
        if (name.length() > MAX_NAME_CHARS || value.isEmpty() || value.length() > MAX_VALUE_CHARS) {
            return false;
        }
        String words = String.join("_", WORD_BREAK.split(name)).toLowerCase(Locale.ROOT);
        if (HARMLESS.matcher(words).find() || (words.equals("pwd") && value.startsWith("/"))) {
            return false;
        }
        return SURE.matcher(words).find()
                || (LIKELY.matcher(words).find()
                        && (carried
                                || words.equals("pwd")
                                || (words.endsWith("token") && value.length() > MAX_SYMBOL_CHARS)
                                || OPAQUE.matcher(value).matches()));
    }
}
