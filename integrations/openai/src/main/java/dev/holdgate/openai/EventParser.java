package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses the events of one answer. Nearly all differ from the last only in their text, and parsing them in full would be a
 * quarter of a relay's work. So it puts such an event's text in the last one's tree, which is valid only until the next call.
 */
final class EventParser {
    private static final List<String> TEXT_FIELDS = List.of("content", "reasoning_content", "reasoning", "text");

    /** Larger events have log probabilities or tool calls, and do not repeat. */
    private static final int MAX_REPEATED_BYTES = 512;

    /** An event, with its bytes before and after the characters of one string. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Template(JsonNode tree, ObjectNode owner, String field, byte[] before, byte[] after) {}

    private @Nullable Template last;

    JsonNode parse(byte[] bytes, int from, int to) throws IOException {
        if (last != null) {
            int start = from + last.before.length;
            int end = to - last.after.length;
            if (start <= end
                    && Arrays.equals(bytes, from, start, last.before, 0, last.before.length)
                    && Arrays.equals(bytes, end, to, last.after, 0, last.after.length)
                    && needsNoEscapes(bytes, start, end)) {
                last.owner.put(last.field, new String(bytes, start, end - start, UTF_8));
                return last.tree;
            }
        }
        JsonNode tree = Json.ofModelServer(bytes, from, to - from);
        if (to - from <= MAX_REPEATED_BYTES) {
            learn(tree, new String(bytes, from, to - from, ISO_8859_1));
        }
        return tree;
    }

    private static boolean needsNoEscapes(byte[] bytes, int from, int to) {
        for (int i = from; i < to; i++) {
            if (bytes[i] == '"' || bytes[i] == '\\' || Byte.toUnsignedInt(bytes[i]) < ' ') {
                return false;
            }
        }
        return true;
    }

    /** @param event its bytes, a character for each */
    private void learn(JsonNode tree, String event) {
        JsonNode choice = tree.path("choices").path(0);
        if (event.contains("\\")
                || !((choice.has("delta") ? choice.get("delta") : choice) instanceof ObjectNode owner)) {
            return;
        }
        for (String field : TEXT_FIELDS) {
            String key = '"' + field + '"';
            int at = event.indexOf(key);
            if (owner.path(field).isTextual()
                    && !owner.get(field).textValue().isEmpty()
                    && at == event.lastIndexOf(key)) {
                int start = event.indexOf('"', at + key.length()) + 1;
                byte[] before = event.substring(0, start).getBytes(ISO_8859_1);
                last = new Template(
                        tree,
                        owner,
                        field,
                        before,
                        event.substring(event.indexOf('"', start)).getBytes(ISO_8859_1));
                return;
            }
        }
    }
}
