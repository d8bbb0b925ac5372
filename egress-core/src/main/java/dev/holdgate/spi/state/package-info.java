/** Protected state, as the PED and the sink each see it. */
@Internal
@NullMarked
package dev.holdgate.spi.state;

import dev.holdgate.data.Internal;
import org.jspecify.annotations.NullMarked;
