package dev.holdgate.mcp.internal.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Finds the envelope of a message that is too large to keep, by emptying whatever is nested in it as it goes by. */
final class Outline {
    private static final int MAX_BYTES = 16 << 10;

    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private long depth;
    private boolean inString;
    private boolean escaped;

    void add(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            byte next = bytes[at];
            long before = depth;
            if (inString) {
                inString = escaped || next != '"';
                escaped = !escaped && next == '\\';
            } else if (next == '"') {
                inString = true;
            } else if (next == '{' || next == '[') {
                depth++;
            } else if (next == '}' || next == ']') {
                depth--;
            }
            if ((before == 1 || depth == 1) && kept.size() < MAX_BYTES) {
                kept.write(next);
            }
        }
    }

    Envelope envelope() {
        return Envelope.of(kept.toString(UTF_8));
    }
}
