package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import dev.holdgate.testkit.ScriptedModelServer;
import dev.holdgate.testkit.Site;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who may ask {@code holdgate serve}, and for how much, over TLS. */
class ServeFrontTest {
    private static final String RULES =
            "  - {name: chat, effect: allow, class: DATA_EXPORT, to: client, tenant: acme, labels: {tier: paid}}";

    private static ScriptedModelServer model;
    private static Authority root;
    private static ECKey issuerKey;
    private static HttpServer issuer;
    private static Served served;
    private static HttpClient http;
    private static String key;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        model = new ScriptedModelServer().on("hello", call -> call.say("Hello").finish());
        root = Authority.root();
        Authority server = root.issue("EC", "CN=first", 1);
        issuerKey = new ECKeyGenerator(Curve.P_256).keyID("k").generate();
        issuer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            try (exchange) {
                exchange.getResponseBody()
                        .write(new JWKSet(issuerKey).toString().getBytes(UTF_8));
            }
        });
        issuer.start();
        Run added = Run.holdgate(
                "client", "add", "--state", directory.resolve("state"), "--tenant", "acme", "--label", "tier=paid");
        assertThat(added.out()).hasLineCount(1);
        key = added.out().strip();
        Path pem = Authority.pem(
                directory.resolve("server.pem"),
                server.certificate(),
                new JcaPKCS8Generator(server.keys().getPrivate(), null).generate());
        served = Served.start(
                directory,
                RULES,
                "--upstream",
                model.url(),
                "--client-timeout",
                "4s",
                "--grace",
                "5s",
                "--tls-cert",
                pem,
                "--tls-key",
                pem,
                "--client-ca",
                Authority.pem(directory.resolve("ca.pem"), root.certificate()),
                "--jwks",
                "http://127.0.0.1:" + issuer.getAddress().getPort(),
                "--issuer",
                "idp",
                "--audience",
                "models",
                "--tenant-claim",
                "org",
                "--label-claim",
                "tier=plan");
        http = client(null);
    }

    /** An answer that is open at the signal finishes or is told why not, and no new one starts. */
    @AfterAll
    static void stop() throws Exception {
        CompletableFuture<Boolean> stopping = new CompletableFuture<>();
        model.on("endless", call -> call.say("One ").awaitHangUp());
        model.on("slow", call -> {
            call.say("One ");
            stopping.join();
            call.say("two").finish();
        });
        try (Served _ = served;
                ScriptedModelServer _ = model) {
            HttpResponse<Stream<String>> open =
                    http.send(served.chat(key, "m", "slow", ",'stream':true"), BodyHandlers.ofLines());
            HttpResponse<Stream<String>> endless =
                    http.send(served.chat(key, "m", "endless", ",'stream':true"), BodyHandlers.ofLines());
            served.process().destroy();
            while (get("/health").statusCode() == 200) {
                Thread.sleep(10);
            }
            assertThat(status(http, key)).isEqualTo(503);
            stopping.complete(true);

            assertThat(String.join("", open.body().toList())).contains("two").endsWith("[DONE]");
            assertThat(String.join("", endless.body().toList()))
                    .contains("The server is stopping.")
                    .doesNotContain("[DONE]");
            served.process().waitFor();
            assertThat(served.holdgate("audit", "list")).containsOnlyOnce("serve:stopping");
            assertThat(served.holdgate("audit", "verify")).contains("intact");
            assertThat(served.log()).doesNotContain(key, "Exception", "OutOfMemory");
        } finally {
            issuer.stop(0);
        }
    }

    private static HttpClient client(Authority presented) throws Exception {
        return HttpClient.newBuilder().sslContext(root.clientContext(presented)).build();
    }

    private static HttpResponse<String> get(String path) throws Exception {
        return http.send(served.request("none", path).build(), BodyHandlers.ofString());
    }

    private static int status(HttpClient client, String bearer) throws Exception {
        return client.send(served.chat(bearer, "m", "hello", ""), BodyHandlers.discarding())
                .statusCode();
    }

    private static Socket connect() throws Exception {
        return root.clientContext(null)
                .getSocketFactory()
                .createSocket(
                        InetAddress.getLoopbackAddress(),
                        URI.create(served.url()).getPort());
    }

    private static byte[] head(long length) {
        return ("POST /v1/chat/completions HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer " + key + "\r\nContent-Length: "
                        + length + "\r\n\r\n")
                .getBytes(UTF_8);
    }

    @Test
    void aKeyIsStoredAsAHashNamedInTheReceiptAndRefusedOnceRemoved() throws Exception {
        String added = served.holdgate("client", "add", "--tenant", "acme", "--label", "tier=paid")
                .strip();
        String id = added.split("_", 3)[1];
        HttpResponse<String> answer = http.send(served.chat(added, "m", "hello", ""), BodyHandlers.ofString());

        assertThat(answer.body()).contains("Hello");
        assertThat(served.holdgate("client", "list"))
                .containsPattern(id + " .* acme  tier=paid")
                .doesNotContain(added);
        assertThat(served.directory().resolve("state/clients/" + id)).content().doesNotContain(added.split("_", 3)[2]);
        served.holdgate("audit", "checkpoint");
        String act = Run.jsonLines(served.holdgate(
                        "audit",
                        "list",
                        "--json",
                        "--request",
                        answer.headers().firstValue("X-Request-Id").orElseThrow()))
                .getFirst()
                .path("act")
                .asText();
        Path receipt = served.directory().resolve("answer.receipt");
        served.holdgate("audit", "receipt", act, "--out", receipt);
        assertThat(Run.holdgate(
                                "receipt",
                                "verify",
                                receipt,
                                "--key",
                                served.holdgate("keys", "export").strip())
                        .out())
                .containsPattern("key " + id + " at 127.0.0.1:\\d+ over TLS");

        assertThat(List.of(
                        status(http, served.key("beta")),
                        status(http, added.substring(0, added.length() - 4) + "0000"),
                        status(http, "hg_../keys")))
                .containsExactly(403, 401, 401);
        served.holdgate("client", "remove", id);
        assertThat(status(http, added)).isEqualTo(401);
        Run.holdgate("client", "remove", id, "--state", served.directory().resolve("state"))
                .assertFailed(2, "no such key");
    }

    @SuppressWarnings("JavaUtilDate") // Nimbus takes nothing else.
    private static JWTClaimsSet.Builder claims(int seconds) {
        return new JWTClaimsSet.Builder()
                .issuer("idp")
                .audience("models")
                .subject("kim")
                .claim("org", "acme")
                .claim("plan", "paid")
                .expirationTime(Date.from(Instant.now().plusSeconds(seconds)));
    }

    private static String signed(JWTClaimsSet.Builder claims, ECKey with) throws Exception {
        SignedJWT jwt = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(with.getKeyID()).build(), claims.build());
        jwt.sign(new ECDSASigner(with));
        return jwt.serialize();
    }

    @Test
    void aJwtMustBeSignedByTheIssuerForThisAudienceAndInDate() throws Exception {
        SignedJWT withPublicKey = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.HS256).keyID("k").build(),
                claims(600).build());
        withPublicKey.sign(new MACSigner(issuerKey.toECPublicKey().getEncoded()));
        List<String> refused = new ArrayList<>(List.of(
                signed(claims(-10), issuerKey),
                signed(claims(600).expirationTime(null), issuerKey),
                signed(claims(600).audience("other"), issuerKey),
                signed(claims(600).issuer("other"), issuerKey),
                signed(claims(600).claim("org", null), issuerKey),
                signed(claims(600).claim("org", "acme "), issuerKey),
                signed(claims(600).claim("plan", List.of("paid")), issuerKey),
                new PlainJWT(claims(600).build()).serialize(),
                withPublicKey.serialize(),
                "a.b.c"));
        for (String id : List.of("k", "x", "y", "z")) {
            refused.add(signed(
                    claims(600), new ECKeyGenerator(Curve.P_256).keyID(id).generate()));
        }

        for (String token : refused) {
            assertThat(status(http, token)).as(token).isEqualTo(401);
        }
        assertThat(http.send(served.chat(refused.getFirst(), "m", "hello", ""), BodyHandlers.ofString())
                        .body())
                .contains("has expired");
        assertThat(status(http, signed(claims(600), issuerKey))).isEqualTo(200);
        assertThat(status(http, signed(claims(600).claim("plan", "free"), issuerKey)))
                .isEqualTo(403);
    }

    @Test
    void aCertificateGivesTheTenantAndTheLabelsIfTheAuthorityIssuedIt() throws Exception {
        String subject = "CN=acme,OU=tier\\=paid";

        assertThat(status(client(root.issue("EC", subject, 1)), "unused")).isEqualTo(200);
        assertThat(status(client(root.issue("EC", "CN=acme", 1)), key)).isEqualTo(403);
        assertThat(status(client(root.issue("EC", "O=acme", 1)), "unused")).isEqualTo(401);
        for (Authority unknown : List.of(Authority.root().issue("EC", subject, 1), root.issue("EC", subject, -1))) {
            assertThatThrownBy(() -> status(client(unknown), "unused")).isInstanceOf(IOException.class);
        }
    }

    @Test
    void aRenewedCertificateIsTakenUp() throws Exception {
        Authority renewed = root.issue("RSA", "CN=second", 1);
        Files.move(
                Authority.pem(served.directory().resolve("next"), renewed.keys().getPrivate(), renewed.certificate()),
                served.directory().resolve("server.pem"),
                StandardCopyOption.ATOMIC_MOVE);

        while (!client(null)
                .send(served.request("none", "/health").build(), BodyHandlers.discarding())
                .sslSession()
                .orElseThrow()
                .getPeerCertificates()[0]
                .equals(renewed.certificate())) {
            Thread.sleep(200);
        }
        assertThat(status(client(null), key)).isEqualTo(200);
    }

    @Test
    void aClientThatLeavesCancelsItsRequestUnderTlsToo() throws Exception {
        CompletableFuture<ScriptedModelServer.Call> asked = new CompletableFuture<>();
        model.on("silent", call -> {
            asked.complete(call);
            call.awaitHangUp();
        });
        byte[] body = Served.chatBody("m", "silent", "").getBytes(UTF_8);

        try (Socket socket = connect()) {
            socket.getOutputStream().write(head(body.length));
            socket.getOutputStream().write(body);
            asked.join();
        }

        Site.await(asked.join()::isOver);
    }

    @Test
    void hugeDeepAndSlowRequestsAreRefusedAndOthersAreServed() throws Exception {
        Socket slow = connect();
        slow.getOutputStream().write(head(1000));
        try (Socket huge = connect()) {
            huge.getOutputStream().write(head(1L << 40));
            assertThat(new String(huge.getInputStream().readNBytes(12), UTF_8)).endsWith("413");
        }
        byte[] tooMany = ("[" + "{},".repeat(2_000_000) + "{}]").getBytes(UTF_8);
        byte[] longest = Served.chatBody("m", "hello " + "€".repeat(10) + "x".repeat(8_000_000), "")
                .getBytes(UTF_8);
        List<CompletableFuture<Integer>> large = new ArrayList<>();
        for (byte[] body : List.of(
                tooMany, tooMany, longest, longest, "[".repeat(1_000_000).getBytes(UTF_8), new byte[9 << 20])) {
            HttpRequest unsized = served.request(key, "/v1/chat/completions")
                    .POST(HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))
                    .build();
            large.add(http.sendAsync(unsized, BodyHandlers.discarding())
                    .handle((response, _) -> response == null ? 0 : response.statusCode()));
        }

        assertThat(status(http, key)).isEqualTo(200);
        assertThat(large).extracting(CompletableFuture::join).isSubsetOf(0, 200, 400, 413, 429);
        assertThatThrownBy(() -> {
                    while (true) {
                        slow.getOutputStream().write(' ');
                        Thread.sleep(100);
                    }
                })
                .isInstanceOf(IOException.class);
        HttpRequest.Builder alone = served.request(key, "/v1/chat/completions");
        assertThat(http.send(
                                alone.POST(HttpRequest.BodyPublishers.ofByteArray(longest))
                                        .build(),
                                BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(200);
        assertThat(http.send(
                                alone.POST(HttpRequest.BodyPublishers.ofString("[".repeat(100_000)))
                                        .build(),
                                BodyHandlers.ofString())
                        .body())
                .contains("nested");
    }

    @Test
    void itHasProbesAndMetricsAndNoOtherRoutes() throws Exception {
        status(http, key);

        assertThat(List.of(get("/health"), get("/health/live"), get("/slots"), get("/v1/models")))
                .extracting(HttpResponse::statusCode)
                .containsExactly(200, 200, 404, 401);
        assertThat(get("/metrics").body()).contains("holdgate_ready 1").doesNotContain("acme");
    }

    @Test
    void itIsNotReadyWhileThePolicyLacksItsDestination() throws Exception {
        Files.writeString(
                served.directory().resolve("policy.yaml"),
                "version: 1\ndestinations: {users: {type: caller}}\nrules:\n" + RULES.replace("client", "users"));
        served.holdgate("policy", "reload");
        List<Integer> statuses = List.of(get("/health").statusCode(), status(http, key));
        Served.write(served.directory(), RULES);
        served.holdgate("policy", "reload");

        assertThat(statuses).containsOnly(503);
        assertThat(status(http, key)).isEqualTo(200);
    }

    @Test
    void aMistakeInTheOptionsStopsItWithTheCause(@TempDir Path directory) throws Exception {
        Served.write(directory, RULES);
        Path pem = served.directory().resolve("server.pem");
        Path ca = served.directory().resolve("ca.pem");
        Map<String, List<Object>> mistakes = Map.of(
                "need TLS", List.of("--to", "client", "--listen", "0.0.0.0:0", "--upstream", model.url()),
                "either", List.of("--to", "client", "--listen", 0),
                "type caller", List.of("--to", "other", "--listen", 0, "--upstream", model.url()),
                "URL is like", List.of("--to", "client", "--listen", 0, "--upstream", "127.0.0.1:1"),
                "no private key",
                        List.of(
                                "--to",
                                "client",
                                "--listen",
                                0,
                                "--upstream",
                                model.url(),
                                "--tls-cert",
                                pem,
                                "--tls-key",
                                ca),
                "is not the",
                        List.of(
                                "--to",
                                "client",
                                "--listen",
                                0,
                                "--upstream",
                                model.url(),
                                "--tls-cert",
                                ca,
                                "--tls-key",
                                pem),
                "no JWKS",
                        List.of(
                                "--to",
                                "client",
                                "--listen",
                                0,
                                "--upstream",
                                model.url(),
                                "--jwks",
                                ca,
                                "--issuer",
                                "i",
                                "--audience",
                                "a"));

        mistakes.forEach((cause, options) -> {
            Run run = Run.holdgate(Stream.concat(
                            Stream.of(
                                    "serve",
                                    "--policy",
                                    directory.resolve("policy.yaml"),
                                    "--state",
                                    directory.resolve("state")),
                            options.stream())
                    .toArray());
            run.assertExited(2);
            assertThat(run.err()).contains(cause);
        });
    }
}
