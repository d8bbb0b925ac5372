package dev.holdgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Optional;

/** How bytes become text: as UTF-8. No other encoding is guessed, and a malformed byte is an error. */
public final class Utf8Text {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private Utf8Text() {}

    /** Decodes every character, for text that is signed, measured or passed on. */
    public static String decode(ByteBuffer bytes) throws CharacterCodingException {
        return UTF_8.newDecoder().decode(bytes).toString();
    }

    /** Decodes a file's content, and drops the byte-order mark that an editor may have put first. */
    public static String ofFile(byte[] content, String fileName) throws IOException {
        try {
            return withoutByteOrderMark(decode(ByteBuffer.wrap(content)));
        } catch (CharacterCodingException e) {
            throw new IOException(fileName + " is damaged, or is not in UTF-8", e);
        }
    }

    /** Is {@link #ofFile} for content too large to decode at once. It fails with a {@link CharacterCodingException}. */
    public static Reader reader(InputStream content) throws IOException {
        var reader = new PushbackReader(new InputStreamReader(content, UTF_8.newDecoder()));
        int first = reader.read();
        if (first >= 0 && first != BYTE_ORDER_MARK.charAt(0)) {
            reader.unread(first);
        }
        return reader;
    }

    /** Takes the content of a file that the host has read itself. */
    public static String withoutByteOrderMark(String text) {
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }

    /** Returns the text of bytes that may be binary. UTF-16 and most binary formats have a NUL, and no text does. */
    public static Optional<String> ifText(byte[] bytes) {
        try {
            return Optional.of(decode(ByteBuffer.wrap(bytes))).filter(text -> text.indexOf(0) < 0);
        } catch (CharacterCodingException _) {
            return Optional.empty();
        }
    }
}
