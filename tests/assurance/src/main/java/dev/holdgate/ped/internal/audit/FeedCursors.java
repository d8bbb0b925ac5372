package dev.holdgate.ped.internal.audit;

import static dev.holdgate.assurance.fuzz.Format.require;
import static dev.holdgate.assurance.fuzz.Format.texts;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.assurance.fuzz.Format;
import java.util.List;
import java.util.UUID;

/** The cursor that a follower of the log hands back. */
public final class FeedCursors implements Format {
    @Override
    public boolean read(byte[] input) {
        String text = new String(input, UTF_8);
        FeedCursor cursor;
        try {
            cursor = FeedCursor.parse(text);
        } catch (IllegalArgumentException _) {
            return false;
        }
        require(cursor.toString().equals(text.strip()));
        return true;
    }

    @Override
    public List<byte[]> seeds() {
        return texts(new FeedCursor(new UUID(1, 2), 3, FeedCursor.WHOLE, "0123456789abcdef").toString());
    }
}
