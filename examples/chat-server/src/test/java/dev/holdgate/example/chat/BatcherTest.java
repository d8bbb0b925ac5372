package dev.holdgate.example.chat;

import static dev.holdgate.example.chat.Served.request;
import static dev.holdgate.example.chat.TinyModel.initials;
import static dev.holdgate.example.chat.TinyModel.words;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.example.chat.transformer.Model;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.testkit.OpenAiClient;
import dev.holdgate.testkit.OpenAiClient.AfterFirst;
import dev.holdgate.testkit.OpenAiClient.Call;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The batch and its limits, with a tiny model. */
class BatcherTest {
    private static final int ENDLESS = 90_000;

    @TempDir
    private Path directory;

    private Served serve(int rows, int context, Duration clientTimeout) throws IOException {
        return new Served(
                OpenAiServer.builder().clientTimeout(clientTimeout),
                directory,
                TinyModel.write(directory.resolve("model")),
                rows,
                context);
    }

    private Served serve(int rows, int context) throws IOException {
        return serve(rows, context, Duration.ofMinutes(5));
    }

    private static String text(CompletableFuture<JsonNode> answer) {
        return initials(answer.join().at("/choices/0/text").asText());
    }

    @Test
    void theUngovernedTwinGivesTheSameAnswer() throws IOException {
        Path model = TinyModel.write(directory.resolve("twin"));
        ObjectNode request =
                request(words(3), 30).put("temperature", 0.8).put("top_p", 0.9).put("seed", 7);
        try (Served served = serve(2, 100);
                ChatServer twin = new ChatServer(
                        OpenAiServer.builder().port(0), BareDecoder.egress(), Model.load(model), model, 2, 100)) {
            assertThat(text(served.answer(twin, "demo-paid", request)))
                    .hasSize(30)
                    .isEqualTo(text(served.answer("demo-paid", request)));
        }
    }

    @Test
    void anAnswerIsTheSameAloneAndAmongOthersThatJoinAndLeave() throws IOException {
        try (Served served = serve(5, 500)) {
            var requests = IntStream.range(0, 16)
                    .mapToObj(i -> request(words(1 + 17 * i), 20 + 7 * i)
                            .put("temperature", 1)
                            .put("seed", i))
                    .toList();
            var together = requests.stream()
                    .map(each -> served.answer("demo-paid", each))
                    .toList();
            together.forEach(CompletableFuture::join);

            for (int i = 0; i < requests.size(); i++) {
                assertThat(text(together.get(i)))
                        .hasSize(20 + 7 * i)
                        .isEqualTo(text(served.answer("demo-free", requests.get(i))));
            }
            served.awaitBatch(0, 0);
        }
    }

    @Test
    void aClientThatDisconnectsFreesItsRowOrItsPlaceInTheQueue() throws IOException {
        try (Served served = serve(1, ENDLESS)) {
            try (Socket _ = served.stall(request(words(1), ENDLESS))) {
                served.awaitBatch(1, 0);
                try (Socket _ = served.stall(request(words(1), ENDLESS))) {
                    served.awaitBatch(1, 1);
                }
                served.awaitBatch(1, 0);
            }
            served.awaitBatch(0, 0);
            assertThat(text(served.answer("demo-free", request(words(1), 5)))).hasSize(5);
        }
    }

    @Test
    void aClientThatStopsReadingGivesUpItsRowAndLaterGetsTheSameAnswer() throws IOException {
        int tokens = 300;
        var request = request(words(1), tokens).put("temperature", 1).put("seed", 7);
        try (Served served = serve(1, ENDLESS);
                Socket stalled = served.stall(request)) {
            served.awaitBatch(1, 0);

            String whole = text(served.answer("demo-free", request));
            served.awaitBatch(0, 1);

            StringBuilder resumed = new StringBuilder();
            for (String event : new String(stalled.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .toList()) {
                if (event.startsWith("data: {")) {
                    resumed.append(Reference.JSON
                            .readTree(event.substring(6))
                            .at("/choices/0/text")
                            .asText());
                }
            }
            assertThat(initials(resumed.toString())).hasSize(tokens).isEqualTo(whole);
        }
    }

    @ParameterizedTest
    @EnumSource
    void ofSixteenOfOpenAisClientsThoseThatDisconnectOrStallLeaveTheOnlyRowToTheRest(OpenAiClient client)
            throws Exception {
        Call ask = Call.completion("demo-paid", "demo", words(1)).with("max_tokens", 20);
        Call endless = ask.with("max_tokens", ENDLESS).with("logprobs", 20);
        List<Call> calls = new ArrayList<>(Collections.nCopies(14, ask));
        calls.addAll(List.of(endless.streamed(AfterFirst.DISCONNECT), endless.streamed(AfterFirst.STALL)));
        try (Served served = serve(1, ENDLESS)) {
            try (OpenAiClient.Run run = client.start(served.server.url(), calls)) {
                for (int i = 0; i < 14; i++) {
                    assertThat(initials(run.result(i).path("text").asText())).hasSize(20);
                }
                assertThat(run.result(14).path("text").asText()).isNotEmpty();
                Site.await(() -> served.site.egress().status().acts() == 1);

                assertThat(text(served.answer("demo-free", request(words(1), 5))))
                        .hasSize(5);
                served.awaitBatch(0, 1);
            }
            served.awaitBatch(0, 0);
        }
    }

    @Test
    void aClientThatNeverReadsAgainIsDropped() throws IOException {
        try (Served served = serve(1, ENDLESS, Duration.ofSeconds(1));
                Socket _ = served.stall(request(words(1), ENDLESS))) {
            served.awaitBatch(1, 0);
            served.awaitBatch(0, 0);
        }
    }

    @Test
    void aFullQueueIsA429() throws IOException {
        try (Served served = serve(1, ENDLESS)) {
            List<Socket> clients = new ArrayList<>();
            while (clients.size() < ChatServer.MAX_REQUESTS) {
                clients.add(served.stall(request(words(1), ENDLESS)));
            }
            served.awaitBatch(1, ChatServer.MAX_REQUESTS - 1);

            HttpResponse<String> refused =
                    served.post("demo-paid", request(words(1), 1)).join();

            for (Socket client : clients) {
                client.close();
            }
            assertThat(refused.statusCode()).isEqualTo(429);
            served.awaitBatch(0, 0);
        }
    }

    @Test
    void theContextEndsAnAnswerAndRefusesAPromptThatFillsIt() throws IOException {
        try (Served served = serve(2, 50)) {
            JsonNode cut = served.answer("demo-free", request(words(40), 100)).join();
            assertThat(initials(cut.at("/choices/0/text").asText())).hasSize(10);
            assertThat(cut.at("/choices/0/finish_reason").asText()).isEqualTo("length");

            HttpResponse<String> tooLong =
                    served.post("demo-free", request(words(50), 1)).join();
            assertThat(tooLong.statusCode()).isEqualTo(400);
            assertThat(tooLong.body()).contains("context_length_exceeded", "50 tokens");
            assertThat(served.post("demo-free", request("", 1)).join().body()).contains("'prompt' must not be empty");
        }
    }

    @Test
    void aBatchWhoseCachesCouldNotFitIsRefusedAtTheStart() throws IOException {
        Path model = TinyModel.write(directory.resolve("model"));
        try (Site site = Site.open(directory, Served.policy())) {
            assertThatThrownBy(() -> new ChatServer(
                            OpenAiServer.builder(), site.egress(), Model.load(model), model, 1 << 30, ENDLESS))
                    .hasMessageEndingWith("lower --rows or --context");
        }
    }
}
