package dev.holdgate.openai;

import dev.holdgate.Generation;

/**
 * An answer that is under way. The server closes its generation if the client disconnects or stops reading.
 *
 * @param promptTokens the length of the prompt, for {@code usage}
 */
public record Answer(Generation generation, int promptTokens) {}
