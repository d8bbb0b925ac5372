package dev.holdgate.openai;

import dev.holdgate.Intent;
import java.util.List;
import java.util.OptionalInt;

/**
 * A request to {@code /v1/embeddings}. Its {@code toString} shows none of the texts.
 *
 * @param texts 1 to {@value #MAX_TEXTS}, and none is empty
 * @param dimensions how wide the client wants each vector. If they come back with another width, it gets a 400.
 * @param intent the client's, with the purpose {@code embedding}, the model and the request's ID
 */
public record EmbeddingRequest(List<String> texts, OptionalInt dimensions, Intent intent) {
    /** The most texts that one request may have. */
    public static final int MAX_TEXTS = 2048;

    /** Copies the list. */
    public EmbeddingRequest {
        texts = List.copyOf(texts);
    }

    @Override
    public String toString() {
        return "EmbeddingRequest[" + texts.size() + " texts, " + intent + "]";
    }
}
