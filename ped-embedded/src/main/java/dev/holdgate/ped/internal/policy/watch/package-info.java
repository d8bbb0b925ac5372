/** Notices changes to a policy's files, and tells a replacement from an edit that may be half done. */
@NullMarked
package dev.holdgate.ped.internal.policy.watch;

import org.jspecify.annotations.NullMarked;
