package dev.holdgate.openai;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes the answer to a request for embeddings. */
final class EmbeddingFormat {
    private final String model;
    private final boolean base64;

    EmbeddingFormat(Parameters body) throws ApiException {
        model = body.string("model");
        base64 = switch (body.has("encoding_format") ? body.string("encoding_format") : "float") {
            case "float" -> false;
            case "base64" -> true;
            default -> throw body.invalid("encoding_format", "must be float or base64");
        };
    }

    ObjectNode answer(EmbeddingRequest request, Embeddings embeddings) throws ApiException {
        ByteBuffer rows = embeddings.rows().slice().order(ByteOrder.LITTLE_ENDIAN);
        int count = request.texts().size();
        int width = rows.remaining() / Float.BYTES / count;
        if (width == 0 || width * Float.BYTES * count != rows.remaining()) {
            throw new IllegalStateException("the handler did not give one row of floats for each text");
        }
        if (request.dimensions().orElse(width) != width) {
            throw ApiException.invalid("dimensions", "can only be " + width);
        }
        ObjectNode answer = Json.object().put("object", "list").put("model", model);
        ArrayNode data = answer.putArray("data");
        for (int index = 0; index < count; index++) {
            ObjectNode item = data.addObject().put("object", "embedding").put("index", index);
            if (base64) {
                byte[] row = new byte[width * Float.BYTES];
                rows.get(row);
                item.put("embedding", row);
            } else {
                item.putPOJO("embedding", numbers(rows, width));
            }
        }
        answer.putObject("usage")
                .put("prompt_tokens", embeddings.promptTokens())
                .put("total_tokens", embeddings.promptTokens());
        return answer;
    }

    /** Returns doubles, so that a client which reads doubles gets the very same values. */
    private static double[] numbers(ByteBuffer rows, int width) throws ApiException {
        double[] row = new double[width];
        for (int i = 0; i < width; i++) {
            row[i] = rows.getFloat();
            if (!Double.isFinite(row[i])) {
                throw new ApiException(500, null, "The model gave NaN or an infinity, which JSON cannot hold.");
            }
        }
        return row;
    }
}
