/** Generation as a kind of act: a text stream whose text is sampled, a step at a time, for many requests at once. */
@NullMarked
package dev.holdgate.internal.generation;

import org.jspecify.annotations.NullMarked;
