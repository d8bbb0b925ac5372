package dev.holdgate.ped.internal.policy.attestation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.format.digest.Sha256;
import dev.holdgate.ped.internal.policy.wording.Words;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.cert.CertPathValidator;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.text.ParseException;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The certificate authorities that must stand behind a verifier's keys. With none, a key's chain need only be sound in itself.
 * NVIDIA's chains end at an intermediate, and it does not publish their root, so any certificate can be an authority.
 */
public record Certificates(List<X509Certificate> authorities) {
    public static final Certificates NONE = new Certificates(List.of());

    /**
     * What a key's certificates say of it.
     *
     * @param fault a clause that says why it is never to be trusted, or null
     */
    record Validity(
            long fromMillis, long untilMillis, @Nullable String fault) {}

    /** Reads certificates in PEM. The exception's message is a clause that follows the file's name. */
    @SuppressWarnings("UnusedException") // The library's message says less.
    public static Certificates parse(String pem) throws ParseException {
        try {
            List<X509Certificate> all =
                    factory().generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8))).stream()
                            .map(X509Certificate.class::cast)
                            .toList();
            if (!all.isEmpty()) {
                return new Certificates(all);
            }
        } catch (CertificateException _) {
            // It is reported below.
        }
        throw new ParseException("does not hold certificates in PEM, each from -----BEGIN CERTIFICATE-----", 0);
    }

    /** Returns the SHA-256 of each authority's key. */
    List<String> fingerprints() {
        return authorities.stream()
                .map(each -> HexFormat.of()
                        .formatHex(Sha256.newEngine().digest(each.getPublicKey().getEncoded())))
                .sorted()
                .toList();
    }

    /** Checks a key's {@code x5c}, whose first certificate is known to be that key's. */
    Validity of(List<X509Certificate> chain) {
        if (chain.isEmpty()) {
            return new Validity(
                    0, Long.MAX_VALUE, authorities.isEmpty() ? null : "has no certificates (x5c), which 'ca' demands");
        }
        long from = chain.stream()
                .mapToLong(each -> each.getNotBefore().toInstant().toEpochMilli())
                .max()
                .orElseThrow();
        long until = chain.stream()
                .mapToLong(each -> each.getNotAfter().toInstant().toEpochMilli())
                .min()
                .orElseThrow();
        List<X509Certificate> anchors = authorities.isEmpty() ? List.of(chain.getLast()) : authorities;
        List<X509Certificate> path =
                chain.stream().takeWhile(each -> !anchors.contains(each)).toList();
        try {
            PKIXParameters parameters = new PKIXParameters(
                    anchors.stream().map(each -> new TrustAnchor(each, null)).collect(Collectors.toSet()));
            parameters.setRevocationEnabled(false);
            parameters.setDate(Date.from(Instant.ofEpochMilli(from)));
            CertPathValidator.getInstance("PKIX").validate(factory().generateCertPath(path), parameters);
            return new Validity(from, until, null);
        } catch (GeneralSecurityException e) {
            String what = authorities.isEmpty() ? "are not sound" : "do not lead to one in 'ca'";
            return new Validity(
                    from,
                    until,
                    "has certificates that " + what + ": " + Words.visible(String.valueOf(e.getMessage()), 200));
        }
    }

    private static CertificateFactory factory() throws CertificateException {
        return CertificateFactory.getInstance("X.509");
    }
}
