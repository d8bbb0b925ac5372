package dev.holdgate.mcp.internal.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The outside of a JSON-RPC message. It can be read even where the inside has no canonical form, so that such a request
 * is answered under its own ID, and such a result can pass.
 *
 * @param id a {@code String} or a {@code Long}
 * @param fault what is wrong with it, if anything, in words that quote none of it
 */
public record Envelope(
        @Nullable Object id,
        @Nullable String method,
        @Nullable String fault) {
    private static final int MAX_ID_CHARS = 1024;
    private static final JsonFactory JSON = new JsonFactory();
    private static final Set<Set<String>> FORMS = Set.of(
            Set.of("jsonrpc", "method"),
            Set.of("jsonrpc", "method", "params"),
            Set.of("jsonrpc", "id", "method"),
            Set.of("jsonrpc", "id", "method", "params"),
            Set.of("jsonrpc", "id", "result"),
            Set.of("jsonrpc", "id", "error"),
            Set.of("jsonrpc", "error"));

    static final String NOT_JSON = "it is not valid JSON";

    public static Envelope of(String text) {
        List<String> keys = new ArrayList<>();
        Object id = null;
        String method = null;
        boolean typed = true;
        try (JsonParser in = JSON.createParser(text)) {
            if (in.nextToken() != JsonToken.START_OBJECT) {
                return new Envelope(null, null, "it is not one JSON object; batches are not taken");
            }
            for (String key = in.nextFieldName(); key != null; key = in.nextFieldName()) {
                JsonToken value = in.nextToken();
                if (key.equals("id")) {
                    id = keys.contains(key) ? null : id(in);
                    typed &= id != null || value == JsonToken.VALUE_NULL;
                } else if (key.equals("method")) {
                    method = in.getText();
                    typed &= value == JsonToken.VALUE_STRING;
                }
                if (keys.size() < FORMS.size()) {
                    keys.add(key);
                }
                in.skipChildren();
            }
            if (in.nextToken() != null) {
                return new Envelope(id, method, NOT_JSON);
            }
        } catch (IOException _) {
            return new Envelope(id, method, NOT_JSON);
        }
        boolean wellFormed = typed
                && Set.copyOf(keys).size() == keys.size()
                && FORMS.contains(Set.copyOf(keys))
                && (method == null || id != null || !keys.contains("id"));
        return new Envelope(
                id,
                method,
                wellFormed ? null : "its keys are not those of a request, a notification or a response, each once");
    }

    private static @Nullable Object id(JsonParser in) throws IOException {
        if (in.currentToken() == JsonToken.VALUE_NUMBER_INT
                && in.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            return in.getLongValue();
        }
        return in.currentToken() == JsonToken.VALUE_STRING
                        && in.getTextLength() <= MAX_ID_CHARS
                        && UTF_8.newEncoder().canEncode(in.getText())
                ? in.getText()
                : null;
    }

    public boolean isRequest() {
        return method != null && id != null;
    }

    public int faultCode() {
        return NOT_JSON.equals(fault) ? Rpc.PARSE_ERROR : Rpc.INVALID_REQUEST;
    }
}
