package dev.holdgate.ped.internal.policy;

import static dev.holdgate.ped.internal.policy.Acts.SEARCH;
import static dev.holdgate.ped.internal.policy.Acts.act;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.PlainObject;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import dev.holdgate.Attestation;
import dev.holdgate.Refusal;
import dev.holdgate.data.Appraisal;
import dev.holdgate.data.Circumstances;
import dev.holdgate.internal.sink.Freshness;
import dev.holdgate.ped.internal.policy.attestation.TrustedVerifier;
import dev.holdgate.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AttestationTest extends PolicyFiles {
    private static final long NOW = HandClock.START_SECONDS;
    private static final byte[] NONCE = HexFormat.of().parseHex(Tokens.NONCE);
    private static final ECKey STRANGER = Tokens.key(Curve.P_384, "trusted");

    private final HandClock clock = new HandClock();
    private Policy policy;

    @BeforeEach
    void trustTheTestKey() throws IOException {
        Files.writeString(directory.resolve("keys.json"), Tokens.TRUSTED_KEYS);
        policy = trusting(Tokens.ISSUER, "required");
    }

    private Policy trusting(String issuer, String demand) {
        return Policy.load(write(text(allow("attested", "attestation: " + demand)) + "verifier: {issuer: '" + issuer
                + "', keys: keys.json}\n"));
    }

    private Attestation attest(String bundle) {
        return Attestation.of(TrustedVerifier.appraise(policy.verifier(), bundle, NONCE, clock));
    }

    private static Acts on(List<String> devices, Attestation... attestations) {
        return act(SEARCH.devices(devices).attestation(attestations));
    }

    private void assertRejected(String bundle, String... inReason) {
        assertDenied(policy, on(List.of("a"), attest(bundle)), "EF-050", "attestation:invalid", inReason);
    }

    @Test
    void everyDeviceOfEveryMachineMustBeApproved() throws Refusal {
        Attestation one = attest(Tokens.of(NOW, "a", "b").bundle());
        Attestation other = attest(Tokens.of(NOW, "c").bundle());

        assertThat(one.devices()).containsExactly("a", "b");
        assertThat(allowedBy(policy, on(List.of("a", "b", "c"), one, other))).containsExactly("attested");
        assertDenied(policy, on(List.of("a", "b", "c"), one), "EF-050", "attestation:partial", "'c'");
        assertDenied(policy, on(List.of(), one), "EF-050", "attested", "at least 1");
        assertDenied(policy, act(SEARCH.devices(List.of("a"))), "EF-050", "attested", "carries none");
    }

    @Test
    void aRuleCanDemandACountAndCertainVersions() throws Refusal {
        Acts pair = on(List.of("a", "b"), attest(Tokens.of(NOW, "a", "b").bundle()));

        assertThat(allowedBy(trusting(Tokens.ISSUER, "{min_devices: 2, gpu_models: GH100, gpu_drivers: 570.44}"), pair))
                .hasSize(1);
        assertDenied(trusting(Tokens.ISSUER, "{min_devices: 8}"), pair, "EF-050", "attested", "at least 8");
        assertDenied(trusting(Tokens.ISSUER, "{gpu_vbios: 97.00}"), pair, "EF-050", "attested", "96.00");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachTokenNeedsItsIssuerNonceAndTimes(boolean overall) {
        Map<String, Consumer<Map<String, Object>>> faults = Map.of(
                "'exp' is absent", claims -> claims.remove("exp"),
                "'exp' is the text", claims -> claims.put("exp", Long.toString(NOW + 3600)),
                "expired at", claims -> claims.put("exp", NOW),
                "is not valid until", claims -> claims.put("nbf", NOW + 60),
                "'nbf' is the text", claims -> claims.put("nbf", "0"),
                "'iat' is absent", claims -> claims.remove("iat"),
                "longer ago than 'max_age'", claims -> claims.put("iat", NOW - 3600),
                "'iss' is the text", claims -> claims.put("iss", "LOCAL_GPU_VERIFIER"),
                "'eat_nonce' is the text", claims -> claims.put("eat_nonce", "00".repeat(32)),
                "'eat_nonce' is absent", claims -> claims.remove("eat_nonce"));
        faults.forEach((reason, fault) -> {
            Tokens tokens = Tokens.of(NOW, "a");
            fault.accept(overall ? tokens.overall : tokens.gpu());
            assertRejected(tokens.bundle(), reason, overall ? "the overall token" : "GPU-0");
        });
    }

    @Test
    void everyClaimOfAGpuMustBeThereAndSound() {
        Stream.of(Tokens.flags(), Tokens.chains(), Stream.of("measres", "secboot", "dbgstat", "ueid", "hwmodel"))
                .flatMap(claims -> claims)
                .forEach(claim -> {
                    Tokens tokens = Tokens.of(NOW, "a");
                    tokens.gpu().put(claim, false);
                    assertRejected(tokens.bundle(), "'" + claim + "' is false");
                    tokens.gpu().remove(claim);
                    assertRejected(tokens.bundle(), "'" + claim + "' is absent");
                });
    }

    @Test
    void soMustTheOthers() {
        String chain = Tokens.chains().findFirst().orElseThrow();
        Map<String, Consumer<Tokens>> faults = Map.of(
                "'sub'", tokens -> tokens.overall.put("sub", "other"),
                "'x-nvidia-ver'", tokens -> tokens.overall.put("x-nvidia-ver", "1.0"),
                "'x-nvidia-overall-att-result'", tokens -> tokens.overall.put("x-nvidia-overall-att-result", "true"),
                "'measres'", tokens -> tokens.gpu().put("measres", "fail"),
                "'dbgstat'", tokens -> tokens.gpu().put("dbgstat", "enabled"),
                "'x-nvidia-cert-status'", tokens -> tokens.gpu().put(chain, Map.of("x-nvidia-cert-status", "expired")),
                "'x-nvidia-cert-ocsp-status'",
                        tokens -> tokens.gpu().put(chain, Map.of("x-nvidia-cert-status", "valid")),
                "'x-nvidia-attestation-warning'", tokens -> tokens.gpu().put("x-nvidia-attestation-warning", "hold"),
                "the 'ueid' of another", tokens -> tokens.gpus.put("GPU-1", tokens.gpu()),
                "is not a GPU's", tokens -> tokens.gpus.put("SWITCH-0", tokens.gpu()));
        faults.forEach((reason, fault) -> {
            Tokens tokens = Tokens.of(NOW, "a");
            fault.accept(tokens);
            assertRejected(tokens.bundle(), reason);
        });
    }

    @Test
    void onlyTheTrustedKeyAndAlgorithmCount() {
        Map<String, ECKey> signers = Map.of(
                "no trusted key made", STRANGER,
                "which is not trusted", Tokens.key(Curve.P_384, "unknown"),
                "not ES384", Tokens.key(Curve.P_256, "trusted"));
        signers.forEach((reason, key) -> {
            Tokens tokens = Tokens.of(NOW, "a");
            tokens.gpuKey = key;
            assertRejected(tokens.bundle(), reason, "GPU-0");
            tokens.overallKey = key;
            assertRejected(tokens.bundle(), reason, "the overall token");
        });
        String unsigned = new PlainObject(new Payload(Tokens.of(NOW, "a").overall)).serialize();
        assertRejected("[[\"JWT\", \"" + unsigned + "\"], {\"GPU-0\": \"x\"}]", "is not a signed JWT");
    }

    @Test
    void theDevicesTokensAreThoseThatTheOverallOneNames() {
        Tokens tokens = Tokens.of(NOW, "a", "b");
        String another = Tokens.sign(Tokens.of(NOW, "c").gpu(), Tokens.TRUSTED);

        assertRejected(tokens.bundle(signed -> signed.put("GPU-1", another)), "does not have the digest");
        assertRejected(tokens.bundle(signed -> signed.put("GPU-2", another)), "no SHA-256 digest");
        assertRejected(tokens.bundle(signed -> signed.remove("GPU-1")), "lacks the token of 'GPU-1'");
    }

    @Test
    void whatIsNoBundleIsRejected() {
        for (String text :
                List.of("", "null", "{}", "[]", "[1, 2]", "[null, null]", "[".repeat(100_000), "x".repeat(1 << 21))) {
            assertRejected(text, "the bundle");
        }
    }

    @Test
    void aBundleMayComeAsItWasSavedOrWrapped() {
        String bundle = Tokens.of(NOW, "a").bundle();

        assertThat(List.of(
                        "\uFEFF" + bundle + "\r\n",
                        "{\"detached_eat\": " + bundle + "}",
                        "[[\"JWT\", \"x\"], {\"REMOTE_GPU_CLAIMS\": " + bundle + "}]"))
                .allSatisfy(text -> assertThat(attest(text).devices()).containsExactly("a"));
    }

    @Test
    void anAttestationGoesStaleEvenIfTheWallClockIsSetBack() throws Refusal {
        Circumstances attested =
                SEARCH.attestation(attest(Tokens.of(NOW, "a").bundle())).circumstances();
        clock.advance(Duration.ofMinutes(59));
        Freshness.require(attested, clock);

        clock.advance(Duration.ofMinutes(1));
        clock.setWallSeconds(NOW);

        assertThatThrownBy(() -> Freshness.require(attested, clock))
                .hasMessageStartingWith("EF-050 (attestation:stale)");
    }

    @Test
    void withdrawingAKeyVoidsWhatItSignedButIsNoNewPolicy() throws IOException {
        Acts act = on(List.of("a"), attest(Tokens.of(NOW, "a").bundle()));
        Files.writeString(directory.resolve("keys.json"), new JWKSet(STRANGER).toString());
        Policy next = trusting(Tokens.ISSUER, "required");

        assertThat(next.digest()).isEqualTo(policy.digest());
        assertDenied(next, act, "EF-050", "attestation:untrusted", "key");
    }

    @Test
    void aFailedAppraisalGivesNvidiasReason() {
        Tokens tokens = Tokens.of(NOW, "a");
        tokens.overall.put("x-nvidia-overall-att-result", false);
        tokens.gpus.put(
                "GPU-0",
                Map.of(
                        "x-nvidia-error-details",
                        Map.of(
                                "code",
                                4007,
                                "message",
                                "INVALID_CERTIFICATE_CHAIN",
                                "description",
                                "Invalid\nCertificate")));

        assertRejected(tokens.bundle(), "GPU-0", "NVIDIA's error 4007: INVALID_CERTIFICATE_CHAIN: Invalid");
        assertThat(attest(tokens.bundle()).failure().orElseThrow()).doesNotContain("\n");
        assertRejected("{\"detached_eat\": {}, \"result_message\": \"No GPU found\"}", "said: No GPU found");
    }

    @Test
    void aFileOfKeysThatCannotServeIsAnErrorInThePolicy() throws IOException {
        String text = "version: 1\nverifier: {issuer: i, keys: keys.json}\n";
        Path keys = directory.resolve("keys.json");
        Files.writeString(keys, new JWKSet(Tokens.TRUSTED).toString(false));
        assertThat(onlyProblem(text).message())
                .contains("private")
                .doesNotContain(Tokens.TRUSTED.getD().toString());
        Files.writeString(keys, "-----BEGIN PUBLIC KEY-----");
        assertThat(onlyProblem(text).message()).contains("not a valid JWK Set");
        Files.writeString(keys, "\uFEFF" + Tokens.TRUSTED_KEYS + "\r\n");
        assertThat(Policy.load(write(text)).verifier().thumbprints()).hasSize(1);
        Files.delete(keys);
        assertThat(onlyProblem(text).message()).contains("does not exist");
    }

    @ParameterizedTest
    @CsvSource({
        "claims_local, 481858311570236547493498289839486179865867984732",
        "claims_remote, 481858311570236547493498289839486179865867984732",
        "granular_claims_local, 490457405999046854973671575630853621547794591064",
        "granular_claims_remote, 490457405999046854973671575630853621547794591064"
    })
    void nvidiasClaimsAreRead(String name, String ueid) throws IOException {
        Tokens tokens = new Tokens(vector("overall_" + name), vector("detached_" + name));
        // The samples come from different runs, so a pair does not share an issuer, a nonce and a time.
        Stream.of("iss", "eat_nonce", "iat", "nbf", "exp")
                .forEach(claim -> tokens.overall.put(claim, tokens.gpu().get(claim)));
        policy = trusting((String) tokens.gpu().get("iss"), "required");
        clock.setWallSeconds(((Number) tokens.gpu().get("iat")).longValue());
        if (name.startsWith("granular")) {
            assertRejected(tokens.bundle(), "CERTIFICATE");
            tokens.gpu().remove("x-nvidia-attestation-warning");
        }

        Attestation read = attest(tokens.bundle());

        assertThat(read.failure()).isEmpty();
        assertThat(((Appraisal.Approved) read.appraisal()).gpus())
                .containsExactly(new Appraisal.Gpu(
                        ueid,
                        "GH100 A01 GSP BROM",
                        (String) tokens.gpu().get("x-nvidia-gpu-driver-version"),
                        "96.00.9F.00.01"));
    }

    private static Map<String, Object> vector(String name) throws IOException {
        return new ObjectMapper()
                .readValue(
                        Outside.vectors("nvidia-eat")
                                .resolve("gpu/" + name + ".json")
                                .toFile(),
                        new TypeReference<>() {});
    }
}
