package dev.holdgate.ped.internal.policy.attestation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.data.Appraisal;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.platform.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** The service whose attestation results a policy believes. Any thread may call. */
public final class TrustedVerifier {
    public static final int MAX_BUNDLE_CHARS = 1 << 20;
    public static final int NONCE_BYTES = 32;

    private final String issuer;
    private final KeySource keys;
    private final Certificates certificates;
    private final Duration maxAge;

    public TrustedVerifier(String issuer, KeySource keys, Certificates certificates, Duration maxAge) {
        this.issuer = issuer;
        this.keys = keys;
        this.certificates = certificates;
        this.maxAge = maxAge;
    }

    /** Answers {@link dev.holdgate.ped.EmbeddedPed#attest} for a policy, which may trust no verifier. */
    public static Appraisal appraise(@Nullable TrustedVerifier verifier, String bundle, byte[] nonce, Clock clock) {
        if (nonce.length != NONCE_BYTES) {
            throw new IllegalArgumentException("a nonce has " + NONCE_BYTES + " bytes, not " + nonce.length);
        }
        Digest digest = Digest.of(Sha256.newEngine().digest(bundle.getBytes(UTF_8)));
        if (verifier == null) {
            return new Appraisal.Rejected(digest.toString(), "the policy names no 'verifier'");
        }
        if (bundle.length() > MAX_BUNDLE_CHARS) {
            return new Appraisal.Rejected(
                    digest.toString(), "the bundle has more than " + MAX_BUNDLE_CHARS + " characters");
        }
        try {
            Bundle tokens = Bundle.parse(bundle);
            Keys keys = switch (verifier.keys) {
                case Keys saved -> saved;
                case PublishedKeys published -> published.forToken(tokens.overall(), clock);
            };
            return new TokenCheck(verifier, keys, nonce, clock).approve(tokens, digest);
        } catch (RejectedException rejected) {
            return new Appraisal.Rejected(digest.toString(), rejected.reason());
        }
    }

    /** Takes over the keys that an earlier policy's verifier has fetched, if they are from the same place. */
    public void inherit(@Nullable TrustedVerifier earlier) {
        if (earlier != null
                && keys instanceof PublishedKeys own
                && earlier.keys instanceof PublishedKeys fetched
                && authorities().equals(earlier.authorities())) {
            own.inherit(fetched);
        }
    }

    /** Tells whether what was approved, perhaps under an earlier policy, would be under this one, and for as long. */
    public boolean vouchesFor(Appraisal.Approved approved) {
        return approved.issuer().equals(issuer)
                && thumbprints().contains(approved.key())
                && approved.expiryMillis() - approved.issuedMillis() <= maxAge.toMillis();
    }

    public String issuer() {
        return issuer;
    }

    /** Returns the RFC 7638 thumbprints of the keys that it has now. */
    public SortedSet<String> thumbprints() {
        Keys known = keys.known();
        return known == null ? Collections.emptySortedSet() : known.thumbprints();
    }

    /** Returns a hash of each certificate authority that it trusts. */
    public List<String> authorities() {
        return certificates.fingerprints();
    }

    Duration maxAge() {
        return maxAge;
    }
}
