/** A state directory, for a fleet to keep one node's evidence in. */
@Internal
@NullMarked
package dev.holdgate.ped.node;

import dev.holdgate.data.Internal;
import org.jspecify.annotations.NullMarked;
