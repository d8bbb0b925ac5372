package dev.holdgate.ped.spi;

import dev.holdgate.format.digest.Digest;
import org.jspecify.annotations.Nullable;

/**
 * What a fleet stores of its policy. To the fleet, the two records are only bytes.
 *
 * @param revision how many changes it has stored. The files that a policy names can change within an epoch.
 * @param digest null until it has had a policy
 * @param history the policy's text and files, and what identifies those before it; null until one is stored
 * @param rules the record by which a renamed rule keeps its spending; null until one is stored
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record StoredPolicy(
        long epoch, long revision, @Nullable Digest digest, byte @Nullable [] history, byte @Nullable [] rules) {
    /** What to store in its place. */
    public record Change(Digest digest, byte[] history, byte[] rules) {}
}
