package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdgate.testkit.LlamaCpp;
import dev.holdgate.testkit.OpenAiClient;
import dev.holdgate.testkit.OpenAiClient.AfterFirst;
import dev.holdgate.testkit.OpenAiClient.Call;
import dev.holdgate.testkit.Site;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A real model in llama.cpp's server, confined, beside the same with no Holdgate. */
class ServeLlamaTest {
    private static final String RULES = """
              - {name: text, effect: allow, class: DATA_EXPORT, to: client, runtime: confined, logprobs: {top: 5}}
              - {name: vectors, effect: allow, class: ACCELERATOR_EGRESS, to: client, runtime: confined}
              - name: no-cities
                effect: allow
                class: DATA_EXPORT
                to: client
                tenant: screened
                logprobs: {top: 5}
                content: [{name: city, pattern: Paris, action: redact}]
            """;
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final ObjectMapper JSON = new ObjectMapper();

    private static Served served;
    private static String key;
    private static List<JsonNode> direct;

    /** With one slot and no cache, a prompt's numbers do not depend on what else is asked. */
    private static List<String> llama(String... where) {
        return Stream.of(
                        Stream.of(
                                LlamaCpp.server().toString(),
                                "-m",
                                LlamaCpp.chatModel().toString()),
                        Stream.of(
                                "--offline --no-webui --alias smol -c 512 -np 1 -t 1 --fit off --cache-ram 0 --no-cache-prompt --embeddings --pooling mean"
                                        .split(" ", -1)),
                        Stream.of(where))
                .flatMap(words -> words)
                .toList();
    }

    private static Call question(String asker) {
        return Call.chat(asker, "smol", "What is the capital of France?")
                .with("temperature", 0)
                .with("max_tokens", 8)
                .with("logprobs", true)
                .with("top_logprobs", 3);
    }

    private static List<Call> calls() {
        return List.of(
                question(key),
                Call.completion(key, "smol", "Été, 🦊🦊🦊").with("seed", 7).with("max_tokens", 9),
                Call.completion(key, "smol", "1, 2, 3,")
                        .with("temperature", 0)
                        .with("max_tokens", 20)
                        .with("stop", List.of("6")),
                Call.embedding(key, "smol", List.of("hello world", "second")).with("encoding_format", "float"));
    }

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Process bare = new ProcessBuilder(llama("--host", "127.0.0.1", "--port", Integer.toString(port)))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            served = Served.start(
                    directory,
                    RULES,
                    Stream.concat(Stream.of("--read", LlamaCpp.chatModel(), "--"), llama("--host", "{socket}").stream())
                            .toArray());
            key = served.key("acme");
            String url = "http://127.0.0.1:" + port;
            Site.await(() -> HTTP.sendAsync(
                            HttpRequest.newBuilder(URI.create(url + "/health")).build(), BodyHandlers.discarding())
                    .handle((answer, _) -> answer != null && answer.statusCode() == 200)
                    .join());
            direct = new ArrayList<>();
            for (Call call : calls()) {
                String path = call.route().equals("chat") ? "/v1/chat/completions" : "/v1/" + call.route();
                HttpRequest request = HttpRequest.newBuilder(URI.create(url + path))
                        .version(HttpClient.Version.HTTP_1_1)
                        .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(call.params())))
                        .build();
                direct.add(JSON.readTree(
                        HTTP.send(request, BodyHandlers.ofString()).body()));
            }
        } finally {
            bare.destroyForcibly();
        }
    }

    @AfterAll
    static void stop() {
        if (served != null) {
            List<ProcessHandle> children = served.process().descendants().toList();
            served.close();
            assertThat(children).isNotEmpty();
            Site.await(() ->
                    children.stream().noneMatch(child -> child.info().command().isPresent()));
        }
    }

    @ParameterizedTest
    @EnumSource
    void openAisClientsGetWhatTheyWouldWithoutHoldgate(OpenAiClient client) throws Exception {
        List<Call> calls = new ArrayList<>(calls());
        if (client == OpenAiClient.PYTHON) {
            for (int i = 0; i < 3; i++) {
                calls.set(
                        i,
                        calls.get(i).streamed(AfterFirst.READ).with("stream_options", Map.of("include_usage", true)));
            }
        }
        calls.add(question(served.key("screened")).streamed(AfterFirst.READ));
        calls.add(Call.completion(key, "smol", "word ".repeat(600)));

        List<JsonNode> results = client.call(served.url(), calls);

        for (int i = 0; i < 3; i++) {
            JsonNode choice = direct.get(i).at("/choices/0");
            // llama.cpp marks a last character that is cut short, but not in a stream, which is what Holdgate asks for.
            String whole =
                    choice.path("text").asText(choice.at("/message/content").asText());
            assertThat(results.get(i).path("text").asText())
                    .as("%s", results.get(i))
                    .isNotEmpty()
                    .isEqualTo(whole.replaceFirst("\uFFFD$", ""));
            for (String count : List.of("/usage/prompt_tokens", "/usage/completion_tokens")) {
                assertThat(results.get(i).at(count)).isEqualTo(direct.get(i).at(count));
            }
        }
        JsonNode tokens = direct.getFirst().at("/choices/0/logprobs/content");
        for (String field : List.of("token", "logprob")) {
            assertThat(results.getFirst().path("tokens").findValues(field))
                    .hasSize(8 * 4)
                    .isEqualTo(tokens.findValues(field));
        }
        assertThat(results.get(3).at("/bodies/0/data").findValues("embedding"))
                .hasSize(2)
                .isEqualTo(direct.get(3).findValues("embedding"));
        assertThat(results.get(4).path("text").asText()).startsWith("The capital of France is [REDACTED]");
        assertThat(results.get(4).toString()).doesNotContain("Paris");
        assertThat(results.get(5).at("/error/code").asText()).isEqualTo("context_length_exceeded");
    }

    @Test
    void aCrashInMidAnswerIsAnErrorAndTheNextRequestIsServed() throws Exception {
        HttpResponse<Stream<String>> open = HTTP.send(
                served.chat(key, "smol", "Tell a long story.", ",'stream':true,'temperature':0"),
                BodyHandlers.ofLines());

        served.process()
                .descendants()
                .filter(child -> child.info().command().orElse("").endsWith("llama-server"))
                .forEach(ProcessHandle::destroyForcibly);

        assertThat(String.join("", open.body().toList()))
                .contains("model_server_failed")
                .doesNotContain("[DONE]", "\"stop\"");
        assertThat(HTTP.send(served.chat(key, "smol", "Hi", ",'max_tokens':1"), BodyHandlers.ofString())
                        .statusCode())
                .isEqualTo(200);
        assertThat(served.log()).doesNotContain("story");
    }
}
