package dev.holdgate.openai;

import java.nio.ByteBuffer;

/**
 * The vectors to send to a client. The server sends them as they are, so give it only what has been released.
 *
 * @param rows a row of little-endian floats for each text, from the buffer's position to its limit
 * @param promptTokens the length of all the texts, for {@code usage}
 */
public record Embeddings(ByteBuffer rows, int promptTokens) {}
