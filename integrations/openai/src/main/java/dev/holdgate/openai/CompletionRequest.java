package dev.holdgate.openai;

import dev.holdgate.Intent;
import dev.holdgate.Sampling;

/**
 * A request to {@code /v1/completions}. Its {@code toString} shows none of the prompt.
 *
 * @param prompt it may be empty
 * @param sampling its limit is 16 tokens if the client set none, as at OpenAI
 * @param intent the client's, with the purpose {@code completion}, the model and the request's ID
 */
public record CompletionRequest(String prompt, Sampling sampling, Intent intent) {
    @Override
    public String toString() {
        return "CompletionRequest[" + prompt.length() + " characters, " + intent + "]";
    }
}
