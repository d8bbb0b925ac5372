/** What a fleet implements, so that embedded PEDs can share their protected state. */
@Internal
@NullMarked
package dev.holdgate.ped.spi;

import dev.holdgate.data.Internal;
import org.jspecify.annotations.NullMarked;
