package dev.holdgate.openai;

import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import java.util.List;

/**
 * A request to {@code /v1/chat/completions}.
 *
 * @param messages at least one
 * @param sampling its limit is {@link Sampling#MAX_TOKENS} if the client set none
 * @param intent the client's, with the purpose {@code chat}, the model and the request's ID
 */
public record ChatRequest(List<Message> messages, Sampling sampling, Intent intent) {
    /** Copies the list. */
    public ChatRequest {
        messages = List.copyOf(messages);
    }
}
