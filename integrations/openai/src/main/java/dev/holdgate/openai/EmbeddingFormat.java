package dev.holdgate.openai;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Writes the answer to a request for embeddings. */
final class EmbeddingFormat {
    private static final int PART_CHARS = 256 << 10;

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

    /** A large answer is written a part at a time, since its text takes five times the memory of its numbers. */
    void send(Exchange exchange, EmbeddingRequest request, Embeddings embeddings) throws ApiException {
        ByteBuffer rows = embeddings.rows().slice().order(ByteOrder.LITTLE_ENDIAN);
        int count = request.texts().size();
        int width = rows.remaining() / Float.BYTES / count;
        if (width == 0 || width * Float.BYTES * count != rows.remaining()) {
            throw new IllegalStateException("the handler did not give one row of floats for each text");
        }
        requireWidth(request, width);
        if (!base64
                && !IntStream.range(0, count * width).allMatch(i -> Float.isFinite(rows.getFloat(i * Float.BYTES)))) {
            throw new ApiException(500, null, "The model gave NaN or an infinity, which JSON cannot hold.");
        }
        ObjectNode head = Json.object().put("object", "list").put("model", model);
        head.putObject("usage")
                .put("prompt_tokens", embeddings.promptTokens())
                .put("total_tokens", embeddings.promptTokens());
        StringBuilder text = new StringBuilder(head.toString());
        text.replace(text.length() - 1, text.length(), ",\"data\":[");
        boolean inParts = false;
        for (int index = 0; index < count && exchange.isOpen(); index++) {
            if (text.length() > PART_CHARS) {
                exchange.sendPart(Exchange.JSON, text.toString()).join();
                text.setLength(0);
                inParts = true;
            }
            text.append(index == 0 ? "" : ",").append(item(index, rows, width));
        }
        if (inParts) {
            exchange.sendLastPart(Exchange.JSON, text + "]}");
        } else {
            exchange.send(200, Exchange.JSON, text + "]}");
        }
    }

    static void requireWidth(EmbeddingRequest request, int width) throws ApiException {
        if (request.dimensions().orElse(width) != width) {
            throw ApiException.invalid("dimensions", "can only be " + width);
        }
    }

    /** Numbers are written as doubles, so that a client which reads doubles gets the very same values. */
    private ObjectNode item(int index, ByteBuffer rows, int width) {
        ObjectNode item = Json.object().put("object", "embedding").put("index", index);
        if (base64) {
            byte[] row = new byte[width * Float.BYTES];
            rows.get(row);
            return item.put("embedding", row);
        }
        double[] row = new double[width];
        Arrays.setAll(row, _ -> rows.getFloat());
        return item.putPOJO("embedding", row);
    }
}
