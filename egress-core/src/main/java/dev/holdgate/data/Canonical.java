package dev.holdgate.data;

import java.io.IOException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The one form of each kind of value that a policy compares. The policy's side and the act's side both pass through
 * here, so two spellings of one thing are equal. No method refuses its input, and each leaves its own result unchanged.
 */
public final class Canonical {
    public static final char IDEOGRAPHIC_SPACE = 0x3000;

    static final String VARIATION_SELECTOR = "[\\x{FE00}-\\x{FE0F}\\x{E0100}-\\x{E01EF}]";

    private static final Pattern HAN_VARIANT = Pattern.compile("(\\p{IsHan})" + VARIATION_SELECTOR + "++");
    private static final Pattern IBAN = Pattern.compile("[a-z]{2}[0-9]{2}[a-z0-9]{11,30}");
    private static final int IBAN_MODULUS = 97;
    private static final Pattern NUMBER = Pattern.compile("\\p{Z}*+[0-9][0-9\\p{Z}\\p{Pd}]*+");
    private static final Pattern PLAIN_IDENTIFIER = Pattern.compile("[a-z_\\P{ASCII}][a-z0-9_$\\P{ASCII}]*");
    private static final String IDENTIFIER = "\\s*(\"(?:[^\"]|\"\")++\"|[^\".]+?)\\s*";
    private static final Pattern TABLE = Pattern.compile(IDENTIFIER + "\\." + IDENTIFIER);

    private Canonical() {}

    /**
     * Returns a name in NFC, with a plain space for an ideographic one, and no variation selector after a Han character.
     * Letter case still matters. {@link Names#name} also refuses what is no name.
     */
    public static String name(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) >= IDEOGRAPHIC_SPACE) {
                return composed(HAN_VARIANT.matcher(text).replaceAll("$1").replace(IDEOGRAPHIC_SPACE, ' '));
            }
        }
        return composed(text);
    }

    /** Returns text in NFC. */
    public static String composed(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFC);
    }

    /** Returns the absolute path with every link followed, as far as it exists. It reads the file system. */
    public static Path path(Path path) {
        Path absolute = path.toAbsolutePath();
        Path found = absolute.getRoot();
        for (Path step : absolute) {
            try {
                found = found.resolve(step).toRealPath();
            } catch (IOException notThere) {
                found = found.resolve(step).normalize();
            }
        }
        return found;
    }

    /**
     * Returns an HTTP URL as RFC 3986, 6.2 has it: the host in one form, no usual port, dot segments, needless escapes
     * or fragment, and at least {@code /} for a path. Other text is returned {@link #composed}.
     */
    public static String url(String text) {
        return Urls.url(text);
    }

    /** Returns a {@link #url} with its fragment, which a page can read. */
    public static String page(String text) {
        int fragment = text.indexOf('#');
        return fragment < 0 ? url(text) : url(text.substring(0, fragment)) + text.substring(fragment);
    }

    /** Returns the path of a URL, as {@link #url} has it. */
    public static String urlPath(String text) {
        return Urls.path(text);
    }

    /** Returns any stretch of a URL's path or query, with its escapes as {@link #url} has them. */
    public static String urlPart(String text) {
        return Urls.escaped(text);
    }

    /** Tells whether a URL's host is this machine, by its spelling alone. */
    public static boolean isLoopback(String host) {
        return host.matches("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    }

    /** Returns the scheme, host and any unusual port of a URL, with no final slash. */
    public static String origin(String url) {
        return Urls.origin(url);
    }

    /** Returns who a call's destination is: a {@link #url} without a lone final slash, a JDBC URL, or a name. */
    public static String address(String text) {
        return Urls.address(text);
    }

    /** Returns an HTTP method in capitals, an MCP method as it is, since MCP heeds case, and any other in lower case. */
    public static String verb(ConsequenceClass consequence, String text) {
        if (consequence.equals(ConsequenceClass.DATA_EXPORT) || consequence.equals(ConsequenceClass.PAYMENT)) {
            return text.toUpperCase(Locale.ROOT);
        }
        return consequence.equals(ConsequenceClass.MCP_CALL) ? text : text.toLowerCase(Locale.ROOT);
    }

    /**
     * Returns an IBAN in capitals and a number as its digits, both without separators. Any other account is returned
     * {@link #composed}, since case and punctuation may tell it from another. {@link Names#folded}, which stored keys
     * are made from, is the same for the result as for the text.
     */
    public static String account(String text) {
        return isNumbered(text) ? Names.folded(text).toUpperCase(Locale.ROOT) : composed(text);
    }

    /** Tells whether an account is digits with spaces or dashes, or an IBAN whose check digits are right. */
    public static boolean isNumbered(String account) {
        String plain = Normalizer.normalize(account, Normalizer.Form.NFKC);
        return NUMBER.matcher(plain).matches() || (!plain.contains("@") && isIban(Names.folded(account)));
    }

    /** Tells whether {@link Names#folded} text is an IBAN whose check digits are right. */
    public static boolean isIban(String folded) {
        if (!IBAN.matcher(folded).matches()) {
            return false;
        }
        int remainder = 0;
        for (int i = 0; i < folded.length(); i++) {
            int digit = Character.digit(folded.charAt((i + 4) % folded.length()), Character.MAX_RADIX);
            remainder = (remainder * (digit < 10 ? 10 : 100) + digit) % IBAN_MODULUS;
        }
        return remainder == 1;
    }

    /** Returns {@code schema.table} from the names in the catalogue, each in quotes if SQL needs them to keep it. */
    public static String table(String schema, String table) {
        return quoted(schema) + "." + quoted(table);
    }

    /** Returns the table that SQL means by {@code schema.table}. Other text is returned {@link #composed}. */
    public static String table(String written) {
        Matcher parts = TABLE.matcher(written);
        return parts.matches() ? table(unquoted(parts.group(1)), unquoted(parts.group(2))) : composed(written);
    }

    private static String quoted(String identifier) {
        String name = composed(identifier);
        return PLAIN_IDENTIFIER.matcher(name).matches() ? name : '"' + name.replace("\"", "\"\"") + '"';
    }

    /** PostgreSQL folds only ASCII letters. */
    private static String unquoted(String identifier) {
        if (identifier.startsWith("\"")) {
            return identifier.substring(1, identifier.length() - 1).replace("\"\"", "\"");
        }
        StringBuilder folded = new StringBuilder();
        composed(identifier).chars().forEach(c -> folded.append((char) (c < 0x80 ? Character.toLowerCase(c) : c)));
        return folded.toString();
    }
}
