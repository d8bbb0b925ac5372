package dev.holdgate.format.act;

import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Names one act for good.
 *
 * @param run the fresh identity of the start of the sink that held it
 * @param sequence counts that run's acts from 1
 */
public record ActId(UUID run, long sequence) {
    private static final Pattern TEXT = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-[1-9][0-9]{0,17}");

    /**
     * Reads what {@link #toString} wrote.
     *
     * @throws IllegalArgumentException if the text is anything else
     */
    public static ActId parse(String text) {
        if (!TEXT.matcher(text).matches()) {
            throw new IllegalArgumentException("an act's identifier is a UUID, a hyphen and a number");
        }
        int hyphen = text.lastIndexOf('-');
        return new ActId(UUID.fromString(text.substring(0, hyphen)), Long.parseLong(text.substring(hyphen + 1)));
    }

    @Override
    public String toString() {
        return run + "-" + sequence;
    }
}
