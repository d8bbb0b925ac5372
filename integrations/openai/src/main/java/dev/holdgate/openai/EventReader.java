package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads the data of server-sent events as JSON. Comments and all other fields are dropped. */
final class EventReader {
    private static final byte[] DATA = "data:".getBytes(UTF_8);
    /** Older builds of llama.cpp send this in place of data. */
    private static final byte[] ERROR = "error:".getBytes(UTF_8);

    private static final byte[] DONE = "[DONE]".getBytes(UTF_8);
    private static final int MAX_EVENT_BYTES = 4 << 20;

    private final EventParser parser = new EventParser();
    private final InputStream in;

    /** It has the data of the event so far from {@code from} to {@code dataEnd}, and unread bytes from {@code at} to {@code end}. */
    private byte[] buffer = new byte[2048];

    private int from;
    private int dataEnd;
    private int at;
    private int end;
    private boolean afterReturn;
    private boolean done;

    EventReader(InputStream in) {
        this.in = in;
    }

    /** Returns whether the stream has ended with OpenAI's {@code [DONE]}. */
    boolean isDone() {
        return done;
    }

    /** Returns the next event's data, which the next call may change, or null at the end. An event that has no blank line after it is dropped. */
    @Nullable
    JsonNode next() throws IOException {
        from = at;
        dataEnd = at;
        for (int lineEnd; (lineEnd = nextLineEnd()) >= 0; at = lineEnd + 1) {
            int length = lineEnd - at;
            if (length == 0 && dataEnd > from) {
                at = lineEnd + 1;
                done = Arrays.equals(buffer, from, dataEnd - 1, DONE, 0, DONE.length);
                return done ? null : parser.parse(buffer, from, dataEnd);
            }
            if (startsWith(ERROR, length)) {
                throw new BadAnswerException("it reported an error");
            }
            if (startsWith(DATA, length)) {
                int start = at + DATA.length + (buffer[at + DATA.length] == ' ' ? 1 : 0);
                System.arraycopy(buffer, start, buffer, dataEnd, lineEnd - start);
                dataEnd += lineEnd - start;
                buffer[dataEnd++] = '\n';
            }
        }
        return null;
    }

    private boolean startsWith(byte[] field, int lineBytes) {
        return lineBytes >= field.length && Arrays.equals(buffer, at, at + field.length, field, 0, field.length);
    }

    /** Returns where the line that starts at {@code at} ends, or -1 if the stream ends first. */
    private int nextLineEnd() throws IOException {
        int searched = 0;
        do {
            if (afterReturn && at < end) {
                at += buffer[at] == '\n' ? 1 : 0;
                afterReturn = false;
            }
            for (int i = at + searched; i < end; i++) {
                if (buffer[i] == '\n' || buffer[i] == '\r') {
                    afterReturn = buffer[i] == '\r';
                    return i;
                }
            }
            searched = end - at;
        } while (fill());
        return -1;
    }

    /** Reads more, and returns whether there was any. */
    private boolean fill() throws IOException {
        if (end == buffer.length) {
            int kept = dataEnd - from + end - at;
            if (kept >= MAX_EVENT_BYTES) {
                throw new BadAnswerException("one of its events has more than " + (MAX_EVENT_BYTES >> 20) + " MiB");
            }
            byte[] next = kept > buffer.length / 2 ? new byte[2 * buffer.length] : buffer;
            System.arraycopy(buffer, from, next, 0, dataEnd - from);
            System.arraycopy(buffer, at, next, dataEnd - from, end - at);
            buffer = next;
            dataEnd -= from;
            from = 0;
            at = dataEnd;
            end = kept;
        }
        int count = in.read(buffer, end, buffer.length - end);
        end += Math.max(0, count);
        return count >= 0;
    }
}
