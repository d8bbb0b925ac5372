package dev.holdgate.ped.internal.audit;

import dev.holdgate.format.digest.Digest;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a log's feed. Its text has a fixed length, so the cursors of one log sort as text in the log's order.
 *
 * @param records how many records of the log it has passed
 * @param part which of the last record's events it has passed, since a recovery can end several acts at once
 * @param root the start of the tree's root over those records, in hex, by which a rollback shows
 */
record FeedCursor(UUID log, long records, int part, String root) {
    /** The part that comes after every event of a record. */
    static final int WHOLE = 999_999;

    private static final int ROOT_BYTES = 8;
    private static final Pattern TEXT = Pattern.compile(
            "1:([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}):((?!0{15})[0-9]{15}):([0-9]{6}):([0-9a-f]{16})");

    static String abbreviate(Digest root) {
        return HexFormat.of().formatHex(root.toBytes(), 0, ROOT_BYTES);
    }

    static FeedCursor parse(String text) {
        Matcher parts = TEXT.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "the cursor is not whole, or is of a later release: give the member 'cursor' of an event");
        }
        return new FeedCursor(
                UUID.fromString(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Integer.parseInt(parts.group(3)),
                parts.group(4));
    }

    boolean isAfter(FeedCursor other) {
        return records != other.records ? records > other.records : part > other.part;
    }

    @Override
    public String toString() {
        return "1:" + log + ":" + padded(records, 15) + ":" + padded(part, 6) + ":" + root;
    }

    private static String padded(long number, int digits) {
        String text = Long.toString(number);
        return "0".repeat(digits - text.length()) + text;
    }
}
