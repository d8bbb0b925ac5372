package dev.holdgate.ped.internal.policy.attestation;

import org.jspecify.annotations.Nullable;

/** Where a verifier's keys come from: a file, or the verifier itself. Any thread may call. */
public sealed interface KeySource permits Keys, PublishedKeys {
    /** Returns the keys that it has now, or null if it has fetched none yet. It does not wait. */
    @Nullable
    Keys known();
}
