package dev.holdgate.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;

/** Turns tokens' bytes into text. A token may end within a character, and bytes that are not UTF-8 become U+FFFD. */
final class Detokenizer {
    private static final byte[] NOTHING = {};

    private final CharsetDecoder decoder = UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);
    private byte[] partial = NOTHING;

    /** Returns U+FFFD if the last token left a character unfinished and these bytes do not go on with it, or else nothing. */
    String abandonedBy(byte[] bytes) {
        return (bytes[0] & 0xc0) == 0x80 ? "" : abandon();
    }

    /** Gives up on any unfinished character, and returns U+FFFD if there was one. */
    String abandon() {
        String text = isInCharacter() ? endingWith(NOTHING) : "";
        partial = NOTHING;
        return text;
    }

    /** Returns the whole characters that these bytes end. */
    String read(byte[] bytes) {
        ByteBuffer all = ByteBuffer.wrap(joined(bytes));
        CharBuffer text = CharBuffer.allocate(all.remaining());
        decoder.reset().decode(all, text, false);
        partial = all.hasRemaining() ? Arrays.copyOfRange(all.array(), all.position(), all.limit()) : NOTHING;
        return text.flip().toString();
    }

    /** Returns the rest of the text if it were to end with these bytes. It changes nothing. */
    String endingWith(byte[] bytes) {
        return new String(joined(bytes), UTF_8);
    }

    boolean isInCharacter() {
        return partial.length > 0;
    }

    private byte[] joined(byte[] bytes) {
        if (partial.length == 0) {
            return bytes;
        }
        byte[] all = Arrays.copyOf(partial, partial.length + bytes.length);
        System.arraycopy(bytes, 0, all, partial.length, bytes.length);
        return all;
    }
}
