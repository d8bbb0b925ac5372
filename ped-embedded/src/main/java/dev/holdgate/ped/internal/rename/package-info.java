/** Keeps what a rule has counted with that rule when its name changes. */
@NullMarked
package dev.holdgate.ped.internal.rename;

import org.jspecify.annotations.NullMarked;
