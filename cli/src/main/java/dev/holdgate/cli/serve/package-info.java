/** Who a client of {@code holdgate serve} is, and the TLS that it speaks. */
@NullMarked
package dev.holdgate.cli.serve;

import org.jspecify.annotations.NullMarked;
