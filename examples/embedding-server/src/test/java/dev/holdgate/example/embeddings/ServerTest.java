package dev.holdgate.example.embeddings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.openai.EmbeddingRequest;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.testkit.DenialCase;
import dev.holdgate.testkit.OpenAiClient;
import dev.holdgate.testkit.OpenAiClient.Call;
import dev.holdgate.testkit.Site;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;
import dev.langchain4j.store.embedding.CosineSimilarity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerTest {
    private static final Path HOME = Path.of(System.getProperty("holdgate.root"), "examples/embedding-server");
    private static final MiniLm MODEL = new MiniLm();

    /** The same artifact's model, with nothing of ours around it. */
    private static final EmbeddingModel UNGOVERNED = new AllMiniLmL6V2QuantizedEmbeddingModel();

    @TempDir
    private Path directory;

    private Site site;
    private OpenAiServer server;
    private Client client;

    @BeforeEach
    void start() throws IOException {
        site = Site.open(
                directory, Files.readString(HOME.resolve("policy.yaml")).replace("version: 1\n", ""));
        server = Main.serve(0, new GatedEmbedder(MODEL, site.egress()), site.egress());
        client = new Client(server.url());
    }

    @AfterEach
    void stop() {
        server.close();
        site.awaitIdle();
        site.close();
    }

    private static float[] exact(String text) {
        return UNGOVERNED.embed(text).content().vector();
    }

    private static float[] rounded(float[] exact) {
        float[] rounded = new float[exact.length];
        for (int i = 0; i < exact.length; i++) {
            int bits = Float.floatToRawIntBits(exact[i]);
            rounded[i] = Float.intBitsToFloat((bits + 0x7fff + (bits >>> 16 & 1)) & 0xffff0000);
        }
        return rounded;
    }

    private static float[] floats(JsonNode embedding) {
        return Client.JSON.convertValue(embedding, float[].class);
    }

    private static JsonNode row(JsonNode result, int index) {
        return result.at("/bodies/0/data/" + index + "/embedding");
    }

    @Test
    void openAisOwnClientGetsExactOrRoundedValuesByItsKey() throws Exception {
        List<String> texts = List.of("The gate holds every output.", "Grüße aus Köln", "a");
        Call internal = Call.embedding("demo-internal", "minilm", texts);
        List<JsonNode> got = OpenAiClient.NODE.call(
                server.url(),
                List.of(
                        internal,
                        internal.with("encoding_format", "float"),
                        Call.embedding("demo-partner", "minilm", texts),
                        internal.with("input", texts.getFirst()),
                        Call.embedding("other", "minilm", texts)));

        for (int i = 0; i < texts.size(); i++) {
            float[] exact = exact(texts.get(i));
            assertThat(floats(row(got.get(0), i))).isEqualTo(exact);
            assertThat(floats(row(got.get(1), i))).isEqualTo(exact);
            assertThat(floats(row(got.get(2), i))).isEqualTo(rounded(exact));
            double cosine = CosineSimilarity.between(Embedding.from(exact), Embedding.from(floats(row(got.get(2), i))));
            IO.println("## partner's cosine similarity: " + cosine);
            assertThat(cosine).isGreaterThan(0.99999);
        }
        assertThat(floats(row(got.get(3), 0))).isEqualTo(exact(texts.getFirst()));
        assertThat(got.get(4).get("error").toString()).contains("AuthenticationError", "401", "invalid_api_key");
    }

    @Test
    void sixteenClientsOfTwoTenantsEachGetTheirOwnRowsAndTheAuditVerifies() throws Exception {
        List<Callable<Void>> clients = new ArrayList<>();
        for (int number = 0; number < 16; number++) {
            boolean partner = number % 2 == 0;
            String name = "client " + number;
            clients.add(() -> {
                for (int round = 0; round < 5; round++) {
                    List<String> texts = List.of(name + " asks " + round, "then " + name + " in round " + round);
                    JsonNode data = Client.JSON
                            .readTree(client.post(partner ? "demo-partner" : "demo-internal", Client.body(texts))
                                    .body())
                            .get("data");
                    assertThat(data).hasSize(2);
                    for (int row = 0; row < 2; row++) {
                        float[] exact = exact(texts.get(row));
                        assertThat(floats(data.get(row).get("embedding"))).isEqualTo(partner ? rounded(exact) : exact);
                    }
                }
                return null;
            });
        }
        try (ExecutorService threads = Executors.newFixedThreadPool(16)) {
            for (Future<Void> done : threads.invokeAll(clients)) {
                done.get();
            }
        }
        site.close();
        assertThat(site.audit()).hasSize(80).allMatch(act -> act.endsWith("RELEASED"));
    }

    @Test
    void aClientThatGoesAwayAtAnyPointLeaksNothing() throws Exception {
        String body = Client.body(List.of("one", "two"));
        byte[] request =
                ("POST /v1/embeddings HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer demo-partner\r\nContent-Length: "
                                + body.length() + "\r\n\r\n" + body)
                        .getBytes(UTF_8);
        for (int i = 0; i < 2 * Main.MAX_IN_FLIGHT; i++) {
            try (Socket socket = new Socket(
                    InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort())) {
                socket.getOutputStream().write(request, 0, i % 8 == 0 ? request.length : request.length - 1 - i % 60);
                socket.setSoLinger(i % 3 == 0, 0);
            }
        }
        assertThat(client.post("demo-partner", body).statusCode()).isEqualTo(200);
        server.close();
        site.awaitIdle();
        assertThat(site.egress().status().poolBytes()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"model":"minilm"}                                       | 400 | 'input'
            {"model":"minilm","input":[]}                            | 400 | 'input'
            {"model":"minilm","input":[1,2]}                         | 400 | 'input'
            {"model":"minilm","input":" "}                           | 400 | 'input'
            {"model":"minilm","input":"\\u200b\\u0000"}              | 400 | 'input'
            {"model":"minilm","input":"\\ud800"}                     | 400 | 'input'
            {"model":"minilm","input":"a","encoding_format":"int8"}  | 400 | 'encoding_format'
            {"model":"minilm","input":"a","dimensions":8}            | 400 | 'dimensions'
            {"model":"minilm","input":"a","input":"b"}               | 400 | each key once
            {"input":"a"}                                            | 400 | 'model'
            {"model":"other","input":"a"}                            | 404 | model_not_found
            {"model":                                                | 400 | not valid JSON
            ``                                                       | 400 | 'model'
            """)
    void aBadRequestIsToldWhatIsWrong(String body, int status, String cause) throws Exception {
        HttpResponse<String> response = client.post("demo-internal", body);
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.body()).startsWith("{\"error\":{\"message\":").contains(cause);
    }

    @Test
    void sizesAreLimitedAndALongTextIsTaken() throws Exception {
        assertThat(client.post("demo-internal", Client.body("a".repeat(2 << 20)))
                        .statusCode())
                .isEqualTo(413);
        assertThat(client.post("demo-internal", Client.body(Collections.nCopies(EmbeddingRequest.MAX_TEXTS + 1, "a")))
                        .statusCode())
                .isEqualTo(400);
        assertThat(client.post("demo-internal", Client.body("many words ".repeat(400)))
                        .statusCode())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tenant: acme", "when: act.purpose == 'hidden-merger'", "budget: {bytes: 1, window: 1h}"})
    void aDeniedClientIsToldNothingOfThePolicy(String term) throws Exception {
        Files.writeString(directory.resolve("policy.yaml"), """
                version: 1
                destinations: {internal: {type: caller}, partner: {type: caller}}
                rules: [{name: hidden, effect: allow, class: ACCELERATOR_EGRESS, to: partner, %s}]
                """.formatted(term));
        site.ped().reload();

        for (String key : List.of("demo-partner", "demo-internal")) {
            HttpResponse<String> denied = client.post(key, Client.body("a"));
            assertThat(denied.statusCode()).isEqualTo(403);
            assertThat(denied.body()).doesNotContain("partner", "internal");
            DenialCase.assertOutward(denied.body());
        }
    }

    @Test
    void aSpentBudgetIsADenialWithItsCodeAndShowsInTheMetrics() throws Exception {
        Path policy = directory.resolve("policy.yaml");
        Files.writeString(policy, Files.readString(policy).replaceAll("bytes: \\w+", "bytes: 2KiB"));
        site.ped().reload();

        assertThat(client.post("demo-partner", Client.body("a")).statusCode()).isEqualTo(200);
        HttpResponse<String> denied = client.post("demo-partner", Client.body("a"));
        assertThat(denied.statusCode()).isEqualTo(429);
        assertThat(denied.headers().firstValueAsLong("Retry-After").orElseThrow())
                .isPositive();
        assertThat(Client.JSON.readTree(denied.body()).at("/error/code").asText())
                .isEqualTo("EF-012");
        assertThat(client.get("/health")).contains("ok");
        site.close();
        assertThat(client.get("/metrics")).containsPattern("holdgate_acts_total.*EF-012.* 1");
        assertThat(client.get("/health")).contains("shut");
        assertThat(client.post("demo-internal", Client.body("a")).statusCode()).isEqualTo(503);
    }
}
