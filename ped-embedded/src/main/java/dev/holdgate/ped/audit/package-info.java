/** Reading a state directory's evidence as it grows, as for a SIEM. */
@NullMarked
package dev.holdgate.ped.audit;

import org.jspecify.annotations.NullMarked;
