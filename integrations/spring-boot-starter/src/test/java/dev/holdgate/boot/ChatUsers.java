package dev.holdgate.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.ApplicationContext;

/** The users of a {@link ChatApplication}, with tokens that name their tenants. */
final class ChatUsers implements AutoCloseable {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Map<String, String> tokens = new ConcurrentHashMap<>();
    private final KeyPair keys;

    ChatUsers() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        keys = generator.generateKeyPair();
    }

    /** Returns the property with which Spring Security trusts their tokens. */
    String trusted(Path directory) throws IOException {
        String key = Base64.getMimeEncoder().encodeToString(keys.getPublic().getEncoded());
        return "spring.security.oauth2.resourceserver.jwt.public-key-location=file:"
                + Files.writeString(
                        directory.resolve("key.pem"),
                        "-----BEGIN PUBLIC KEY-----\n" + key + "\n-----END PUBLIC KEY-----");
    }

    /** Returns the ID of the trace that a conversation's requests are sent under. */
    static String trace(String conversation) {
        return HexFormat.of().formatHex("%-16s".formatted(conversation).getBytes(UTF_8));
    }

    CompletableFuture<HttpResponse<String>> ask(
            ApplicationContext application, String route, String tenant, String conversation, String question) {
        return ask(application, route, tenant, conversation, question, () -> {});
    }

    /** Runs something once the response's headers have come. */
    CompletableFuture<HttpResponse<String>> ask(
            ApplicationContext application,
            String route,
            String tenant,
            String conversation,
            String question,
            Runnable begun) {
        URI uri = URI.create("http://127.0.0.1:%s/%s?conversation=%s&question=%s"
                .formatted(
                        application.getEnvironment().getProperty("local.server.port"),
                        route,
                        conversation,
                        URLEncoder.encode(question, UTF_8)));
        return http.sendAsync(
                HttpRequest.newBuilder(uri)
                        .header("Authorization", "Bearer " + tokens.computeIfAbsent(tenant, this::token))
                        .header("Accept", route.equals("stream") ? "text/event-stream" : "*/*")
                        .header("traceparent", "00-" + trace(conversation) + "-0000000000000001-01")
                        .build(),
                _ -> {
                    begun.run();
                    return HttpResponse.BodySubscribers.ofString(UTF_8);
                });
    }

    /** Joins a stream's events. */
    static String text(HttpResponse<String> response) {
        return response.body()
                .lines()
                .map(line -> line.replaceFirst("^data: ?", ""))
                .collect(joining());
    }

    private String token(String tenant) {
        SignedJWT token = new SignedJWT(
                new JWSHeader(JWSAlgorithm.RS256),
                new JWTClaimsSet.Builder().subject("kim").claim("org", tenant).build());
        try {
            token.sign(new RSASSASigner(keys.getPrivate()));
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
        return token.serialize();
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
