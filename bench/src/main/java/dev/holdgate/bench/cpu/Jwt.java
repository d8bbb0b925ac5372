package dev.holdgate.bench.cpu;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.holdgate.bench.Workload;
import java.lang.foreign.ValueLayout;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.text.ParseException;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * A token that says of a payload what Holdgate's authority says of an act. Each side hashes the payload, as the PED's
 * and the sink's measurements do. It has no policy, log, replay check or copy.
 *
 * <p>It is Nimbus's HS256, with the 14 claims that authority has. Most of its time goes on Base64 and JSON, so a token
 * with fewer claims would be a harder baseline.
 */
@State(Scope.Thread)
public class Jwt {
    private static final JWSHeader HEADER = new JWSHeader(JWSAlgorithm.HS256);

    private final byte[] payload =
            Workload.tensor(Workload.SMALL_BYTES).memory().toArray(ValueLayout.JAVA_BYTE);
    private MessageDigest sha256;
    private final String sink = UUID.randomUUID().toString();
    private final String run = UUID.randomUUID().toString();
    private MACSigner signer;
    private MACVerifier verifier;
    private long sequence;

    @Setup
    public void open() throws JOSEException, NoSuchAlgorithmException {
        sha256 = MessageDigest.getInstance("SHA-256");
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        signer = new MACSigner(key);
        verifier = new MACVerifier(key);
    }

    @Benchmark
    public JWTClaimsSet mintAndVerify() throws JOSEException, ParseException {
        return verify(mint());
    }

    private String mint() throws JOSEException {
        sequence++;
        SignedJWT token = new SignedJWT(
                HEADER,
                new JWTClaimsSet.Builder()
                        .claim("sha256", digest())
                        .claim("evidence", 3 * sequence)
                        .jwtID(Long.toString(sequence))
                        .claim("exp", System.currentTimeMillis() / 1000 + 60)
                        .claim("policy_epoch", 1)
                        .claim("revocation_epoch", 0)
                        .claim("class", "ACCELERATOR_EGRESS")
                        .claim("purpose", "search")
                        .claim("bytes", payload.length)
                        .claim("to", "client")
                        .claim("mantissa_bits", 23)
                        .claim("holder", sequence)
                        .audience(sink)
                        .claim("run", run)
                        .build());
        token.sign(signer);
        return token.serialize();
    }

    private JWTClaimsSet verify(String text) throws JOSEException, ParseException {
        SignedJWT token = SignedJWT.parse(text);
        JWTClaimsSet claims = token.getJWTClaimsSet();
        if (!token.verify(verifier)
                || !claims.getAudience().contains(sink)
                || claims.getExpirationTime().toInstant().toEpochMilli() < System.currentTimeMillis()
                || !digest().equals(claims.getStringClaim("sha256"))) {
            throw new IllegalStateException("the token does not verify");
        }
        return claims;
    }

    private String digest() {
        return Base64URL.encode(sha256.digest(payload)).toString();
    }
}
