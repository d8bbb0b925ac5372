package dev.holdgate.openai;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.format.Utf8Text;
import java.io.IOException;
import java.io.InputStream;

/** Reads the JSON of requests and of a model server's answers, within limits. */
final class Json {
    static final int MAX_DEPTH = 32;

    /** A tree takes many times the memory of its text, so the size of the body is not limit enough. */
    static final int MAX_TOKENS = 100_000;

    static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxTokenCount(MAX_TOKENS)
                            .build())
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .build())
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** The most that one event of a model server's may have, or one answer that is not streamed. */
    static final int MAX_ANSWER_BYTES = 16 << 20;

    private static final JsonMapper OF_MODEL_SERVER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxNameLength(4096)
                            .maxTokenCount(5 * MAX_TOKENS)
                            .maxDocumentLength(MAX_ANSWER_BYTES)
                            .build())
                    .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                    .disable(JsonFactory.Feature.CHARSET_DETECTION)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private Json() {}

    @SuppressWarnings("UnusedException") // Jackson's messages quote the answer.
    static JsonNode ofModelServer(InputStream body) throws IOException {
        try {
            return OF_MODEL_SERVER.readTree(body);
        } catch (JacksonException e) {
            throw notJson();
        }
    }

    @SuppressWarnings("UnusedException") // Jackson's messages quote the answer.
    static JsonNode ofModelServer(byte[] event, int offset, int length) throws IOException {
        try {
            return OF_MODEL_SERVER.readTree(event, offset, length);
        } catch (JacksonException e) {
            throw notJson();
        }
    }

    static BadAnswerException notJson() {
        return new BadAnswerException("its answer is not JSON, or is too large or too deeply nested");
    }

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    @SuppressWarnings("UnusedException") // Jackson's messages quote the body.
    static JsonNode parse(byte[] body) throws ApiException {
        try {
            return MAPPER.readTree(Utf8Text.ofFile(body, "the body"));
        } catch (StreamConstraintsException e) {
            throw new ApiException(
                    400,
                    "invalid_json",
                    "The body is nested more than " + MAX_DEPTH + " deep, has more than " + MAX_TOKENS
                            + " JSON tokens, or has a very long number or key.");
        } catch (IOException e) {
            throw new ApiException(400, "invalid_json", "The body is not valid JSON in UTF-8 with each key once.");
        }
    }
}
