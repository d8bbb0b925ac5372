package dev.holdgate.example.chat;

import static dev.holdgate.example.chat.Reference.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.example.chat.transformer.Model;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** The server under its own policy, and plain HTTP calls to it. */
final class Served implements AutoCloseable {
    static final String CHAT = "/v1/chat/completions";
    static final String COMPLETIONS = "/v1/completions";

    final Site site;
    final ChatServer server;
    private final HttpClient http = HttpClient.newHttpClient();

    Served(OpenAiServer.Builder builder, Path directory, Path model, int rows, int context) throws IOException {
        site = Site.open(directory, policy());
        server = new ChatServer(builder.port(0), site.egress(), Model.load(model), model, rows, context);
    }

    static String policy() throws IOException {
        return Files.readString(Reference.HOME.resolve("policy.yaml")).replace("version: 1\n", "");
    }

    /** Returns a greedy request for the continuation of a text, or for the answer to a list of messages. */
    static ObjectNode request(Object prompt, int maxTokens) {
        return JSON.createObjectNode()
                .put("model", "demo")
                .put("temperature", 0)
                .put("max_tokens", maxTokens)
                .set(prompt instanceof String ? "prompt" : "messages", JSON.valueToTree(prompt));
    }

    CompletableFuture<HttpResponse<String>> post(String key, ObjectNode body) {
        return post(server, key, body);
    }

    private CompletableFuture<HttpResponse<String>> post(ChatServer to, String key, ObjectNode body) {
        return http.sendAsync(
                HttpRequest.newBuilder(URI.create(to.url()).resolve(body.has("prompt") ? COMPLETIONS : CHAT))
                        .header("Authorization", "Bearer " + key)
                        .header("Content-Type", "application/json")
                        .POST(BodyPublishers.ofString(body.toString()))
                        .build(),
                BodyHandlers.ofString());
    }

    CompletableFuture<JsonNode> answer(String key, ObjectNode body) {
        return answer(server, key, body);
    }

    CompletableFuture<JsonNode> answer(ChatServer from, String key, ObjectNode body) {
        return post(from, key, body).thenApply(response -> {
            assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
            try {
                return JSON.readTree(response.body());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Asks for a streamed completion with all the log probabilities, and reads none of it. */
    Socket stall(ObjectNode request) throws IOException {
        String body = request.deepCopy().put("stream", true).put("logprobs", 20).toString();
        Socket socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.connect(new InetSocketAddress(uri("/").getHost(), uri("/").getPort()));
        socket.getOutputStream().write("""
                POST /v1/completions HTTP/1.0\r
                Authorization: Bearer demo-paid\r
                Content-Type: application/json\r
                Content-Length: %d\r
                \r
                %s""".formatted(body.length(), body).getBytes(UTF_8));
        return socket;
    }

    void awaitBatch(int rows, int waiting) {
        HttpRequest metrics = HttpRequest.newBuilder(uri("/metrics")).build();
        Site.await(() -> http.sendAsync(metrics, BodyHandlers.ofString())
                .join()
                .body()
                .equals("chat_rows_in_use " + rows + "\nchat_requests_waiting " + waiting + "\n"));
    }

    private URI uri(String path) {
        return URI.create(server.url()).resolve(path);
    }

    @Override
    public void close() {
        http.close();
        server.close();
        site.awaitIdle();
        site.close();
    }
}
