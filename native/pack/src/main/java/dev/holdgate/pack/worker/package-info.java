/** What runs in the processes that the pack starts and watches. They may hang or crash in the driver. */
@NullMarked
package dev.holdgate.pack.worker;

import org.jspecify.annotations.NullMarked;
