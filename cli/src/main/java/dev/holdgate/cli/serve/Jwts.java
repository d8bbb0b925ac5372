package dev.holdgate.cli.serve;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks JSON Web Tokens against one issuer's keys. Any thread may call. */
public final class Jwts {
    private static final int CLOCK_SKEW_SECONDS = 5;
    private static final int FETCH_MILLIS = 5000;
    private static final int MAX_JWKS_BYTES = 1 << 20;
    private static final String NOT_SIGNED = "The token is no JWT that one of the issuer's keys has signed.";

    private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
    private final String issuer;
    private final String audience;
    private volatile boolean unreachable;

    /**
     * Reads the keys once, so that a mistake shows at the start.
     *
     * @param jwks a file, or a URL of HTTPS or of HTTP on loopback
     */
    public Jwts(String jwks, String issuer, String audience) throws IOException {
        this.issuer = issuer;
        this.audience = audience;
        Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
        algorithms.addAll(JWSAlgorithm.Family.EC);
        processor.setJWSKeySelector(new JWSVerificationKeySelector<>(
                algorithms, jwks.contains("://") ? remote(URI.create(jwks)) : file(Path.of(jwks))));
        processor.setJWSTypeVerifier(new DefaultJOSEObjectTypeVerifier<>(
                JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), new JOSEObjectType("application/at+jwt"), null));
        DefaultJWTClaimsVerifier<SecurityContext> claims = new DefaultJWTClaimsVerifier<>(null, Set.of());
        claims.setMaxClockSkew(CLOCK_SKEW_SECONDS);
        processor.setJWTClaimsSetVerifier(claims);
    }

    private static JWKSource<SecurityContext> remote(URI url) throws IOException {
        if (url.getHost() == null
                || !("https".equals(url.getScheme())
                        || ("http".equals(url.getScheme())
                                && InetAddress.getByName(url.getHost()).isLoopbackAddress()))) {
            throw new IOException("the JWKS is a file, or a URL of HTTPS or of HTTP on loopback");
        }
        DefaultResourceRetriever retriever = new DefaultResourceRetriever(FETCH_MILLIS, FETCH_MILLIS, MAX_JWKS_BYTES);
        try {
            var _ = parse(retriever.retrieveResource(url.toURL()).getContent(), url.getHost());
        } catch (IOException e) {
            throw new IOException("the JWKS cannot be fetched: " + e, e);
        }
        return JWKSourceBuilder.create(url.toURL(), retriever)
                .refreshAheadCache(false)
                .retrying(true)
                .outageTolerant(true)
                .build();
    }

    private static JWKSource<SecurityContext> file(Path file) throws IOException {
        ChangingFiles<JWKSet> keys = new ChangingFiles<>(List.of(file), () -> parse(Pem.text(file), file.toString()));
        return (selector, _) -> selector.select(keys.get());
    }

    private static JWKSet parse(String text, String source) throws IOException {
        try {
            return JWKSet.parse(text).toPublicJWKSet();
        } catch (ParseException | RuntimeException e) {
            throw new IOException(source + " has no JWKS, which is a JSON object with 'keys'", e);
        }
    }

    /**
     * Returns the claims of a token that is signed by the issuer, for the audience, and in date.
     *
     * @throws IllegalArgumentException with words for the client, if it is not
     * @throws IOException if the issuer's keys cannot be had
     */
    Map<String, Object> verify(String token) throws IOException {
        JWTClaimsSet claims;
        try {
            claims = processor.process(SignedJWT.parse(token), null);
            unreachable = false;
        } catch (KeySourceException e) {
            // Keys are not asked for again at once, whether the last answer lacked this token's key or never came.
            if (unreachable || !(e instanceof RateLimitReachedException)) {
                unreachable = true;
                throw new IOException("the JWKS cannot be fetched", e);
            }
            throw new IllegalArgumentException(NOT_SIGNED, e);
        } catch (BadJWTException e) {
            throw new IllegalArgumentException("The JWT has expired, or is not valid yet.", e);
        } catch (ParseException | BadJOSEException | JOSEException | RuntimeException e) {
            throw new IllegalArgumentException(NOT_SIGNED, e);
        }
        if (claims.getExpirationTime() == null) {
            throw new IllegalArgumentException("The JWT has no 'exp'.");
        }
        if (!issuer.equals(claims.getIssuer())) {
            throw new IllegalArgumentException("The JWT's 'iss' is not exactly this server's issuer.");
        }
        if (!claims.getAudience().contains(audience)) {
            throw new IllegalArgumentException("The JWT's 'aud' does not name this server's audience.");
        }
        return claims.getClaims();
    }
}
