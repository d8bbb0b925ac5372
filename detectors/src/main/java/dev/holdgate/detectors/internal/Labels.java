package dev.holdgate.detectors.internal;

/** The ways in which prose, code and markup join a label to its value. Each argument and result is a regex. */
final class Labels {
    private static final String CLOSING = "[\"'`*\\]]{0,3}";

    /** As in "the password for the admin account is". */
    private static final String OWNER = " (?:for|of|to)(?: [\\w.@'\"`*-]{1,40}){1,4}?";

    /** As in {@code api_key: str = …}. */
    private static final String TYPE =
            "(?:: ?| )&?(?:Optional\\[)?(?i:(?:secret)?str(?:ing)?)[\\]?]?(?: \\| \\w{4,9})?";

    /** The label is the value of one field, and the next field is named "value". */
    private static final String NEXT_FIELD = ",?\\s{0,24}[\"']?[Vv]alue[\"']?";

    private static final String SIGN = CLOSING + "(?:(?:" + TYPE + " ?=|(?:" + NEXT_FIELD
            + ")? {0,4}(?::=|=>|[:=]))|(?:" + OWNER + ")?(?: is:?|:))\\*{0,2}";

    /** As in "set the admin password to", or "the password has been changed to". */
    private static final String SET = "(?:[Ss]et(?:ting)?|[Cc]hang(?:e|ed|ing)|[Uu]pdat(?:e|ed|ing))";

    private static final String MARKS = "[\"'`*]{0,3}";

    private Labels() {}

    /** All that comes before a value on the label's line, but for an opening quote. */
    static String before(String label) {
        String setTo = "(?:" + SET + " (?:[\\w'’]{1,16} ){0,3}" + MARKS + "(?:[A-Za-z]{1,12}_){0,3}" + label + CLOSING
                + "(?:" + OWNER + ")?|" + label + CLOSING + "(?: (?:is|was|has been|now)){0,2} (?:re)?" + SET
                + ") to:? ";
        return "(?:(?:" + label + SIGN + " {0,4}|" + setTo + ")(?:\\*\\*)?|--(?:[a-z]{1,12}-){0,2}" + label + " (?!-))";
    }

    /** The same for a value that must be in quotes, which may be the first of a list, or a setter's second argument. */
    static String beforeQuote(String label) {
        String call = "(?:[Ss]et|[Pp]ut|define|[Gg]etenv)\\w{0,24}\\(\\s{0,24}[\"'][\\w.-]{0,40}?" + label
                + "[\"'],\\s{0,24}";
        return "(?:" + before(label) + "(?:\\[\\s{0,24})?|" + call + ")";
    }

    /** A value that fills an element, the next cell of a row, or the next line, which may be in a code fence. */
    static String around(String label, String value) {
        String element = label + ">\\s{0,24}" + value + "\\s{0,24}</";
        String cell = "\\| ?" + MARKS + "(?:[A-Za-z]{1,12}[ _]){0,2}" + label + MARKS + " {0,32}\\| {0,32}" + MARKS
                + value + MARKS + " {0,32}\\|";
        String line = label + SIGN + "(?:\\s{0,8}```\\w{0,12})? {0,2}[\\r\\n]\\s{0,8}" + MARKS + value
                + "(?<!:)(?:[\"'`*]| {0,2}(?![^\\r\\n]))";
        return element + "|" + cell + "|" + line;
    }
}
