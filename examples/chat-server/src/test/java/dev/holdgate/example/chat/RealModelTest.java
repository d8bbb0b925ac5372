package dev.holdgate.example.chat;

import static dev.holdgate.example.chat.Reference.JSON;
import static dev.holdgate.example.chat.Served.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Vocabulary;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.testkit.OpenAiClient;
import dev.holdgate.testkit.OpenAiClient.AfterFirst;
import dev.holdgate.testkit.OpenAiClient.Call;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The whole server with a real model. {@code -Dholdgate.tokens} makes the answers longer. */
class RealModelTest {
    private static final int TOKENS = Integer.getInteger("holdgate.tokens", 8);
    private static final double TOLERANCE = 0.001;
    private static final List<Object> PROMPTS = List.of(
            user("What is the capital of France?"),
            user("Write a short story about a lighthouse."),
            user("Übersetze ins Englische: Grüße aus Köln 😀"),
            List.of(turn("system", "Answer in verse."), turn("user", "Why is the sky blue?")),
            List.of(
                    turn("system", "Be brief."),
                    turn("user", "I am Ada."),
                    turn("assistant", "Hello!"),
                    turn("user", "Who am I?")),
            "Once upon a time",
            "def fibonacci(n):\n    ",
            "2, 3, 5, 7, 11, 13,",
            "The three primary colours are",
            "A gate holds every output until a policy has allowed it. ".repeat(TOKENS / 2) + "In short,");

    /** A token and the likeliest ones for its place, as either route gives them. */
    private record Place(String token, double logprob, List<Map.Entry<String, Double>> top) {}

