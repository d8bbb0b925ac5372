/** What a policy domain implements. */
@Internal
@NullMarked
package dev.holdgate.spi.ped;

import dev.holdgate.data.Internal;
import org.jspecify.annotations.NullMarked;
