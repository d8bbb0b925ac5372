/** An HTTP server for OpenAI's chat, completions and embeddings routes. Start at {@link dev.holdgate.openai.OpenAiServer}. */
@NullMarked
package dev.holdgate.openai;

import org.jspecify.annotations.NullMarked;
