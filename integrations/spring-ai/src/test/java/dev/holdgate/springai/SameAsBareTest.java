package dev.holdgate.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.Script.Finish;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.ai.chat.client.AdvisorParams;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.model.ChatResponse;

/** Where no content rule matches, neither the application nor the provider can tell that a model is governed. */
class SameAsBareTest extends WithProviders {
    /** All that these clients give and Holdgate withholds. The guide lists it. */
    private static final Set<String> WITHHELD = Set.of(
            "anthropic-response",
            "anthropicThinkingContents",
            "signature",
            "data",
            "thoughtSignatures",
            "openai.tool_calls.additional_properties");

    private static final Script DONE = new Script().text("All ", "done");

    private static final Map<String, List<Script>> CHATS = new TreeMap<>(Map.of(
            "text",
            List.of(new Script().text("Hé", "llo, 😀 ", "wor").text("ld")),
            "cut off",
            List.of(new Script().text("One, ", "tw").finish(Finish.LENGTH)),
            "thinking",
            List.of(new Script()
                    .thinking("Let me ", "see.\n")
                    .signed("c2ln")
                    .redactedThinking("b3BhcXVl")
                    .thinking("More.\n")
                    .signed("bW9yZQ==")
                    .text("It is ", "so")),
            "parallel and empty calls",
            List.of(
                    new Script()
                            .text("Checking ")
                            .tool("note", "{ \"text\":", " \"a\" }")
                            .tool("now")
                            .tool("note", "{\"text\":\"b\"}"),
                    DONE),
            "thinking in a tool loop",
            List.of(
                    new Script()
                            .thinking("First ", "this.\n")
                            .signed("c2ln")
                            .redactedThinking("b3BhcXVl")
                            .tool("now"),
                    new Script()
                            .thinking("Then that.\n")
                            .signed("bW9yZQ==")
                            .tool("note", "{\"text\":\"a\"}")
                            .signed("Y2FsbA=="),
                    DONE),
            "candidates",
            List.of(new Script().text("Short").candidate(new Script().text("A ", "much ", "longer ", "one")))));

    static Stream<Arguments> everyChat() {
        // Only these two can be asked for several candidates.
        Set<Object> several = Set.of(Provider.OPENAI, Provider.GEMINI);
        return everyWay()
                .flatMap(way -> CHATS.keySet().stream()
                        .filter(chat -> !chat.equals("candidates") || several.contains(way.get()[0]))
                        .map(chat -> Arguments.of(way.get()[0], way.get()[1], chat)));
    }

    private record Seen(List<ChatResponse> responses, List<String> requests, List<String> memory, List<String> ran) {}

    /** The second question makes the client send its memory of the first. */
    private Seen run(ChatClient client, boolean streamed, String chat) {
        forget();
        server.willSay(CHATS.get(chat).toArray(Script[]::new));
        server.willSay(DONE);
        List<ChatResponse> responses = ask(client, streamed);
        ask(client, streamed);
        return new Seen(
                responses,
                requests(),
                memory.get("chat").stream().map(Message::getText).toList(),
                List.copyOf(tools.ran));
    }

    @ParameterizedTest
    @MethodSource("everyChat")
    void chunksMemoryToolsAndLaterRequestsAreTheSame(Provider provider, boolean streamed, String chat) {
        Seen bare = run(ChatClient.create(bare(provider)), streamed, chat);
        Seen open = run(client(provider, "open"), streamed, chat);

        assertThat(describe(open.responses)).isEqualTo(describe(bare.responses));
        assertThat(open.requests).hasSizeGreaterThan(1).isEqualTo(bare.requests);
        assertThat(open.memory).isEqualTo(bare.memory);
        assertThat(open.ran).isEqualTo(bare.ran);

        // Rules that match nothing may hold a word back for a chunk, and change nothing else.
        Seen ruled = run(client(provider, "redact"), streamed, chat);
        assertThat(texts(ruled.responses)).isEqualTo(texts(bare.responses));
        // Spring AI remembers a stream's candidates mixed together, chunk by chunk.
        if (!(streamed && chat.equals("candidates"))) {
            assertThat(ruled.requests).isEqualTo(bare.requests);
            assertThat(ruled.memory).isEqualTo(bare.memory);
        }
    }

    record Weather(String city, int degrees) {}

    @ParameterizedTest
    @EnumSource
    void structuredOutputIsTheSame(Provider provider) {
        server.answerWith(_ -> new Script().text("{\"city\":\"Oslo\",", "\"degrees\":3}"));

        for (ChatClient client : List.of(ChatClient.create(bare(provider)), client(provider, "redact"))) {
            assertThat(client.prompt("Well?").call().entity(Weather.class)).isEqualTo(new Weather("Oslo", 3));
            assertThat(client.prompt("Well?")
                            .advisors(AdvisorParams.ENABLE_NATIVE_STRUCTURED_OUTPUT)
                            .call()
                            .entity(Weather.class))
                    .isEqualTo(new Weather("Oslo", 3));
            assertThat(text(
                            client.prompt("Well?").stream()
                                    .chatResponse()
                                    .collectList()
                                    .block(),
                            0))
                    .isEqualTo("{\"city\":\"Oslo\",\"degrees\":3}");
        }
        assertThat(requests().subList(3, 6)).isEqualTo(requests().subList(0, 3));
    }

    private static List<String> texts(List<ChatResponse> responses) {
        return List.of(text(responses, 0), text(responses, 1), thinking(responses));
    }

    private static List<Object> describe(List<ChatResponse> responses) {
        List<Object> all = new ArrayList<>();
        for (ChatResponse response : responses) {
            ChatResponseMetadata metadata = response.getMetadata();
            all.add(Arrays.asList(
                    metadata.getId(),
                    metadata.getModel(),
                    metadata.getUsage().getTotalTokens(),
                    shown(metadata.entrySet())));
            response.getResults()
                    .forEach(generation -> all.add(Arrays.asList(
                            generation.getOutput().getText(),
                            generation.getOutput().getToolCalls(),
                            shown(generation.getOutput().getMetadata().entrySet()),
                            generation.getMetadata().getFinishReason(),
                            shown(generation.getMetadata().entrySet()))));
        }
        return all;
    }

    private static Map<String, String> shown(Set<Map.Entry<String, Object>> entries) {
        Map<String, String> shown = new TreeMap<>();
        entries.forEach(entry -> shown.put(entry.getKey(), String.valueOf(entry.getValue())));
        shown.keySet().removeIf(key -> WITHHELD.contains(key) || key.startsWith("holdgate."));
        return shown;
    }
}
