/** Releases a model's output to the code that called it, for the decorators of frameworks. */
@Internal
@NullMarked
package dev.holdgate.chat;

import dev.holdgate.data.Internal;
import org.jspecify.annotations.NullMarked;
