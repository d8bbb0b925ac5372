/** What a caller is told of an act that has arrived. */
@NullMarked
package dev.holdgate.internal.outcome;

import org.jspecify.annotations.NullMarked;
