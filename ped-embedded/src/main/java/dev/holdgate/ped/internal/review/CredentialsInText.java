package dev.holdgate.ped.internal.review;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Masks the credentials inside a text, such as a URL, a command or a form. A mask covers no quote or shell operator, so
 * that a command cannot be hidden behind a credential's name. Every repeat is bounded, so the time is linear.
 */
final class CredentialsInText {
    private static final String PLAIN = "[^\\s\"'`&;|$()<>\\\\{}]";

    /** Each alternative's one group is what to mask. */
    private static final Pattern KNOWN = Pattern.compile("(?<![A-Za-z0-9_-])(?:"
            + String.join(
                    "|",
                    "(eyJ[\\w-]{8,2048}+\\.[\\w-]{2,4096}+\\.[\\w-]{0,1024}+)",
                    "((?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AIza|ya29\\.|pypi-)[\\w-]{16,512}+)",
                    "((?:hf|npm)_[A-Za-z0-9]{30,64}+|A[KS]IA[A-Z0-9]{16})",
                    "[Bb]earer (?=[\\w.~+/-]{0,64}[0-9._-]\\w|\\w{20})([\\w.~+/=-]{8,4096}+)",
                    "Basic (?![A-Z]?[a-z]{1,32}+\\b)([A-Za-z0-9+/]{8,1024}+={0,2})",
                    "[a-z][a-z0-9+.-]{0,31}+://[\\w.%~+-]{0,256}+:([[^/@]&&" + PLAIN + "]{1,256}+)(?=@)",
                    "hooks\\.slack\\.com/services/\\w{1,32}+/\\w{1,32}+/(\\w{1,64}+)",
                    "bot[0-9]{6,16}+:([\\w-]{30,64}+)",
                    "-----BEGIN [A-Z ]{0,24}PRIVATE KEY-----\\s{1,2}+([A-Za-z0-9+/=\\r\\n]{16,8192}+)")
            + ")");

    /** {@code name=}, {@code name: }, {@code "name": "} or {@code --name }, and any scheme of authorisation. */
    private static final Pattern NAMED = Pattern.compile(
            "(?<![\\w-])(?:(--[\\w-]{1,64}+) |([\\w-]{1,64}+)[\"']?+ ?+(?:=|:(?=[ \"'])) ?+)[\"']?+(?:(?i:bearer|basic|token) )?+");

    private static final Pattern VALUE = Pattern.compile(PLAIN + "{1,4097}+");
    private static final Pattern VALUE_IN_URL = Pattern.compile("[^&#\\s]{1,4097}+");
    private static final String MASKED = "[masked";
    private static final int MAX_UNCOUNTED_CHARS = 80;

    private CredentialsInText() {}

    /** A reviewer is told when much is hidden, but not how long a password is. */
    static String mask(String credential) {
        return credential.length() <= MAX_UNCOUNTED_CHARS
                ? MASKED + "]"
                : MASKED + ", " + credential.length() + " characters]";
    }

    static String masked(String text, boolean isUrl) {
        return byName(byShape(text), isUrl ? VALUE_IN_URL : VALUE);
    }

    private static String byName(String text, Pattern values) {
        StringBuilder out = new StringBuilder();
        Matcher named = NAMED.matcher(text);
        Matcher value = values.matcher(text);
        int copied = 0;
        for (int from = 0; named.find(from); ) {
            from = named.end();
            String name = named.group(named.group(1) != null ? 1 : 2);
            boolean carried = named.start() > 0 && "?&#".indexOf(text.charAt(named.start() - 1)) >= 0;
            if (CredentialNames.couldMark(name)
                    && !text.startsWith(MASKED, from)
                    && value.region(from, text.length()).lookingAt()) {
                if (CredentialNames.marks(name, value.group(), carried)) {
                    out.append(text, copied, from).append(mask(value.group()));
                    copied = value.end();
                }
                from = value.end();
            }
        }
        return copied == 0 ? text : out.append(text, copied, text.length()).toString();
    }

    private static String byShape(String text) {
        StringBuilder out = new StringBuilder();
        Matcher known = KNOWN.matcher(text);
        int copied = 0;
        while (known.find()) {
            int group = 1;
            while (known.start(group) < 0) {
                group++;
            }
            out.append(text, copied, known.start(group)).append(mask(known.group(group)));
            copied = known.end(group);
        }
        return copied == 0 ? text : out.append(text, copied, text.length()).toString();
    }
}