    private static Path folder;
    private static Served served;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        folder = Reference.model();
        served = new Served(OpenAiServer.builder(), directory, folder, 16, 1024);
    }

    @AfterAll
    static void stop() {
        if (served != null) {
            served.close();
        }
    }

    private static Map<String, String> turn(String role, String content) {
        return Map.of("role", role, "content", content);
    }

    private static List<Map<String, String>> user(String content) {
        return List.of(turn("user", content));
    }

    private static ObjectNode withLogprobs(ObjectNode request) {
        return request.has("prompt")
                ? request.put("logprobs", 20)
                : request.put("logprobs", true).put("top_logprobs", 20);
    }

    private static List<Place> places(JsonNode answer) {
        JsonNode logprobs = answer.at("/choices/0/logprobs");
        List<Place> places = new ArrayList<>();
        for (JsonNode each : logprobs.path("content")) {
            places.add(new Place(
                    each.get("token").asText(),
                    each.get("logprob").asDouble(),
                    each.get("top_logprobs")
                            .valueStream()
                            .map(top -> Map.entry(
                                    top.get("token").asText(),
                                    top.get("logprob").asDouble()))
                            .toList()));
        }
        for (int i = 0; i < logprobs.path("tokens").size(); i++) {
            places.add(new Place(
                    readable(logprobs.at("/tokens/" + i).asText()),
                    logprobs.at("/token_logprobs/" + i).asDouble(),
                    logprobs.at("/top_logprobs/" + i)
                            .propertyStream()
                            .map(top -> Map.entry(
                                    readable(top.getKey()), top.getValue().asDouble()))
                            .toList()));
        }
        return places;
    }

    private static String readable(String name) {
        return name.startsWith("bytes:\\x")
                ? new String(HexFormat.of().withPrefix("\\x").parseHex(name.substring(6)), UTF_8)
                : name;
    }

    @Test
    void greedyTokensAndLogProbabilitiesAreThoseOfTransformers() throws Exception {
        var answers = PROMPTS.stream()
                .map(each -> served.answer("demo-paid", withLogprobs(request(each, TOKENS))))
                .toList();
        JsonNode references =
                Reference.call("greedy", Map.of("folder", folder.toString(), "prompts", PROMPTS, "tokens", TOKENS));
        Vocabulary vocabulary = Vocabulary.load(folder);

        for (int prompt = 0; prompt < PROMPTS.size(); prompt++) {
            JsonNode answer = answers.get(prompt).join();
            assertThat(answer.at("/usage/prompt_tokens").asInt())
                    .isEqualTo(references.get(prompt).get("prompt").size());
            IO.println("## prompt " + prompt + ": " + compare(places(answer), references.get(prompt), vocabulary));
        }
    }

    /** Asserts that an answer is the reference's, up to any near tie, and says how close it is. */
    private static String compare(List<Place> places, JsonNode reference, Vocabulary vocabulary) {
        int[] tokens = JSON.convertValue(reference.get("tokens"), int[].class);
        int shown = 0;
        double worst = 0;
        for (int at = 0; at < tokens.length; at++) {
            if (vocabulary.isSpecial(tokens[at])) {
                continue;
            }
            Place place = places.get(shown++);
            double[] logprobs = JSON.convertValue(reference.at("/logprobs/" + at), double[].class);
            List<String> top = reference
                    .at("/top/" + at)
                    .valueStream()
                    .map(id -> new String(vocabulary.bytes(id.asInt()), UTF_8))
                    .toList();
            assertThat(place.logprob).isCloseTo(logprobs[0], within(TOLERANCE));
            assertThat(place.top).hasSize(20);
            for (int rank = 0; rank < 20; rank++) {
                Map.Entry<String, Double> ours = place.top.get(rank);
                assertThat(ours.getValue()).isCloseTo(logprobs[rank], within(TOLERANCE));
                worst = Math.max(worst, Math.abs(ours.getValue() - logprobs[rank]));
                if (!ours.getKey().equals(top.get(rank))) {
                    int theirs = top.contains(ours.getKey()) ? top.indexOf(ours.getKey()) : 19;
                    assertThat(logprobs[theirs]).as("a near tie").isCloseTo(logprobs[rank], within(TOLERANCE));
                }
            }
            if (!place.token.equals(top.getFirst())) {
                assertThat(place.token).isEqualTo(top.get(1));
                assertThat(logprobs[1]).as("a near tie").isCloseTo(logprobs[0], within(TOLERANCE));
                return "a near tie at token " + at + ", of " + top.subList(0, 2);
            }
        }
        assertThat(places).hasSize(shown);
        return shown + " equal tokens, and log probabilities within " + (float) worst;
    }

    @ParameterizedTest
    @EnumSource
    void openAisOwnClientsMakeSixteenCallsAtOnce(OpenAiClient client) throws Exception {
        List<Call> calls = new ArrayList<>();
        List<CompletableFuture<JsonNode>> expected = new ArrayList<>();
        for (String text : List.of("Name a fruit.", "Count to ten.")) {
            var messages = List.of(turn("system", "Be brief."), turn("user", text));
            expected.add(served.answer("demo-paid", request(messages, 5)));
            expected.add(served.answer("demo-paid", request(text, 5)));
            for (Call route : List.of(
                    Call.chat("", "demo", text).with("messages", messages), Call.completion("", "demo", text))) {
                for (String key : List.of("demo-free", "demo-paid")) {
                    Call call = new Call(key, route.route(), route.params(), AfterFirst.READ)
                            .with("temperature", 0)
                            .with("max_tokens", 5);
                    calls.addAll(List.of(call, call.streamed(AfterFirst.READ)));
                }
            }
        }

        List<JsonNode> results = client.call(served.server.url(), calls);

        assertThat(results).hasSize(16);
        for (int i = 0; i < results.size(); i++) {
            JsonNode choice = expected.get(i / 4).join().at("/choices/0");
            assertThat(results.get(i).path("text").asText())
                    .as("%s", results.get(i))
                    .isEqualTo(choice.at("/message/content")
                            .asText(choice.path("text").asText()));
            assertThat(results.get(i).get("finish_reason")).isEqualTo(choice.get("finish_reason"));
        }
        served.awaitBatch(0, 0);
    }

    @Test
    void theFreeKeyGetsFiveAlternativesAndNeitherKeyGetsAnEmailAddress() {
        ObjectNode request = withLogprobs(request("Mail ada@example.org today. ".repeat(3) + "Mail", 10));
        var answers = Map.of(5, served.answer("demo-free", request), 20, served.answer("demo-paid", request));

        answers.forEach((top, answer) -> {
            assertThat(answer.join().at("/choices/0/text").asText())
                    .contains("[REDACTED] today")
                    .doesNotContain("@");
            assertThat(places(answer.join()))
                    .extracting(Place::token)
                    .contains(" today")
                    .doesNotContain("@", "example", "org");
            assertThat(places(answer.join()).stream()
                            .mapToInt(place -> place.top.size())
                            .max())
                    .hasValue(top);
        });
    }
}
