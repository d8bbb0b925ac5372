package dev.holdgate.ped.internal.policy.attestation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.data.Appraisal;
import dev.holdgate.data.Appraisal.Gpu;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.platform.Clock;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The checks of one bundle, at one moment. */
final class TokenCheck {
    /** How far the verifier's clock may be ahead. Its tokens start at the second in which they are made. */
    static final long SKEW_MILLIS = 5000;

    static final int MAX_REASON_CHARS = 400;

    private final TrustedVerifier verifier;
    private final Keys keys;
    private final String nonce;
    private final long nowNanos;
    private final long nowMillis;
    private long issuedMillis = Long.MAX_VALUE;
    private long expiryMillis = Long.MAX_VALUE;

    TokenCheck(TrustedVerifier verifier, Keys keys, byte[] nonce, Clock clock) {
        this.verifier = verifier;
        this.keys = keys;
        this.nonce = HexFormat.of().formatHex(nonce);
        this.nowNanos = clock.nanos();
        this.nowMillis = clock.wallMillis();
    }

    Appraisal.Approved approve(Bundle bundle, Digest digest) throws RejectedException {
        Token overall = current(keys.verify("the overall token", bundle.overall(), nowMillis));
        overall.require("sub", "NVIDIA-PLATFORM-ATTESTATION", "NVIDIA-PLATFORM-ATTESTATION"::equals);
        ClaimsVersion version = ClaimsVersion.of(overall);
        Map<?, ?> digests = overall.object("submods");
        for (Object label : digests.keySet()) {
            if (!bundle.devices().containsKey(label.toString())) {
                throw new RejectedException("the bundle lacks the token of " + Words.quote(label.toString()));
            }
        }
        Keys signer = keys.only(overall.key());
        Map<String, Gpu> gpus = new LinkedHashMap<>();
        for (Map.Entry<String, String> device : bundle.devices().entrySet()) {
            String name = "the token of " + Words.quote(device.getKey());
            if (!device.getKey().startsWith("GPU-")) {
                throw new RejectedException(name + " is not a GPU's");
            }
            requireDigest(name, device.getValue(), digests.get(device.getKey()));
            Token token = current(signer.verify(name, device.getValue(), nowMillis));
            Gpu gpu = version.appraise(token);
            if (gpus.putIfAbsent(gpu.id(), gpu) != null) {
                throw token.rejected("has the 'ueid' of another in the bundle");
            }
        }
        // Last, since a GPU's own token says more about a failure.
        overall.requireTrue("x-nvidia-overall-att-result");
        return new Appraisal.Approved(
                digest.toString(),
                verifier.issuer(),
                overall.key(),
                issuedMillis,
                expiryMillis,
                List.copyOf(gpus.values()),
                nowNanos + TimeUnit.MILLISECONDS.toNanos(expiryMillis - nowMillis));
    }

    /** Checks what every token has, and brings the expiry forward to this one's. */
    private Token current(Token token) throws RejectedException {
        requireNoError(token);
        token.require("iss", Words.quote(verifier.issuer()), verifier.issuer()::equals);
        token.require(
                "eat_nonce",
                "the nonce that was given",
                claim -> claim instanceof String hex && hex.equalsIgnoreCase(nonce));
        long issued = token.millis("iat");
        long expires = token.millis("exp");
        long starts = token.get("nbf") == null ? issued : Math.max(issued, token.millis("nbf"));
        if (starts > nowMillis + SKEW_MILLIS) {
            throw token.rejected("is not valid until " + Instant.ofEpochMilli(starts));
        }
        if (expires <= nowMillis) {
            throw token.rejected("expired at " + Instant.ofEpochMilli(expires));
        }
        long tooOld = issued + verifier.maxAge().toMillis();
        if (tooOld <= nowMillis) {
            throw token.rejected("was issued at " + Instant.ofEpochMilli(issued) + ", longer ago than 'max_age'");
        }
        issuedMillis = Math.min(issuedMillis, issued);
        expiryMillis = Math.min(expiryMillis, Math.min(expires, tooOld));
        return token;
    }

    /** A token that reports an error may have no other claim. */
    private static void requireNoError(Token token) throws RejectedException {
        Object details = token.get("x-nvidia-error-details");
        if (details != null) {
            String reason = details instanceof Map<?, ?> parts
                    ? Stream.of("code", "message", "description", "fieldName")
                            .map(parts::get)
                            .filter(Objects::nonNull)
                            .map(Object::toString)
                            .collect(Collectors.joining(": "))
                    : "";
            throw token.rejected("reports NVIDIA's error "
                    + Words.visible(reason.isEmpty() ? details.toString() : reason, MAX_REASON_CHARS));
        }
    }

    /** The digest covers the whole token as it is written. NVIDIA's verifiers spell the algorithm in two ways. */
    private static void requireDigest(String name, String token, @Nullable Object submod) throws RejectedException {
        if (!(submod instanceof List<?> entry
                && entry.size() == 2
                && "DIGEST".equals(entry.get(0))
                && entry.get(1) instanceof List<?> digest
                && digest.size() == 2
                && ("SHA-256".equals(digest.get(0)) || "SHA256".equals(digest.get(0)))
                && digest.get(1) instanceof String hex)) {
            throw new RejectedException("the overall token has no SHA-256 digest for " + name);
        }
        if (!hex.equalsIgnoreCase(HexFormat.of().formatHex(Sha256.newEngine().digest(token.getBytes(UTF_8))))) {
            throw new RejectedException(name + " does not have the digest that the overall token gives for it");
        }
    }
}
