package dev.holdgate.ped.internal.policy;

import static dev.holdgate.ped.internal.policy.Acts.SEARCH;
import static dev.holdgate.ped.internal.policy.Acts.act;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.util.Base64;
import com.sun.net.httpserver.HttpServer;
import dev.holdgate.Attestation;
import dev.holdgate.Refusal;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.internal.policy.attestation.TrustedVerifier;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V3TBSCertificateGenerator;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Keys as NVIDIA publishes them: each with a certificate of its own for half a day, under an intermediate with no root. */
class AttestationKeysTest extends PolicyFiles {
    private static final long NOW = HandClock.START_SECONDS;
    private static final long HALF_A_DAY = 12 * 3600;
    private static final ECKey INTERMEDIATE = Tokens.key(Curve.P_384, "intermediate");
    private static final Base64 INTERMEDIATE_CERTIFICATE =
            certificate(INTERMEDIATE, Tokens.key(Curve.P_384, "root"), NOW + 100 * HALF_A_DAY);
    private static final ECKey FIRST = certified("first", INTERMEDIATE, INTERMEDIATE_CERTIFICATE);
    private static final ECKey SECOND = certified("second", INTERMEDIATE, INTERMEDIATE_CERTIFICATE);

    private final HandClock clock = new HandClock();
    private final AtomicInteger fetches = new AtomicInteger();
    private volatile String published = setOf(FIRST);
    private volatile int status = 200;
    private HttpServer server;

