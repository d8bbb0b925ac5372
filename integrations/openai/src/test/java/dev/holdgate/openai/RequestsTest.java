package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.Token;
import dev.holdgate.testkit.Guide;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What handlers are given, and what is refused before any is called. */
class RequestsTest {
    private static final String CHAT = "/v1/chat/completions";
    private static final String HELLO = "\"messages\":[{\"role\":\"user\",\"content\":\"hello\"}]";

    private final List<Object> handled = new CopyOnWriteArrayList<>();
    private final AtomicBoolean ready = new AtomicBoolean(true);
    private OpenAiServer server;

    @BeforeEach
    void start() throws IOException {
        server = OpenAiServer.builder()
                .authenticator(
                        Authenticator.ofKeys(Map.of("key", Intent.to("client").tenant("acme"))))
                .model("demo")
                .ready(ready::get)
                .chat((request, _) -> note(request))
                .completions((request, _) -> note(request))
                .embeddings(request -> switch (request.texts().getFirst()) {
                    case "nan" -> new Embeddings(ByteBuffer.wrap(new byte[] {-1, -1, -1, -1}), 1);
                    case "zero" -> new Embeddings(ByteBuffer.allocate(4), 1);
                    default -> throw new IllegalStateException("cannot embed " + request.texts());
                })
                .start();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private Answer note(Object request) throws ApiException {
        handled.add(request);
        throw ApiException.unavailable("Noted.");
    }

    private String send(String request) throws IOException {
        try (Wire wire = new Wire(server)) {
            return wire.send(request).response();
        }
    }

    private String post(String path, String members) throws IOException {
        return send(Wire.post("key", path, "{\"model\":\"demo\"," + members + "}"));
    }

    @Test
    void aChatArrivesWithItsMessagesItsSamplingAndTheKeysIntent() throws IOException {
        String response = post(CHAT, """
                "messages": [
                  {"role": "developer", "content": [{"type": "text", "text": "one"}, {"type": "text", "text": "two"}]},
                  {"role": "assistant", "content": "hi", "refusal": null, "annotations": [], "tool_calls": []}],
                "temperature": 0.5, "top_p": 0.25, "top_k": 40, "seed": -9007199254740993, "stop": ["a", "b"],
                "max_completion_tokens": 9.0, "logprobs": true, "top_logprobs": 3, "max_tokens": null, "audio": null,
                "n": 1, "presence_penalty": 0.0, "logit_bias": {}, "tools": [{"type": "function"}], "response_format": {"type": "text"}, "user": "u"
                """);

        assertThat(response).startsWith("HTTP/1.1 503").contains("Noted.");
        ChatRequest request = (ChatRequest) handled.getFirst();
        assertThat(request.messages())
                .containsExactly(
                        new Message(Message.Role.SYSTEM, "one\ntwo"), new Message(Message.Role.ASSISTANT, "hi"));
        assertThat(request.sampling())
                .usingRecursiveComparison()
                .isEqualTo(Sampling.random()
                        .temperature(0.5)
                        .topP(0.25)
                        .topK(40)
                        .seed(-9007199254740993L)
                        .stop(List.of("a", "b"))
                        .maxTokens(9)
                        .logprobs(3));
        String id = response.replaceFirst("(?s).*X-Request-Id: (\\w+).*", "$1");
        assertThat(request.intent())
                .isEqualTo(Intent.to("client")
                        .tenant("acme")
                        .model("demo")
                        .purpose("chat")
                        .request(id));
        assertThat(request.toString()).doesNotContain("two");
    }

    @Test
    void aCompletionHasSixteenTokensUnlessItSaysOtherwise() throws IOException {
        post("/v1/completions", "\"prompt\":[\"private\"],\"logprobs\":0,\"echo\":false,\"top_k\":-1");

        CompletionRequest request = (CompletionRequest) handled.getFirst();
        assertThat(request.prompt()).isEqualTo("private");
        assertThat(request.sampling())
                .usingRecursiveComparison()
                .isEqualTo(Sampling.random().maxTokens(16).logprobs(0));
        assertThat(request.intent().purpose()).contains("completion");
        assertThat(request.toString()).doesNotContain("private");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            chat/completions | HELLO,"n":2                                    | n
            chat/completions | HELLO,"tools":[{"type":"private"}]             | tools[0].type
            chat/completions | HELLO,"tool_choice":"required"                 | tool_choice
            chat/completions | HELLO,"logit_bias":{"5":100}                   | logit_bias
            chat/completions | HELLO,"frequency_penalty":0.1                  | frequency_penalty
            chat/completions | HELLO,"presence_penalty":"0"                   | presence_penalty
            chat/completions | HELLO,"response_format":{"type":"json_object"} | response_format
            chat/completions | HELLO,"grammar":"private"                      | grammar
            chat/completions | HELLO,"private words":1                        | (an unknown key)
            chat/completions | HELLO,"temperature":2.1                        | temperature
            chat/completions | HELLO,"temperature":"private"                  | temperature
            chat/completions | HELLO,"top_p":1e999                            | top_p
            chat/completions | HELLO,"top_k":1.5                              | top_k
            chat/completions | HELLO,"seed":9223372036854775808               | seed
            chat/completions | HELLO,"max_tokens":0                           | max_tokens
            chat/completions | HELLO,"max_tokens":1,"max_completion_tokens":2 | max_tokens
            chat/completions | HELLO,"stop":[""]                              | stop
            chat/completions | HELLO,"stop":[7]                               | stop
            chat/completions | HELLO,"top_logprobs":1                         | top_logprobs
            chat/completions | HELLO,"logprobs":true,"top_logprobs":21        | top_logprobs
            chat/completions | HELLO,"logprobs":5                             | logprobs
            chat/completions | HELLO,"stream":"true"                          | stream
            chat/completions | HELLO,"stream_options":{"other":true}          | stream_options.other
            chat/completions | "messages":[]                                  | messages
            chat/completions | "messages":["private"]                         | messages[0]
            chat/completions | "messages":[{"role":"tool","content":"a"}]     | messages[0].role
            chat/completions | "messages":[{"role":"user"}]                   | messages[0].content
            chat/completions | "messages":[{"role":"user","content":"\\ud800"}] | messages[0].content
            chat/completions | "messages":[{"role":"user","content":"a","name":"b"}] | messages[0].name
            chat/completions | "messages":[{"role":"user","content":[{"type":"image_url"}]}] | messages[0].content[0].type
            completions      | "prompt":null                                  | prompt
            completions      | "prompt":["a","b"]                             | prompt
            completions      | "prompt":[1,2]                                 | prompt
            completions      | "prompt":"a","echo":true                       | echo
            completions      | "prompt":"a","best_of":2                       | best_of
            completions      | "prompt":"a","suffix":"private"                | suffix
            completions      | "prompt":"a","logprobs":true                   | logprobs
            embeddings       | "input":["a",""]                               | input
            embeddings       | "input":"a","stream":true                      | stream
            embeddings       | "input":"zero","dimensions":2                  | dimensions
            """)
    void aBadParameterIsNamedAndItsValueIsNot(String route, String members, String param) throws IOException {
        assertThat(post("/v1/" + route, members.replace("HELLO", HELLO)))
                .startsWith("HTTP/1.1 400")
                .contains("\"message\":\"'" + param + "' ", "\"param\":\"" + param + "\"")
                .doesNotContain("private");
        assertThat(handled).isEmpty();
    }

    @Test
    void aBodyThatIsNotOneSmallJsonObjectIsRefusedAndNotQuoted() throws IOException {
        String deep = "{\"metadata\":" + "[".repeat(Json.MAX_DEPTH) + "]".repeat(Json.MAX_DEPTH) + "}";
        String wide = "{\"metadata\":[" + "0,".repeat(Json.MAX_TOKENS) + "0]}";
        for (String body : List.of("", "[]", "private", "{} {}", "{\"private\":1,\"private\":1}", deep, wide)) {
            assertThat(send(Wire.post("key", CHAT, body)))
                    .startsWith("HTTP/1.1 400")
                    .contains("invalid_json")
                    .doesNotContain("private");
        }
        String head = "POST " + CHAT + " HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer key\r\n";
        assertThat(send(head + "Content-Length: 99999999999\r\n\r\n"))
                .startsWith("HTTP/1.1 413")
                .contains("1048576 bytes");
        assertThat(send(head + "Transfer-Encoding: chunked\r\n\r\n200000\r\n" + " ".repeat(2 << 20)))
                .startsWith("HTTP/1.1 413");
        assertThat(post(CHAT, HELLO + " ".repeat(8 << 20))).startsWith("HTTP/1.1 413");
    }

    @Test
    void everyOtherRefusalHasOpenAisShapeToo() throws IOException {
        String rest = " HTTP/1.1\r\nHost: test\r\n\r\n";
        Map<String, String> refusals = Map.of(
                "GET /v1/models" + rest, "401",
                "GET /v1/private" + rest, "404",
                "GET " + CHAT + rest, "405",
                "GET /%zzprivate" + rest, "400",
                "GET /" + "private".repeat(2000) + rest, "414");
        for (Map.Entry<String, String> refusal : refusals.entrySet()) {
            assertThat(send(refusal.getKey()))
                    .startsWith("HTTP/1.1 " + refusal.getValue())
                    .contains("application/json", "\r\n\r\n{\"error\":{\"message\":")
                    .doesNotContain("private", "Jetty");
        }
        assertThat(send("GET /health" + rest)).startsWith("HTTP/1.1 200");
        ready.set(false);
        assertThat(send("GET /health" + rest)).startsWith("HTTP/1.1 503");
        assertThat(post(CHAT, HELLO)).startsWith("HTTP/1.1 503").contains("EF-080");
        assertThat(handled).isEmpty();
    }

    @Test
    void whatAHandlerThrowsIsLoggedWithoutItsMessage() throws IOException {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        StreamHandler recorder = new StreamHandler(log, new SimpleFormatter());
        Logger logger = Logger.getLogger("dev.holdgate.openai");
        logger.addHandler(recorder);
        try {
            assertThat(post("/v1/embeddings", "\"input\":\"private\""))
                    .startsWith("HTTP/1.1 500")
                    .doesNotContain("private");
        } finally {
            logger.removeHandler(recorder);
            recorder.flush();
        }
        assertThat(log.toString(UTF_8))
                .contains("IllegalStateException", "RequestsTest")
                .doesNotContain("private");
    }

    @Test
    void noAnswerHasANumberThatJsonLacks() throws IOException {
        assertThat(post("/v1/embeddings", "\"input\":\"nan\""))
                .startsWith("HTTP/1.1 500")
                .contains("NaN or an infinity");
        Token masked = new Token(1, new byte[] {'a'}, 0, OptionalDouble.of(Double.NEGATIVE_INFINITY), List.of());
        Token chosen = new Token(2, new byte[] {'b'}, 0, OptionalDouble.of(0), List.of(masked));
        for (Choices route : Choices.values()) {
            assertThat(route.logprobs(List.of(chosen)).toString())
                    .contains(":-9999.0")
                    .doesNotContain("Infinity");
        }
    }

    @Test
    void theGuidesExampleCompiles(@TempDir Path scratch) throws IOException {
        Guide.compile("docs/openai.md", "dev.holdgate.openai", """
                String key; Decoder decoder; Engine engine;
                interface Engine { int[] tokenize(List<Message> messages); void add(Generation generation, int[] prompt); }
                """, scratch);
    }
}
