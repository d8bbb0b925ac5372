/** A controller for a JUnit test, and assertions on its acts. Start with {@link dev.holdgate.junit.HoldgateExtension}. */
@NullMarked
package dev.holdgate.junit;

import org.jspecify.annotations.NullMarked;
