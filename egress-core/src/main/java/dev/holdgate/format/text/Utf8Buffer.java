package dev.holdgate.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;

/** A stream's next chunk as UTF-8, in buffers that are used again for the one after it. */
public final class Utf8Buffer {
    private static final int USUAL_CHARS = 64;
    private static final int MAX_BYTES_PER_CHAR = 3;

    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private CharBuffer chars = CharBuffer.allocate(USUAL_CHARS);
    private ByteBuffer bytes = ByteBuffer.allocate(USUAL_CHARS * MAX_BYTES_PER_CHAR);

    /** A view of the buffer for each short length, made when it is first needed. */
    private MemorySegment[] views = new MemorySegment[USUAL_CHARS];

    /** Takes text that has only whole characters. */
    public void set(StringBuilder text) {
        int length = text.length();
        if (length > chars.capacity()) {
            chars = CharBuffer.allocate(Math.max(length, 2 * chars.capacity()));
            bytes = ByteBuffer.allocate(chars.capacity() * MAX_BYTES_PER_CHAR);
            views = new MemorySegment[USUAL_CHARS];
        }
        text.getChars(0, length, chars.array(), 0);
        if (!encoder.reset()
                .encode(chars.clear().limit(length), bytes.clear(), true)
                .isUnderflow()) {
            throw new IllegalStateException("screened text is not well formed");
        }
    }

    public int length() {
        return bytes.position();
    }

    /** Returns an array whose first {@link #length} bytes are the chunk. */
    public byte[] array() {
        return bytes.array();
    }

    public MemorySegment segment() {
        int length = length();
        if (length >= views.length) {
            return view(length);
        }
        if (views[length] == null) {
            views[length] = view(length);
        }
        return views[length];
    }

    private MemorySegment view(int length) {
        return MemorySegment.ofArray(array()).asSlice(0, length);
    }
}
