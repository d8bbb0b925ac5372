/** What {@code holdgate serve} costs, beside no proxy and beside nginx. */
@NullMarked
package dev.holdgate.bench.serve;

import org.jspecify.annotations.NullMarked;
