/** OpenAI's chat and completions routes, with a real language model behind the gate. */
@NullMarked
package dev.holdgate.example.chat;

import org.jspecify.annotations.NullMarked;
