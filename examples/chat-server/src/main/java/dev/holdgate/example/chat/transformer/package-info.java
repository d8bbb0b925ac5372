/** A language model's forward pass in plain Java. It knows nothing of Holdgate: put your own engine in its place. */
@NullMarked
package dev.holdgate.example.chat.transformer;

import org.jspecify.annotations.NullMarked;
