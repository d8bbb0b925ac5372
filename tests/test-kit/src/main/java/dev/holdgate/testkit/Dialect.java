package dev.holdgate.testkit;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a script as one provider would. An instance serves one request. */
abstract class Dialect {
    static final ObjectMapper JSON = new ObjectMapper();
    static final String MODEL = "scripted";

    final Script script;
    private final int turn;

    /** @param turn how many answers the model has given in this conversation, which keeps the IDs of calls apart */
    Dialect(Script script, int turn) {
        this.script = script;
        this.turn = turn;
    }

    abstract ObjectNode whole();

    /** Returns a stream's events in order: each a JSON object, a literal, or a block that says to wait or break. */
    abstract List<Object> events();

    String contentType() {
        return "text/event-stream";
    }

    String frame(Object event) {
        String name = event instanceof JsonNode node && node.has("type")
                ? "event: " + node.get("type").asText() + "\n"
                : "";
        return name + "data: " + event + "\n\n";
    }

    /** Returns bytes that say nothing. */
    String keepAlive() {
        return ": keep-alive\n\n";
    }

    String id(Script.Call call) {
        return "call_" + (turn * 100 + call.index() + 1);
    }

    static String joined(List<String> pieces) {
        return String.join("", pieces);
    }

    static String argumentsText(Script.Call call) {
        return call.pieces().isEmpty() ? "{}" : joined(call.pieces());
    }

    static JsonNode arguments(Script.Call call) {
        return parse(argumentsText(call));
    }

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes an object of names and values in turn, and leaves out null values. */
    static ObjectNode object(@Nullable Object... members) {
        ObjectNode object = JSON.createObjectNode();
        for (int i = 0; i < members.length; i += 2) {
            if (members[i + 1] != null) {
                object.set(String.valueOf(members[i]), JSON.valueToTree(members[i + 1]));
            }
        }
        return object;
    }
}
