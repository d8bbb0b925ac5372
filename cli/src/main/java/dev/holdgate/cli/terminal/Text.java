package dev.holdgate.cli.terminal;

import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Text as a person should see it. */
public final class Text {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private Text() {}

    /** Returns a size such as {@code 96 B} or {@code 1.5 MiB}. */
    public static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(Locale.ROOT, "%.1f %s", (double) bytes / (1L << (10 * power)), UNITS.get(power - 1));
    }

    /** Returns a time rounded down to one unit, such as {@code 36 hours} or {@code 12 days}. */
    public static String roughly(Duration time) {
        if (time.toDays() >= 2 * 365) {
            return count(time.toDays() / 365, "year");
        }
        if (time.toDays() >= 2) {
            return count(time.toDays(), "day");
        }
        return time.toHours() >= 2 ? count(time.toHours(), "hour") : count(time.toMinutes(), "minute");
    }

    /** Returns a time as a policy spells it, such as {@code 90m} or {@code 1d}. */
    public static String window(Duration time) {
        long seconds = time.toSeconds();
        if (seconds % 3600 == 0) {
            return seconds % 86_400 == 0 ? time.toDays() + "d" : time.toHours() + "h";
        }
        return seconds % 60 == 0 ? time.toMinutes() + "m" : seconds + "s";
    }

    /** Returns {@code 1 rule} or {@code 2 rules}. */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /** Writes what a terminal would obey or hide as JSON's escapes, so a line of JSON keeps its meaning. */
    public static String visible(String text) {
        StringBuilder visible = new StringBuilder(text.length());
        text.codePoints().forEach(codePoint -> {
            if (isHidden(codePoint)) {
                for (char unit : Character.toChars(codePoint)) {
                    visible.append("\\u").append(HexFormat.of().toHexDigits(unit));
                }
            } else {
                visible.appendCodePoint(codePoint);
            }
        });
        return visible.toString();
    }

    private static boolean isHidden(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR,
                    Character.SURROGATE -> true;
            default -> false;
        };
    }
}
