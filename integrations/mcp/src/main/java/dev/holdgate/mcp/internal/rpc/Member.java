package dev.holdgate.mcp.internal.rpc;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Optional;

/** A string or an integer in a server's message, which can be replaced while the rest passes as it was written. */
public record Member(String message, Object value, int start, int end) {
    private static final JsonFactory JSON = new JsonFactory();

    /** Finds the one at a path of keys. */
    public static Optional<Member> at(String message, String... path) {
        try (JsonParser in = JSON.createParser(message.toCharArray())) {
            in.nextToken();
            for (String key : path) {
                if (!enter(in, key)) {
                    return Optional.empty();
                }
            }
            int start = (int) in.currentTokenLocation().getCharOffset();
            if (in.hasToken(JsonToken.VALUE_NUMBER_INT)) {
                return Optional.of(new Member(message, in.getLongValue(), start, start + in.getTextLength()));
            } else if (in.hasToken(JsonToken.VALUE_STRING)) {
                String value = in.getText();
                return Optional.of(new Member(
                        message, value, start, (int) in.currentLocation().getCharOffset()));
            }
        } catch (IOException _) {
            // What cannot be read is not found.
        }
        return Optional.empty();
    }

    private static boolean enter(JsonParser in, String key) throws IOException {
        if (in.hasToken(JsonToken.START_OBJECT)) {
            for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
                in.nextToken();
                if (name.equals(key)) {
                    return true;
                }
                in.skipChildren();
            }
        }
        return false;
    }

    /** Returns the message with another value at a path, or unchanged if it has none there. */
    public static String replace(String message, Object value, String... path) {
        return at(message, path).map(found -> found.replacedBy(value)).orElse(message);
    }

    public String replacedBy(Object other) {
        return message.substring(0, start) + Rpc.json(other).text() + message.substring(end);
    }
}
