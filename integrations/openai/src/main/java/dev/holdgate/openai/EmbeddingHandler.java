package dev.holdgate.openai;

/** Answers the embeddings route. */
@FunctionalInterface
public interface EmbeddingHandler {
    /**
     * Runs the model, and releases its vectors under the request's intent. Each request calls on a thread of its own.
     *
     * @throws dev.holdgate.NotReleasedException if they are denied; the client gets the denial's outward form
     */
    Embeddings embed(EmbeddingRequest request) throws ApiException;
}
