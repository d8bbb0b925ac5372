package dev.holdgate;

import dev.holdgate.data.Appraisal;
import dev.holdgate.data.Internal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The result of verifying one machine's GPU attestation tokens. Get one from {@code EmbeddedPed.attest}, and give it to
 * {@link Intent#attestation} for any number of acts. It is immutable. An act that carries one that has failed or
 * expired is denied with EF-050.
 *
 * <p>The bundle is the JSON {@code [["JWT", overall], {"GPU-0": token}]}, alone or as {@code nvattest} and NVIDIA's
 * Python SDK wrap it. It is accepted only if all of this holds:
 *
 * <ul>
 *   <li>One key of the policy's {@code verifier} has signed every token, with ES384. Keys and addresses in a token's
 *       own header are ignored.
 *   <li>Every token has the verifier's {@code iss}, and the nonce as its {@code eat_nonce}. It has begun, to within
 *       5 s, has not expired, and is younger than {@code max_age}.
 *   <li>The overall token has NVIDIA's {@code sub}, a true {@code x-nvidia-overall-att-result}, and claims of version
 *       2.0, 3.0 or 4.0. Its {@code submods} names exactly the GPUs' tokens, each by its SHA-256.
 *   <li>Each GPU's token has good values of {@code measres}, {@code secboot} and {@code dbgstat}, of the flags for the
 *       report and both reference manifests, and from version 3.0 of each certificate chain's status and OCSP status.
 *       It has no warning and no mismatch record.
 * </ul>
 *
 * <p>Expiry is checked on both the wall clock and the monotonic one, before the PED decides and again at the sink. The
 * log records the bundle's hash and the UEIDs. Holdgate does not compare a UEID with the CUDA device that it has
 * opened.
 */
public sealed interface Attestation permits Appraised {
    /** Wraps what a PED has found. It is for Holdgate alone, and may change in any release. */
    @Internal
    static Attestation of(Appraisal appraisal) {
        return new Appraised(appraisal);
    }

    /** Returns what the PED found. It is for Holdgate alone, and may change in any release. */
    @Internal
    Appraisal appraisal();
    /** Returns why the tokens were not accepted, if they were not. */
    Optional<String> failure();

    /** Returns the {@code ueid} of each GPU that it approves: none, after a failure. */
    List<String> devices();

    /** Returns when it stops counting, which after a failure is in the past. Attest again before then. */
    Instant expiry();
}
