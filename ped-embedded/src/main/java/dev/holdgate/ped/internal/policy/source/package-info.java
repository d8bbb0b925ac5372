/** A policy's text and the files that it names, wherever they are kept. */
@NullMarked
package dev.holdgate.ped.internal.policy.source;

import org.jspecify.annotations.NullMarked;
