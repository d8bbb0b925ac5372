package dev.holdgate.openai;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A model server's embeddings. They are read as they arrive, since a tree of them would take ten times the memory.
 *
 * @param vectors one for each text, all of one width, with finite values
 */
record ModelVectors(List<float[]> vectors, int promptTokens) {
    static final int MAX_VALUES = 4 << 20;
    static final int MAX_WIDTH = 65_536;

    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Json.MAX_DEPTH)
                    .maxStringLength(1 << 20)
                    .build())
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .build();

    @SuppressWarnings("UnusedException") // Jackson's messages quote the answer.
    static ModelVectors read(InputStream body, int count) throws IOException {
        Map<Integer, float[]> rows = new TreeMap<>();
        int promptTokens = 0;
        try (JsonParser in = JSON.createParser(body)) {
            require(in.nextToken() == JsonToken.START_OBJECT);
            for (String name; (name = in.nextFieldName()) != null; in.skipChildren()) {
                JsonToken value = in.nextToken();
                if (name.equals("data") && value == JsonToken.START_ARRAY) {
                    while (in.nextToken() == JsonToken.START_OBJECT) {
                        readRow(in, rows, count);
                    }
                    require(in.currentToken() == JsonToken.END_ARRAY);
                } else if (name.equals("usage") && value == JsonToken.START_OBJECT) {
                    promptTokens = readPromptTokens(in);
                }
            }
        } catch (JacksonException e) {
            throw Json.notJson();
        }
        require(rows.size() == count
                && rows.values().stream().map(row -> row.length).distinct().count() == 1);
        return new ModelVectors(List.copyOf(rows.values()), promptTokens);
    }

    private static void readRow(JsonParser in, Map<Integer, float[]> rows, int count) throws IOException {
        int index = rows.size();
        float[] row = {};
        for (String name; (name = in.nextFieldName()) != null; in.skipChildren()) {
            JsonToken value = in.nextToken();
            if (name.equals("index")) {
                index = in.getIntValue();
            } else if (name.equals("embedding")) {
                require(value == JsonToken.START_ARRAY);
                row = readValues(in, Math.min(MAX_WIDTH, MAX_VALUES / count));
            }
        }
        require(row.length > 0 && index >= 0 && index < count && rows.put(index, row) == null);
    }

    private static float[] readValues(JsonParser in, int most) throws IOException {
        float[] values = new float[256];
        int count = 0;
        while (in.nextToken() != JsonToken.END_ARRAY) {
            if (count == most) {
                throw new BadAnswerException(
                        "its vectors have more than " + MAX_WIDTH + " values each, or " + MAX_VALUES + " in all");
            }
            values = count < values.length ? values : Arrays.copyOf(values, 2 * count);
            values[count] = in.getFloatValue();
            require(Float.isFinite(values[count++]));
        }
        return Arrays.copyOf(values, count);
    }

    private static int readPromptTokens(JsonParser in) throws IOException {
        int tokens = 0;
        for (String name; (name = in.nextFieldName()) != null; in.skipChildren()) {
            if (in.nextToken() == JsonToken.VALUE_NUMBER_INT
                    && name.equals("prompt_tokens")
                    && in.getNumberType() == JsonParser.NumberType.INT) {
                tokens = Math.max(0, in.getIntValue());
            }
        }
        return tokens;
    }

    private static void require(boolean sound) throws BadAnswerException {
        if (!sound) {
            throw new BadAnswerException(
                    "it did not give one vector of finite numbers for each text, all of one width");
        }
    }
}
