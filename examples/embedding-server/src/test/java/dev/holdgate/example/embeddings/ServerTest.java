package dev.holdgate.example.embeddings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.testing.Outside;
import dev.holdgate.testkit.DenialCase;
import dev.holdgate.testkit.Site;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;
import dev.langchain4j.store.embedding.CosineSimilarity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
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
    private Server server;
    private Client client;

    @BeforeEach
    void start() throws IOException {
        site = Site.open(
                directory, Files.readString(HOME.resolve("policy.yaml")).replace("version: 1\n", ""));
        server = new Server(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                new GatedEmbedder(MODEL, site.egress()),
                site.egress());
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

    @Test
    void openAisOwnClientGetsExactOrRoundedValuesByItsKey() throws Exception {
        Path script = HOME.resolve("src/test/js");
        Outside.npmInstall(script);
        List<String> texts = List.of("The gate holds every output.", "Grüße aus Köln", "a");
        Process node = new ProcessBuilder(
                        Outside.program("node").toString(),
                        script.resolve("client.mjs").toString(),
                        server.url(),
                        Client.JSON
                                .writeValueAsString(texts)
                                .replace("ü", "\\u00fc")
                                .replace("ß", "\\u00df")
                                .replace("ö", "\\u00f6"))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        JsonNode got = Client.JSON.readTree(node.getInputStream());

        for (int i = 0; i < texts.size(); i++) {
            float[] exact = exact(texts.get(i));
            assertThat(floats(got.at("/base64/" + i))).isEqualTo(exact);
            assertThat(floats(got.at("/float/" + i))).isEqualTo(exact);
            assertThat(floats(got.at("/partner/" + i))).isEqualTo(rounded(exact));
            double cosine =
                    CosineSimilarity.between(Embedding.from(exact), Embedding.from(floats(got.at("/partner/" + i))));
            IO.println("## partner's cosine similarity: " + cosine);
            assertThat(cosine).isGreaterThan(0.99999);
        }
        assertThat(floats(got.get("single"))).isEqualTo(exact(texts.getFirst()));
        assertThat(got.get("stranger").asText()).isEqualTo("AuthenticationError 401 invalid_api_key");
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
        for (int i = 0; i < 2 * Server.MAX_IN_FLIGHT; i++) {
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
        assertThat(client.post("demo-internal", Client.body("a".repeat(2 * Request.MAX_BYTES)))
                        .statusCode())
                .isEqualTo(413);
        assertThat(client.post("demo-internal", Client.body(Collections.nCopies(Request.MAX_TEXTS + 1, "a")))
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
        assertThat(denied.statusCode()).isEqualTo(403);
        assertThat(Client.JSON.readTree(denied.body()).at("/error/code").asText())
                .isEqualTo("EF-012");
        assertThat(client.get("/health")).contains("ok");
        site.close();
        assertThat(client.get("/metrics")).containsPattern("holdgate_acts_total.*EF-012.* 1");
        assertThat(client.get("/health")).contains("shut");
        assertThat(client.post("demo-internal", Client.body("a")).statusCode()).isEqualTo(503);
    }
}
