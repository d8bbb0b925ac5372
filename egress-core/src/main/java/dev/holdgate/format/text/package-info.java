/** From tokens to screened text, and from text to bytes. */
@NullMarked
package dev.holdgate.format.text;

import org.jspecify.annotations.NullMarked;
