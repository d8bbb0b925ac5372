package dev.holdgate.ped.internal.policy.attestation;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.crypto.ECDSAVerifier;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.KeyUse;
import dev.holdgate.ped.internal.policy.wording.Words;
import java.text.ParseException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The public keys that a verifier signs with. A key or an address in a token's own header counts for nothing. */
public final class Keys implements KeySource {
    public static final int MAX_BYTES = 4 << 20;

    /** NVIDIA publishes a few hundred at a time. */
    static final int MAX_KEYS = 2048;

    private final List<Key> keys;
    private final SortedSet<String> thumbprints = new TreeSet<>();

    private record Key(
            @Nullable String id, String thumbprint, ECDSAVerifier verifier, Certificates.Validity validity) {}

    private Keys(List<Key> keys) {
        this.keys = List.copyOf(keys);
        keys.stream().filter(key -> key.validity.fault() == null).forEach(key -> thumbprints.add(key.thumbprint));
    }

    /**
     * Reads a JWK Set, and keeps its P-384 keys for signatures.
     *
     * @throws ParseException whose message is a clause that follows the file's name
     */
    public static Keys parse(String json, Certificates certificates) throws ParseException {
        List<JWK> all;
        try {
            all = JWKSet.parse(json).getKeys();
        } catch (ParseException | RuntimeException e) {
            // The library's message could quote a private key, and it fails unchecked on a null.
            throw new ParseException(
                    String.valueOf(e.getMessage()).contains("X.509")
                            ? "has a key whose certificates (x5c) cannot be read, or are another key's"
                            : "is not a valid JWK Set, such as {\"keys\": [{\"kty\": \"EC\", ...}]}",
                    0);
        }
        if (all.stream().anyMatch(JWK::isPrivate)) {
            throw new ParseException("holds a private or secret key; give only the verifier's public keys", 0);
        }
        List<Key> keys = new ArrayList<>();
        for (JWK key : all) {
            if (key instanceof ECKey ec && Curve.P_384.equals(ec.getCurve()) && signs(ec)) {
                keys.add(key(ec, certificates));
            }
        }
        if (keys.isEmpty() || keys.size() > MAX_KEYS) {
            throw new ParseException("has " + keys.size() + " P-384 signing keys, not 1 to " + MAX_KEYS, 0);
        }
        Keys parsed = new Keys(keys);
        if (parsed.thumbprints.isEmpty()) {
            throw new ParseException(
                    "has no key that can be trusted: the first "
                            + keys.getFirst().validity.fault(),
                    0);
        }
        return parsed;
    }

    private static boolean signs(ECKey key) {
        return key.getKeyUse() == null || key.getKeyUse().equals(KeyUse.SIGNATURE);
    }

    private static Key key(ECKey key, Certificates certificates) throws ParseException {
        try {
            return new Key(
                    key.getKeyID(),
                    key.computeThumbprint().toString(),
                    new ECDSAVerifier(key),
                    certificates.of(requireNonNullElse(key.getParsedX509CertChain(), List.of())));
        } catch (JOSEException e) {
            throw new ParseException("has a key that cannot be used: " + e.getMessage(), 0);
        }
    }

    @Override
    public Keys known() {
        return this;
    }

    /** Returns the RFC 7638 thumbprint of each whose certificates are sound. */
    public SortedSet<String> thumbprints() {
        return Collections.unmodifiableSortedSet(thumbprints);
    }

    /** Returns false if a token names a key that is not among these. */
    boolean hasKeyOf(String compact) {
        try {
            return !named(JWSObject.parse(compact).getHeader().getKeyID()).isEmpty();
        } catch (ParseException | RuntimeException _) {
            return true;
        }
    }

    private List<Key> named(@Nullable String id) {
        return keys.stream()
                .filter(key -> id == null || key.id == null || id.equals(key.id))
                .toList();
    }

    Keys only(String thumbprint) {
        return new Keys(
                keys.stream().filter(key -> key.thumbprint.equals(thumbprint)).toList());
    }

    /** Returns the claims of a compact JWS that one of these keys has signed. Messages call it by the name. */
    Token verify(String name, String compact, long nowMillis) throws RejectedException {
        JWSObject token;
        try {
            token = JWSObject.parse(compact);
        } catch (ParseException | RuntimeException e) {
            throw new RejectedException(name + " is not a signed JWT");
        }
        JWSAlgorithm algorithm = token.getHeader().getAlgorithm();
        if (!JWSAlgorithm.ES384.equals(algorithm)) {
            throw new RejectedException(name + " is signed with " + Words.quote(algorithm.getName()) + ", not ES384");
        }
        String id = token.getHeader().getKeyID();
        List<Key> named = named(id);
        if (id != null && named.isEmpty()) {
            throw new RejectedException(name + " is signed by the key " + Words.quote(id) + ", which is not trusted");
        }
        for (Key key : named) {
            if (isSigned(token, key)) {
                requireValid(name, key.validity, nowMillis);
                Map<String, Object> claims = token.getPayload().toJSONObject();
                if (claims == null) {
                    throw new RejectedException(name + " does not hold a JSON object with each claim once");
                }
                return new Token(name, key.thumbprint, claims);
            }
        }
        throw new RejectedException(name + " has a signature that no trusted key made");
    }

    private static void requireValid(String name, Certificates.Validity key, long nowMillis) throws RejectedException {
        if (key.fault() != null) {
            throw new RejectedException(name + " is signed by a key that " + key.fault());
        }
        if (nowMillis > key.untilMillis() || nowMillis + TokenCheck.SKEW_MILLIS < key.fromMillis()) {
            throw new RejectedException(name + " is signed by a key whose certificates are valid only from "
                    + Instant.ofEpochMilli(key.fromMillis()) + " to " + Instant.ofEpochMilli(key.untilMillis()));
        }
    }

    private static boolean isSigned(JWSObject token, Key key) {
        try {
            return token.verify(key.verifier);
        } catch (JOSEException unverifiable) {
            return false;
        }
    }
}
