/** Backs up a state directory while its owner runs, and restores it. */
@NullMarked
package dev.holdgate.ped.internal.backup;

import org.jspecify.annotations.NullMarked;
