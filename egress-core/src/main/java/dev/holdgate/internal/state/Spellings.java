package dev.holdgate.internal.state;

import dev.holdgate.internal.act.Canonical;
import java.math.BigInteger;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The spellings that the state looks a value up under. It stores only the canonical one. Release 0.1.0 stored what it
 * was given, often as a hash that cannot be converted, so the other likely spellings are looked up too.
 */
public final class Spellings {
    private static final Pattern IBAN_LIKE = Pattern.compile("[\\p{L}\\p{N}\\p{Z}\\p{Pd}]{15,80}");
    private static final Pattern IBAN = Pattern.compile("[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}");
    private static final BigInteger IBAN_MODULUS = BigInteger.valueOf(97);

    private Spellings() {}

    /** Returns the spellings of a name, the canonical one first. */
    public static List<String> ofName(String name) {
        return Normalizer.isNormalized(name, Normalizer.Form.NFD) && Normalizer.isNormalized(name, Normalizer.Form.NFC)
                ? List.of(name)
                : Stream.of(Canonical.name(name), name, decomposed(name))
                        .distinct()
                        .toList();
    }

    /** Returns the spellings of a JSON value, whose texts are names or IBANs, the canonical one first. */
    public static List<Object> ofValue(Object value) {
        return Stream.of(
                        respelt(value, text -> isIban(text) ? Canonical.account(text) : Canonical.name(text)),
                        value,
                        respelt(value, text -> isIban(text) ? inFours(text) : Canonical.name(text)),
                        respelt(value, Spellings::decomposed))
                .distinct()
                .toList();
    }

    private static Object respelt(Object value, UnaryOperator<String> spelling) {
        return switch (value) {
            case String text -> spelling.apply(text);
            case List<?> items ->
                items.stream().map(item -> respelt(item, spelling)).toList();
            case Map<?, ?> members -> {
                Map<Object, Object> copy = new LinkedHashMap<>();
                members.forEach((key, member) -> copy.put(key, respelt(member, spelling)));
                yield copy;
            }
            default -> value;
        };
    }

    private static String decomposed(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFD);
    }

    private static String inFours(String iban) {
        return Canonical.account(iban).replaceAll("(.{4})(?=.)", "$1 ");
    }

    /** The check digits tell an IBAN from an identifier in which case and hyphens matter. */
    private static boolean isIban(String text) {
        String account = IBAN_LIKE.matcher(text).matches() ? Canonical.account(text) : "";
        if (!IBAN.matcher(account).matches()) {
            return false;
        }
        String digits = (account.substring(4) + account.substring(0, 4))
                .chars()
                .mapToObj(c -> Integer.toString(Character.digit(c, Character.MAX_RADIX)))
                .collect(Collectors.joining());
        return new BigInteger(digits).mod(IBAN_MODULUS).equals(BigInteger.ONE);
    }
}
