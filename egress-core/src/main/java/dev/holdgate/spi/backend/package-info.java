/** What the core needs from a backend's holding regions. */
@Internal
@NullMarked
package dev.holdgate.spi.backend;

import dev.holdgate.data.Internal;
import org.jspecify.annotations.NullMarked;
