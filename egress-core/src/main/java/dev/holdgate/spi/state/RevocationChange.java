package dev.holdgate.spi.state;

import org.jspecify.annotations.Nullable;

/**
 * A revocation was made, or was lifted.
 *
 * @param epoch the revocation epoch that it began
 * @param attribution null if release 0.1.0 made the change
 */
public record RevocationChange(
        long wallMillis,
        long epoch,
        boolean lifted,
        Revocation revocation,
        @Nullable Attribution attribution) {}
