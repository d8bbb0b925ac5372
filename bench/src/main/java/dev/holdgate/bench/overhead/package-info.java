/** Measures what Holdgate costs the example servers. */
@NullMarked
package dev.holdgate.bench.overhead;

import org.jspecify.annotations.NullMarked;
