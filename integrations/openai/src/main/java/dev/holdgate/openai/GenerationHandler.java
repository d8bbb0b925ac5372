package dev.holdgate.openai;

import dev.holdgate.Decoder;
import dev.holdgate.Generation;
import dev.holdgate.StreamCutException;
import java.util.concurrent.Flow;

/**
 * Starts the answers of the chat route or the completions route.
 *
 * @param <R> {@link ChatRequest} or {@link CompletionRequest}
 */
@FunctionalInterface
public interface GenerationHandler<R> {
    /**
     * Opens a generation with the request's intent and sampling and this receiver, hands it to the engine, and returns. The
     * receiver asks for no text until then. Each request calls on a thread of its own.
     *
     * @throws StreamCutException as {@link Decoder#open} throws it; the client gets the denial's outward form
     */
    Answer answer(R request, Flow.Subscriber<Generation.Chunk> receiver) throws ApiException, StreamCutException;
}
