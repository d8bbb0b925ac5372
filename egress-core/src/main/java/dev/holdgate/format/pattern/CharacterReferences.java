package dev.holdgate.format.pattern;

import java.text.Normalizer;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** HTML's character references: all that have a number, and the names of spaces, punctuation and accented letters. */
final class CharacterReferences {
    static final int MAX_NAME_CHARS = 10;

    private static final Pattern NUMBER = Pattern.compile("#(?:([0-9]{1,8})|[xX](\\p{XDigit}{1,7}))");

    // Each name stands for the character at its index.
    private static final List<String> NAMES =
            List.of(("amp lt gt quot apos commat period plus lowbar colon sol equals num lpar rpar percnt"
                            + " hyphen dash ndash mdash minus rsquo nbsp ensp emsp thinsp shy zwnj zwj szlig")
                    .split(" "));
    private static final String NAMED =
            "&<>\"'@.+_:/=#()%\u2010\u2010\u2013\u2014\u2212\u2019\u00A0\u2002\u2003\u2009\u00AD\u200C\u200D\u00DF";
    private static final List<String> ACCENT_NAMES = List.of("grave", "acute", "circ", "tilde", "uml", "ring", "cedil");
    private static final String ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030A\u0327";

    private CharacterReferences() {}

    static boolean isInName(int unit) {
        return unit == '#' || (unit < 0x80 && Character.isLetterOrDigit(unit));
    }

    /** Returns the character for what stands between an ampersand and a semicolon. */
    static OptionalInt of(String name) {
        Matcher number = NUMBER.matcher(name);
        if (number.matches()) {
            int value =
                    number.group(1) != null ? Integer.parseInt(number.group(1)) : Integer.parseInt(number.group(2), 16);
            boolean exists = Character.isValidCodePoint(value) && Character.getType(value) != Character.SURROGATE;
            return exists ? OptionalInt.of(value) : OptionalInt.empty();
        }
        if (NAMES.contains(name)) {
            return OptionalInt.of(NAMED.charAt(NAMES.indexOf(name)));
        }
        int accent = name.isEmpty() ? -1 : ACCENT_NAMES.indexOf(name.substring(1));
        String letter = accent < 0
                ? ""
                : Normalizer.normalize(name.substring(0, 1) + ACCENTS.charAt(accent), Normalizer.Form.NFC);
        return letter.length() == 1 ? OptionalInt.of(letter.charAt(0)) : OptionalInt.empty();
    }
}
