/** Time, randomness and threads, injected so that a run can be replayed. */
@Internal
@NullMarked
package dev.holdgate.platform;

import dev.holdgate.data.Internal;
import org.jspecify.annotations.NullMarked;
