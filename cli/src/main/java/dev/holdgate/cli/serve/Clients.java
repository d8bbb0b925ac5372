package dev.holdgate.cli.serve;

import dev.holdgate.Intent;
import dev.holdgate.openai.ApiException;
import dev.holdgate.openai.Authenticator;
import dev.holdgate.openai.Client;
import dev.holdgate.openai.Credentials;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.jspecify.annotations.Nullable;

/** Turns a credential into a tenant and labels. A certificate comes first, since OpenAI's clients always send some key. */
public final class Clients implements Authenticator {
    /**
     * Where a JWT has its tenant and its labels.
     *
     * @param labelClaims the claim of each label
     */
    public record Tokens(Jwts jwts, String tenantClaim, Map<String, String> labelClaims) {}

    private static final int MAX_SUBJECT_CHARS = 256;

    private final Intent to;
    private final ApiKeys keys;
    private final @Nullable Tokens tokens;

    public Clients(Intent to, ApiKeys keys, @Nullable Tokens tokens) {
        this.to = to;
        this.keys = keys;
        this.tokens = tokens;
    }

    @Override
    @SuppressWarnings("UnusedException") // It is logged, and is no business of the client's.
    public Optional<Client> authenticate(Credentials credentials) throws ApiException {
        try {
            if (credentials.certificate().isPresent()) {
                return Optional.of(ofCertificate(credentials.certificate().get()));
            }
            String token = credentials.bearerToken().orElse("");
            if (tokens != null && token.contains(".")) {
                return Optional.of(ofClaims(tokens.jwts.verify(token), tokens));
            }
            return keys.find(token).map(key -> client("key " + key.id(), key.tenant(), key.labels()));
        } catch (IllegalArgumentException e) {
            throw ApiException.unauthorized(String.valueOf(e.getMessage()));
        } catch (CertificateException e) {
            throw ApiException.unauthorized("The certificate has expired.");
        } catch (IOException e) {
            System.getLogger("dev.holdgate")
                    .log(System.Logger.Level.WARNING, "a credential cannot be checked: " + e.getMessage());
            throw ApiException.unavailable("The credential cannot be checked now.");
        }
    }

    /** A connection or a resumed session may outlast the certificate, so its dates are checked at each request. */
    private Client ofCertificate(X509Certificate certificate) throws CertificateException {
        certificate.checkValidity();
        X500Name subject =
                X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded());
        List<String> names = values(subject, BCStyle.CN);
        if (names.size() != 1) {
            throw new IllegalArgumentException("The certificate's subject must have one CN, which is the tenant.");
        }
        Map<String, String> labels = new HashMap<>();
        for (String unit : values(subject, BCStyle.OU)) {
            String[] label = unit.split("=", 2);
            if (label.length == 2 && labels.put(label[0], label[1]) != null) {
                throw new IllegalArgumentException("The certificate's subject gives a label twice.");
            }
        }
        String serial = certificate.getSerialNumber().toString(16);
        return client("certificate " + (serial.length() % 2 == 0 ? "" : "0") + serial, names.getFirst(), labels);
    }

    private static List<String> values(X500Name subject, ASN1ObjectIdentifier type) {
        return Stream.of(subject.getRDNs(type))
                .flatMap(part -> Stream.of(part.getTypesAndValues()))
                .filter(each -> each.getType().equals(type))
                .map(each -> each.getValue() instanceof ASN1String text ? text.getString() : "")
                .toList();
    }

    private Client ofClaims(Map<String, Object> claims, Tokens tokens) {
        Map<String, String> labels = new HashMap<>();
        tokens.labelClaims.forEach((label, claim) -> {
            if (claims.get(claim) != null) {
                labels.put(label, text(claims, claim));
            }
        });
        String subject = claims.get("sub") instanceof String given ? given : "";
        String name = subject.matches("\\p{Graph}{1," + MAX_SUBJECT_CHARS + "}") ? "JWT of " + subject : "JWT";
        return client(name, text(claims, tokens.tenantClaim), labels);
    }

    private static String text(Map<String, Object> claims, String name) {
        Object claim = claims.get(name);
        if (claim instanceof String || claim instanceof Long || claim instanceof Boolean) {
            return claim.toString();
        }
        throw new IllegalArgumentException("The JWT's '" + name + "' must be there, and be no list or object.");
    }

    private Client client(String name, String tenant, Map<String, String> labels) {
        Intent intent = to.tenant(tenant);
        for (Map.Entry<String, String> label : labels.entrySet()) {
            intent = intent.label(label.getKey(), label.getValue());
        }
        return new Client(name, intent);
    }
}