    private static Base64 certificate(ECKey subject, ECKey issuer, long untilSeconds) {
        try {
            AlgorithmIdentifier algorithm = new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA384);
            V3TBSCertificateGenerator fields = new V3TBSCertificateGenerator();
            fields.setSerialNumber(new ASN1Integer(1));
            fields.setSignature(algorithm);
            fields.setIssuer(new X500Name("CN=" + issuer.getKeyID()));
            fields.setSubject(new X500Name("CN=" + subject.getKeyID()));
            fields.setStartDate(new Time(Date.from(Instant.ofEpochSecond(NOW - 600))));
            fields.setEndDate(new Time(Date.from(Instant.ofEpochSecond(untilSeconds))));
            fields.setSubjectPublicKeyInfo(
                    SubjectPublicKeyInfo.getInstance(subject.toPublicKey().getEncoded()));
            boolean isAuthority = subject.getKeyID().equals("intermediate");
            fields.setExtensions(new Extensions(
                    new Extension(Extension.basicConstraints, true, new BasicConstraints(isAuthority).getEncoded())));
            TBSCertificate signed = fields.generateTBSCertificate();
            Signature signature = Signature.getInstance("SHA384withECDSA");
            signature.initSign(issuer.toPrivateKey());
            signature.update(signed.getEncoded());
            return Base64.encode(
                    new DERSequence(new ASN1Encodable[] {signed, algorithm, new DERBitString(signature.sign())})
                            .getEncoded());
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private static ECKey certified(String id, ECKey issuer, Base64 issuersCertificate) {
        ECKey key = Tokens.key(Curve.P_384, id);
        return new ECKey.Builder(key)
                .x509CertChain(List.of(certificate(key, issuer, NOW + HALF_A_DAY), issuersCertificate))
                .build();
    }

    private static String setOf(JWK... keys) {
        return new JWKSet(List.of(keys)).toString();
    }

    @BeforeEach
    void publish() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            fetches.incrementAndGet();
            try (exchange) {
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody().write(published.getBytes(UTF_8));
            }
        });
        server.start();
        Files.writeString(
                directory.resolve("ca.pem"),
                "-----BEGIN CERTIFICATE-----\r\n" + INTERMEDIATE_CERTIFICATE + "\r\n-----END CERTIFICATE-----\r\n");
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private static String naming(String keys) {
        return text(allow("attested", "attestation: required")) + "verifier: {issuer: '" + Tokens.ISSUER + "', keys: "
                + keys + "}\n";
    }

    private Policy fetching(String more) {
        return Policy.load(
                write(naming("'http://127.0.0.1:" + server.getAddress().getPort() + "/jwks.json'" + more)));
    }

    private Attestation attest(Policy policy, ECKey key) {
        Tokens tokens = Tokens.of(clock.wallMillis() / 1000, "a");
        tokens.overallKey = key;
        tokens.gpuKey = key;
        return Attestation.of(TrustedVerifier.appraise(
                policy.verifier(), tokens.bundle(), HexFormat.of().parseHex(Tokens.NONCE), clock));
    }

    private String failure(Policy policy, ECKey key) {
        return attest(policy, key).failure().orElse("approved");
    }

    @Test
    void aNewKeyIsFetchedWhenATokenNamesItButNotForEveryToken() throws Refusal {
        Policy policy = fetching("");
        assertThat(fetches).hasValue(0);
        Acts act = act(SEARCH.devices(List.of("a")).attestation(attest(policy, FIRST)));
        assertThat(failure(policy, SECOND)).contains("'second', which is not trusted");
        assertThat(fetches).hasValue(1);

        published = setOf(SECOND, FIRST);
        clock.advance(Duration.ofSeconds(5));

        assertThat(List.of(failure(policy, SECOND), failure(policy, FIRST))).containsOnly("approved");
        assertThat(fetches).hasValue(2);
        assertThat(allowedBy(policy, act)).containsExactly("attested");
        Policy reloaded = fetching("");
        assertDenied(reloaded, act, "EF-050", "attestation:untrusted", "key");
        reloaded.verifier().inherit(policy.verifier());
        assertThat(allowedBy(reloaded, act)).as("after a reload").containsExactly("attested");
    }

    @Test
    void aKeyThatIsNoLongerPublishedStopsCounting() {
        Policy policy = fetching("");
        Acts act = act(SEARCH.devices(List.of("a")).attestation(attest(policy, FIRST)));

        published = setOf(SECOND);
        clock.advance(Duration.ofMinutes(15));

        assertThat(failure(policy, FIRST)).contains("not trusted");
        assertDenied(policy, act, "EF-050", "attestation:untrusted", "key");
    }

    @Test
    void theLastKeysServeThroughAnOutageUntilTheirCertificatesExpire() {
        Policy policy = fetching("");
        assertThat(failure(policy, FIRST)).isEqualTo("approved");
        status = 503;
        clock.advance(Duration.ofHours(11));
        assertThat(failure(policy, FIRST)).isEqualTo("approved");
        assertThat(failure(policy, SECOND)).contains("cannot be fetched", "503");

        clock.advance(Duration.ofHours(2));

        assertThat(failure(policy, FIRST))
                .contains(
                        "certificates are valid only",
                        Instant.ofEpochSecond(NOW + HALF_A_DAY).toString());
    }

    @Test
    void aKeyNeedsASoundChainAndOneThatLeadsToTheCa() {
        ECKey impostor = Tokens.key(Curve.P_384, "intermediate");
        ECKey forged = certified("forged", impostor, INTERMEDIATE_CERTIFICATE);
        ECKey foreign = certified("foreign", impostor, certificate(impostor, impostor, NOW + HALF_A_DAY));
        published = setOf(FIRST, forged, foreign, Tokens.TRUSTED);
        Policy open = fetching("");
        Policy pinned = fetching(", ca: ca.pem");

        assertThat(failure(open, forged)).contains("certificates that are not sound");
        assertThat(List.of(failure(open, foreign), failure(pinned, FIRST))).containsOnly("approved");
        assertThat(failure(pinned, forged)).contains("do not lead to one in 'ca'");
        assertThat(failure(pinned, foreign)).contains("do not lead to one in 'ca'");
        assertThat(failure(pinned, Tokens.TRUSTED)).contains("has no certificates");
    }

    @Test
    void aFileOfKeysIsCheckedAlikeAndIsRefreshedWithinAnEpoch() throws IOException {
        Path keys = Files.writeString(directory.resolve("keys.json"), setOf(FIRST));
        Path file = write(naming("keys.json, ca: ca.pem"));
        try (EmbeddedPed ped = EmbeddedPed.open(file, directory.resolve("state"))) {
            Files.writeString(keys, setOf(SECOND));

            assertThat(ped.reload()).isEqualTo(1);
        }
        assertThat(failure(Policy.load(file), SECOND)).isEqualTo("approved");
        Files.writeString(
                keys,
                setOf(SECOND)
                        .replace(
                                SECOND.getX509CertChain().getFirst().toString(),
                                FIRST.getX509CertChain().getFirst().toString()));
        assertThat(onlyProblem(naming("keys.json")).message()).contains("another key's");
    }

    @Test
    void keysAreNotFetchedInClearFromAnotherMachine() {
        assertThat(onlyProblem(naming("'http://verifier.example/jwks.json'")).message())
                .contains("https");
        assertThat(onlyProblem(naming("'https://verifier.example/jwks.json', ca: policy.yaml"))
                        .message())
                .contains("PEM");
    }
}
