/** Gets a model by name from the Hugging Face Hub. */
@NullMarked
package dev.holdgate.example.chat.hub;

import org.jspecify.annotations.NullMarked;
