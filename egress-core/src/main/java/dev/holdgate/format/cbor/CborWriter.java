package dev.holdgate.format.cbor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes items in their shortest form, with definite lengths and no floats. The caller writes map keys in ascending
 * order. One thread uses it, and may {@link #reset} it to encode without allocating.
 */
public final class CborWriter {
    /** The deterministic order of ASCII text keys: shorter first, then bytewise. */
    public static final Comparator<String> TEXT_KEY_ORDER =
            (a, b) -> a.length() == b.length() ? a.compareTo(b) : a.length() - b.length();

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] buffer = new byte[384];
    private int size;

    public CborWriter() {}

    public CborWriter reset() {
        size = 0;
        return this;
    }

    public CborWriter map(int entries) {
        return head(Major.MAP, entries);
    }

    public CborWriter key(int key) {
        return integer(key);
    }

    public CborWriter array(int items) {
        return head(Major.ARRAY, items);
    }

    public CborWriter tag(int tag) {
        return head(Major.TAG, tag);
    }

    public CborWriter integer(long value) {
        return value >= 0 ? head(Major.UNSIGNED, value) : head(Major.NEGATIVE, ~value);
    }

    public CborWriter undefined() {
        ensure(1);
        buffer[size++] = (byte) Major.UNDEFINED;
        return this;
    }

    public CborWriter bytes(byte[] bytes) {
        return bytes(bytes, 0, bytes.length);
    }

    public CborWriter bytes(byte[] bytes, int offset, int length) {
        return head(Major.BYTES, length).raw(bytes, offset, length);
    }

    /** Writes items that another writer has encoded. */
    public CborWriter encoded(byte[] items) {
        return raw(items, 0, items.length);
    }

    /** Writes a byte string of 16 bytes. */
    public CborWriter uuid(UUID uuid) {
        return head(Major.BYTES, 16).word(uuid.getMostSignificantBits()).word(uuid.getLeastSignificantBits());
    }

    /** Writes a byte string of 32 bytes, given as big-endian words. */
    public CborWriter bytes32(long a, long b, long c, long d) {
        return head(Major.BYTES, 32).word(a).word(b).word(c).word(d);
    }

    public CborWriter text(String text) {
        int start = size;
        int length = text.length();
        head(Major.TEXT, length).ensure(length);
        byte[] into = buffer;
        int at = size;
        int seen = 0;
        for (int i = 0; i < length; i++) {
            char c = text.charAt(i);
            seen |= c;
            into[at + i] = (byte) c;
        }
        if (seen < 0x80) {
            size += length;
            return this;
        }
        size = start;
        byte[] utf8 = text.getBytes(UTF_8);
        return head(Major.TEXT, utf8.length).raw(utf8, 0, utf8.length);
    }

    public CborWriter texts(List<String> texts) {
        array(texts.size());
        for (String text : texts) {
            text(text);
        }
        return this;
    }

    /** Writes a map entry, unless its text is absent. */
    public CborWriter optionalText(int key, @Nullable String text) {
        return text == null ? this : key(key).text(text);
    }

    /** Returns the bytes written so far, in the first {@link #size} of an array that the next write may replace. */
    public byte[] buffer() {
        return buffer;
    }

    public int size() {
        return size;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer, size);
    }

    private CborWriter head(int major, long argument) {
        ensure(1 + Long.BYTES);
        if (argument < 24) {
            buffer[size++] = (byte) (major | (int) argument);
            return this;
        }
        int log2Width = argument < 1L << 8 ? 0 : argument < 1L << 16 ? 1 : argument < 1L << 32 ? 2 : 3;
        int width = 1 << log2Width;
        buffer[size] = (byte) (major | (24 + log2Width));
        LONG.set(buffer, size + 1, argument << (Long.SIZE - width * Byte.SIZE));
        size += 1 + width;
        return this;
    }

    private CborWriter word(long word) {
        ensure(Long.BYTES);
        LONG.set(buffer, size, word);
        size += Long.BYTES;
        return this;
    }

    private CborWriter raw(byte[] bytes, int offset, int length) {
        ensure(length);
        System.arraycopy(bytes, offset, buffer, size, length);
        size += length;
        return this;
    }

    private void ensure(int more) {
        if (buffer.length - size < more) {
            buffer = Arrays.copyOf(buffer, Math.max(2 * buffer.length, size + more));
        }
    }
}
