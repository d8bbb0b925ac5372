package dev.holdgate.data;

import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The limits on an intent's labels and its request ID. */
public final class Labels {
    public static final int MAX_LABELS = 32;
    public static final int MAX_KEY_CHARS = 63;

    /** For a label's value, and for a request ID. */
    public static final int MAX_VALUE_CHARS = 256;

    /** The order of a canonical CBOR map whose keys are ASCII. */
    private static final Comparator<String> ORDER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private static final Pattern KEY = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_./-]*");

    public static final SortedMap<String, String> NONE = Collections.unmodifiableSortedMap(new TreeMap<>(ORDER));

    private Labels() {}

    /** Returns the key, or throws {@link IllegalArgumentException} if no label can have it. */
    public static String key(String key) {
        if (key.length() > MAX_KEY_CHARS) {
            throw new IllegalArgumentException(
                    "a label's key has " + key.length() + " characters; the limit is " + MAX_KEY_CHARS);
        }
        if (!KEY.matcher(key).matches()) {
            throw new IllegalArgumentException("a label's key is made of ASCII letters, digits and '_',"
                    + " and after its first character also '-', '.' and '/'");
        }
        return key;
    }

    /** Returns a label's value or a request ID, unless it is too long. */
    public static String value(String what, String text) {
        if (text.length() > MAX_VALUE_CHARS) {
            throw new IllegalArgumentException(
                    "the " + what + " has " + text.length() + " characters; the limit is " + MAX_VALUE_CHARS);
        }
        return Names.checked(what, text);
    }

    /** Returns the labels with one more, or with a new value for one. */
    static SortedMap<String, String> with(Map<String, String> labels, String key, String value) {
        SortedMap<String, String> next = new TreeMap<>(ORDER);
        next.putAll(labels);
        next.put(key(key), value("label '" + key + "'", value));
        if (next.size() > MAX_LABELS) {
            throw new IllegalArgumentException("there are " + next.size() + " labels; the limit is " + MAX_LABELS);
        }
        return Collections.unmodifiableSortedMap(next);
    }
}
