/** What can be proved of a rule with no act at hand. */
@NullMarked
package dev.holdgate.ped.internal.policy.proof;

import org.jspecify.annotations.NullMarked;
