/** What {@code gpu-pack/run} starts. It makes no driver call itself, so a driver that hangs cannot stop it. */
@NullMarked
package dev.holdgate.pack;

import org.jspecify.annotations.NullMarked;
