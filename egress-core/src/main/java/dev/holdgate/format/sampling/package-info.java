/** What one step of generation makes of a row of logits, and the arithmetic that every device must match. */
@NullMarked
package dev.holdgate.format.sampling;

import org.jspecify.annotations.NullMarked;
