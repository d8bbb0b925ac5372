package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatObject;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Generation;
import dev.holdgate.testkit.DenialCase;
import dev.holdgate.testkit.OpenAiClient;
import dev.holdgate.testkit.OpenAiClient.AfterFirst;
import dev.holdgate.testkit.OpenAiClient.Call;
import dev.holdgate.testkit.Site;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** OpenAI's own clients, against the real decoder. */
class ClientsTest {
    private static final String TEXT = "Grüße, 😀 \"all\"\n";
    private static final int TEXT_TOKENS = TEXT.getBytes(UTF_8).length;

    @TempDir
    private Path directory;

    private static Call chat(String key, String prompt) {
        return Call.chat(key, Demo.MODEL, prompt);
    }

    private static Call completion(String key, String prompt) {
        return Call.completion(key, Demo.MODEL, prompt).with("max_tokens", 200);
    }

    /** Each call comes with the check of its result, so that one process makes them all. */
    private static final class Checks {
        private final List<Call> calls = new ArrayList<>();
        private final List<Consumer<JsonNode>> checks = new ArrayList<>();

        void add(Call call, Consumer<JsonNode> check) {
            calls.add(call);
            checks.add(check);
        }

        void streamedOrNot(Call call, Consumer<JsonNode> check) {
            add(call, check);
            add(call.streamed(AfterFirst.READ).with("stream_options", Map.of("include_usage", true)), check);
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyRouteAndErrorIsUnderstood(OpenAiClient client) throws Exception {
        Checks all = new Checks();
        answers(all);
        logprobs(all);
        errors(all);
        otherRoutes(all);
        try (Demo demo = Demo.start(directory, server -> server)) {
            List<JsonNode> results = client.call(demo.server().url(), all.calls);
            for (int i = 0; i < results.size(); i++) {
                assertThatObject(results.get(i)).as("%s", all.calls.get(i)).satisfies(all.checks.get(i));
            }
            assertThat(demo.site().stored())
                    .contains(results.getFirst().get("request_id").asText())
                    .doesNotContain("example.com");
        }
    }

    private static void answers(Checks all) {
        for (Call call : List.of(chat("acme", TEXT), completion("acme", TEXT))) {
            all.streamedOrNot(call.with("top_k", 3).with("seed", 7), got -> {
                assertAnswer(got, TEXT, "stop");
                assertThat(got.at("/usage/prompt_tokens").asInt()).isEqualTo(TEXT_TOKENS);
                assertThat(got.at("/usage/completion_tokens").asInt()).isEqualTo(TEXT_TOKENS + 1);
                assertThat(got.at("/usage/total_tokens").asInt()).isEqualTo(2 * TEXT_TOKENS + 1);
                assertThat(got.get("tokens")).isEmpty();
                assertThat(got.get("bodies")).allSatisfy(body -> {
                    assertThat(body.get("id").asText())
                            .endsWith("cmpl-" + got.get("request_id").asText());
                    assertThat(body.get("model").asText()).isEqualTo(Demo.MODEL);
                });
            });
            all.streamedOrNot(call.with("max_tokens", 4), got -> assertAnswer(got, "Grü", "length"));
            all.streamedOrNot(call.with("stop", ", "), got -> assertAnswer(got, "Grüße", "stop"));
        }
        all.streamedOrNot(chat("acme", ""), got -> {
            assertAnswer(got, "", "stop");
            assertThat(got.at("/bodies/0").findValuesAsText("role")).containsExactly("assistant");
        });
    }

    private static void logprobs(Checks all) {
        all.streamedOrNot(chat("acme", "a é").with("logprobs", true).with("top_logprobs", 2), got -> {
            assertThat(got.get("tokens"))
                    .extracting(token -> token.get("bytes").toString())
                    .containsExactly("[97]", "[32]", "[195]", "[169]");
            assertThat(got.at("/tokens/0/top_logprobs").findValuesAsText("token"))
                    .containsExactly("a", "~");
            assertThat(got.at("/tokens/0/top_logprobs/1/logprob").asDouble()).isCloseTo(-40, within(0.001));
        });
        all.streamedOrNot(completion("acme", "é b").with("logprobs", 2), got -> {
            assertThat(got.get("tokens").findValuesAsText("token"))
                    .containsExactly("bytes:\\xc3", "bytes:\\xa9", " ", "b");
            assertThat(got.get("tokens").findValuesAsText("offset")).containsExactly("0", "0", "1", "2");
            assertThat(got.at("/tokens/3/logprob").asDouble(1)).isCloseTo(0, within(0.001));
            assertThat(got.at("/tokens/3/top_logprobs").get("~").asDouble()).isCloseTo(-40, within(0.001));
        });
        all.streamedOrNot(chat("acme", "Ask ann@example.com now").with("logprobs", true), got -> {
            assertAnswer(got, "Ask [REDACTED] now", "stop");
            assertThat(String.join("", got.get("tokens").findValuesAsText("token")))
                    .isEqualTo("Ask  now");
        });
    }

    private static void errors(Checks all) {
        all.streamedOrNot(chat("wrong", "a"), error("AuthenticationError", "invalid_api_key"));
        all.streamedOrNot(chat("acme", "a").with("model", "other"), error("NotFoundError", "model_not_found"));
        all.streamedOrNot(chat("acme", "a").with("n", 2), error("BadRequestError", "unsupported_parameter"));
        all.streamedOrNot(
                chat("acme", "a".repeat(ScriptedModel.CONTEXT)), error("BadRequestError", "context_length_exceeded"));
        all.streamedOrNot(chat("newco", "a"), denial("PermissionDeniedError"));
        all.streamedOrNot(chat("acme", "XYZZY first"), denial("PermissionDeniedError"));

        // It is longer than the tokens that may wait, so some of it has left before the rest is made.
        String start = "All is well. ".repeat(20);
        all.add(chat("acme", start + "XYZZY"), denial("PermissionDeniedError"));
        all.add(
                chat("acme", start + "XYZZY").streamed(AfterFirst.READ),
                denial("APIError").andThen(got -> {
                    assertThat(got.get("text").asText()).isNotEmpty();
                    assertThat(start).startsWith(got.get("text").asText());
                }));
        all.add(
                chat("hooli", "on" + ScriptedModel.FOREVER),
                denial("RateLimitError")
                        .andThen(got ->
                                assertThat(got.at("/error/retry_after").asInt()).isPositive()));
        all.add(
                chat("initech", "on" + ScriptedModel.FOREVER).streamed(AfterFirst.READ),
                denial("APIError")
                        .andThen(got -> assertThat(got.get("text").asText()).hasSizeBetween(1, 50)));
    }

    private static void otherRoutes(Checks all) {
        Call embed = Call.embedding("acme", Demo.MODEL, List.of("a", "abc"));
        for (Call call : List.of(embed, embed.with("encoding_format", "float"))) {
            all.add(
                    call,
                    got -> assertThat(got.at("/bodies/0/data").findValues("embedding"))
                            .extracting(row -> Json.MAPPER.convertValue(row, double[].class))
                            .containsExactly(new double[] {1, 0.1f}, new double[] {3, 0.3f}));
        }
        all.add(
                Call.models("acme"),
                got -> assertThat(got.at("/bodies/0/data").findValuesAsText("id"))
                        .containsExactly(Demo.MODEL));
        all.add(
                Call.models("acme").with("model", Demo.MODEL),
                got -> assertThat(got.at("/bodies/0/id").asText()).isEqualTo(Demo.MODEL));
        all.add(Call.models("wrong"), error("AuthenticationError", "invalid_api_key"));
    }

    private static void assertAnswer(JsonNode got, String text, String finishReason) {
        assertThat(got.get("error")).isNull();
        assertThat(got.get("text").asText()).isEqualTo(text);
        assertThat(got.get("finish_reason").asText()).isEqualTo(finishReason);
    }

    private static Consumer<JsonNode> error(String raised, String code) {
        return got -> {
            assertThat(got.at("/error/class").asText()).isEqualTo(raised);
            assertThat(got.at("/error/code").asText()).isEqualTo(code);
            assertThat(got.hasNonNull("finish_reason")).isFalse();
        };
    }

    private static Consumer<JsonNode> denial(String raised) {
        return error(raised, "EF-012")
                .andThen(
                        got -> DenialCase.assertOutward(got.at("/error/message").asText()));
    }

    @ParameterizedTest
    @EnumSource
    void sixteenAtOnceFinishWhileOneHasLeftAndOneHasStoppedReading(OpenAiClient client) throws Exception {
        String leaves = "leaves" + ScriptedModel.HANG;
        String stalls = "stalls" + ScriptedModel.FOREVER;
        List<String> texts = IntStream.range(0, 16)
                .mapToObj(i -> ("This is for client " + i + ". ").repeat(8))
                .toList();
        List<Call> calls = new ArrayList<>();
        for (int i = 0; i < texts.size(); i++) {
            Call call = i % 2 == 0 ? chat("acme", texts.get(i)) : completion("acme", texts.get(i));
            calls.add(i % 4 < 2 ? call : call.streamed(AfterFirst.READ));
        }
        calls.add(chat("acme", leaves).streamed(AfterFirst.DISCONNECT));
        calls.add(chat("acme", stalls)
                .with("logprobs", true)
                .with("top_logprobs", 20)
                .streamed(AfterFirst.STALL));

        try (Demo demo = Demo.start(directory, server -> server)) {
            try (OpenAiClient.Run run = client.start(demo.server().url(), calls)) {
                for (int i = 0; i < texts.size(); i++) {
                    assertAnswer(run.result(i), texts.get(i), "stop");
                }
                demo.model().await(leaves, Generation.State.ENDED);
                demo.model().await(stalls, Generation.State.PAUSED);
            }
            demo.model().await(stalls, Generation.State.ENDED);
            assertThat(demo.model().generations.get(stalls).tokenCount()).isLessThan(20_000);
            Site.await(() -> demo.site().egress().status().acts() == 0);
            demo.site().close();
            assertThat(demo.site().audit())
                    .hasSize(18)
                    .filteredOn(act -> act.endsWith(" RELEASED"))
                    .hasSize(16);
        }
    }
}
