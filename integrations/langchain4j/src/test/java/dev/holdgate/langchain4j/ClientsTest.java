package dev.holdgate.langchain4j;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.testkit.ChatPolicy;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.ScriptedProvider;
import dev.holdgate.testkit.Site;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ResponseFormatType;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** LangChain4j's real clients and services, against a scripted provider. */
class ClientsTest {
    /** It is Base64, and the content rule {@code serial} matches inside it. */
    private static final String SIGNATURE = "c2lnSN4455667788+/==";

    private static final String POLICY = """
            destinations: {app: {type: caller}}
            rules:
              - {name: plain, effect: allow, class: DATA_EXPORT, to: app, purpose: plain, durability: process}
              - name: redacting
                effect: allow
                class: DATA_EXPORT
                to: app
                purpose: redact
                durability: process
                content: [{detect: us_ssn, action: redact}, {name: serial, pattern: 'SN\\d{10}', action: redact}]
              - name: denying
                effect: allow
                class: DATA_EXPORT
                to: app
                purpose: deny
                durability: process
                content: [{detect: us_ssn, action: deny}]
              - {name: tools, effect: allow, class: TOOL_INVOKE, durability: process}
            """;

    private static final Map<Client, Client.Models> MODELS = new ConcurrentHashMap<>();

    @AutoClose
    private static ScriptedProvider provider;

    @AutoClose
    private static Site site;

    @BeforeAll
    static void open(@TempDir Path directory) throws IOException {
        provider = new ScriptedProvider();
        site = Site.open(directory, POLICY);
        Stream.of(Client.values()).forEach(client -> MODELS.put(client, client.at(provider)));
    }

    @AfterEach
    void noActIsLeftOpen() {
        site.awaitIdle();
    }

    /** The clients for Gemini and Ollama have neither futures nor publishers. */
    static Stream<Arguments> everyWay() {
        return Stream.of(Client.values())
                .flatMap(client -> Stream.of(Chat.Way.values())
                        .limit(client == Client.GEMINI || client == Client.OLLAMA ? 2 : 4)
                        .map(way -> Arguments.of(client, way)));
    }

    static Stream<Arguments> streamedAndNot() {
        return Stream.of(Client.values())
                .flatMap(client -> Stream.of(
                        Arguments.of(client, Chat.Way.BLOCKING), Arguments.of(client, Chat.Way.TOKEN_STREAM)));
    }

    private static Chat chat(Client client, @Nullable String purpose, Script... scripts) {
        provider.reset();
        provider.willSay(scripts);
        Client.Models models = requireNonNull(MODELS.get(client));
        models.heard().clear();
        return new Chat(models, purpose == null ? null : Governed.by(site.egress(), ChatPolicy.intent(purpose)));
    }

    /** Returns all that reached the application, a listener, chat memory or a tool. */
    private static String reached(Client client, Chat chat) {
        List<ChatResponse> heard = requireNonNull(MODELS.get(client)).heard();
        return (chat.events + " " + chat.partialCalls + heard + chat.shop.done
                        + ChatMessageSerializer.messagesToJson(chat.memory.messages()))
                .replaceAll(
                        "holdgate1\\.[\\w-]+|\\p{XDigit}{8}-[-.\\p{XDigit}]+|\\d+-\\d+-\\d+T[\\d:.]+|@\\p{XDigit}+",
                        "");
    }

    private static void assertNoSecretReached(Client client, Chat chat) {
        assertThat(reached(client, chat)).doesNotContain("123-", "45-6", "-678");
    }

    private static List<Object> everything(Client client, Chat.Way way, @Nullable String purpose, Script... scripts) {
        Chat chat = chat(client, purpose, scripts);
        ChatResponse last = chat.ask(way);
        return List.of(
                Chat.shown(last),
                chat.events,
                chat.shop.done.stream().sorted().toList(),
                requireNonNull(MODELS.get(client)).heard().stream()
                        .map(Chat::shown)
                        .toList(),
                provider.requests());
    }

    /** Returns the governed run, for a test to see that it was the one it meant. */
    private static String assertGovernedEqualsBare(Client client, Chat.Way way, Script... scripts) {
        List<Object> bare = everything(client, way, null, scripts);
        List<Object> governed = everything(client, way, "plain", scripts);
        assertThat(governed).isEqualTo(bare);
        return governed.toString();
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void withNoContentRuleTextAndThinkingAreAsFromTheBareModel(Client client, Chat.Way way) {
        Script script = new Script()
                .thinking("Let me ", "see.")
                .signed(SIGNATURE)
                .text("It is ", SECRET, " 🙂")
                .text("A second ", "block.");

        assertThat(assertGovernedEqualsBare(client, way, script)).contains("Let me see.", SECRET + " 🙂", "STOP");
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void withNoContentRuleAToolLoopIsAsWithTheBareModel(Client client, Chat.Way way) {
        Script parallel = new Script()
                .thinking("Two ", "things.")
                .signed(SIGNATURE)
                .redactedThinking("cmVkYWN0ZWQ=")
                .text("One moment.")
                .tool("refund", "{ \"note\": \"é\\n\", ", "\"amount\": 5}")
                .tool("now");
        Script next = new Script().tool("now").signed("bW9yZQ==");

        assertThat(assertGovernedEqualsBare(client, way, parallel, next, new Script().text("Done")))
                .contains("[now, now, refund 5 é\n]", "Done");
        assertThat(provider.requests()).hasSize(3);
    }

    @ParameterizedTest
    @MethodSource("streamedAndNot")
    void withNoContentRuleEveryEndIsAsFromTheBareModel(Client client, Chat.Way way) {
        Script cut = new Script().text("It is 123-", "45-678");

        assertThat(assertGovernedEqualsBare(client, way, cut.finish(Script.Finish.LENGTH)))
                .contains("It is 123-45-678", "LENGTH");
        assertGovernedEqualsBare(client, way, cut.finish(Script.Finish.CONTENT_FILTER));
    }

    /** LangChain4j knows one candidate. Gemini's client takes the first, and OpenAI's runs a stream's together. */
    @ParameterizedTest
    @CsvSource({"GEMINI,BLOCKING", "GEMINI,TOKEN_STREAM", "OPEN_AI,TOKEN_STREAM"})
    void severalCandidatesAreAsFromTheBareModelAndScreenedAsItGivesThem(Client client, Chat.Way way) {
        Script two = new Script().text("It is " + SECRET, ". ").candidate(new Script().text(" or " + SECRET, "! "));
        assertThat(assertGovernedEqualsBare(client, way, two)).contains("It is " + SECRET);

        Chat chat = chat(client, "redact", two);
        assertThat(chat.ask(way).aiMessage().text()).startsWith("It is [REDACTED]");
        assertNoSecretReached(client, chat);
    }

    @ParameterizedTest
    @EnumSource
    void structuredOutputIsAsFromTheBareModelOrHasItsStringsRedacted(Client client) {
        Script order = new Script().text("{\"item\": \"for 123-4", "5-6789\", \"count\": 2}");
        Chat.Order bare = chat(client, null, order).assistant.order("What?");
        List<ScriptedProvider.Request> asked = provider.requests();

        assertThat(chat(client, "plain", order).assistant.order("What?")).isEqualTo(bare);
        assertThat(provider.requests()).isEqualTo(asked);
        assertThat(chat(client, "redact", order).assistant.order("What?"))
                .isEqualTo(new Chat.Order("for [REDACTED]", 2));
    }

    @ParameterizedTest
    @EnumSource
    void aStreamIsAskedForItsSchemaAsByTheBareModel(Client client) {
        JsonObjectSchema item =
                JsonObjectSchema.builder().addStringProperty("item").build();
        ChatRequest request = ChatRequest.builder()
                .messages(UserMessage.from("What?"))
                .responseFormat(ResponseFormat.builder()
                        .type(ResponseFormatType.JSON)
                        .jsonSchema(JsonSchema.builder()
                                .name("order")
                                .rootElement(item)
                                .build())
                        .build())
                .build();
        provider.reset();
        Client.Models bare = requireNonNull(MODELS.get(client));
        List<String> texts = new ArrayList<>();

        for (Client.Models models :
                List.of(bare, bare.behind(Governed.by(site.egress(), ChatPolicy.intent("redact"))))) {
            provider.willSay(new Script().text("{\"item\":\"123-4", "5-6789\"}"));
            CompletableFuture<ChatResponse> done = new CompletableFuture<>();
            models.streaming().chat(request, Chat.into(done));
            texts.add(done.join().aiMessage().text());
        }

        assertThat(texts).containsExactly("{\"item\":\"" + SECRET + "\"}", "{\"item\":\"[REDACTED]\"}");
        assertThat(provider.requests().getLast()).isEqualTo(provider.requests().getFirst());
        assertThat(provider.requests().getLast().body()).contains("item");
    }

    /** Only a stream keeps pieces apart, so the other ways are tried with one split. */
    private static IntStream cuts(Chat.Way way) {
        return way == Chat.Way.TOKEN_STREAM ? IntStream.range(1, SECRET.length()) : IntStream.of(5);
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void aSecretSplitAnywhereIsRedactedInTextAndThinkingAndStopsATool(Client client, Chat.Way way) {
        cuts(way).forEach(cut -> {
            String head = SECRET.substring(0, cut);
            String tail = SECRET.substring(cut);
            Chat chat = chat(
                    client,
                    "redact",
                    new Script().tool("refund", "{\"amount\":5,\"note\":\"" + head, tail + "\"}"),
                    new Script().thinking("Recall " + head, tail).text("It is " + head, tail + ", room 12"));

            AiMessage answer = chat.ask(way).aiMessage();

            assertThat(answer.text()).isEqualTo("It is [REDACTED], room 12");
            assertThat(answer.thinking()).isEqualTo("Recall [REDACTED]");
            if (way == Chat.Way.TOKEN_STREAM || way == Chat.Way.PUBLISHER) {
                assertThat(List.of(chat.streamed("text"), chat.streamed("thinking")))
                        .containsExactly(answer.text(), answer.thinking());
            }
            assertThat(chat.shop.done).isEmpty();
            assertThat(provider.requests().getLast().body())
                    .containsOnlyOnce("the tool did not run")
                    .doesNotContain(SECRET, "REDACTED");
            assertThat(requireNonNull(MODELS.get(client)).heard()).hasSize(2);
            assertNoSecretReached(client, chat);
        });
    }

    @ParameterizedTest
    @CsvSource({"ANTHROPIC,BLOCKING", "ANTHROPIC,TOKEN_STREAM", "RESPONSES,BLOCKING", "RESPONSES,TOKEN_STREAM"})
    void blocksAreScreenedAsOneTextAndItsEndArrives(Client client, Chat.Way way) {
        cuts(way).forEach(cut -> {
            String head = SECRET.substring(0, cut);
            String tail = SECRET.substring(cut);
            Chat chat = chat(
                    client,
                    "redact",
                    new Script()
                            .thinking(head)
                            .thinking(tail)
                            .text("It is " + head)
                            .text(tail + ", room 12"));

            AiMessage answer = chat.ask(way).aiMessage();

            assertThat(List.of(answer.text(), answer.thinking()))
                    .containsExactly("It is [REDACTED], room 12", "[REDACTED]");
            assertThat(chat.streamed("text")).isEqualTo(way == Chat.Way.BLOCKING ? "" : answer.text());
            assertNoSecretReached(client, chat);
        });
    }

    @Test
    void aMatchThatOnlyTheLineBreakBetweenBlocksMakesIsRedactedToo() {
        Chat chat = chat(
                Client.ANTHROPIC, "redact", new Script().text("It is " + SECRET).text("1. Next"));

        assertThat(chat.ask(Chat.Way.BLOCKING).aiMessage().text()).isEqualTo("It is [REDACTED]\n1. Next");
    }

    @Test
    void aSecretIsFoundAcrossTheBlankLineThatGeminisClientPutsBetweenParts() {
        for (int at = 1; at < SECRET.length(); at++) {
            Script script = new Script()
                    .text("One.\n\n" + SECRET + "\n\n2. It is " + SECRET.substring(0, at), SECRET.substring(at) + " ok")
                    .partsPerChunk(2);
            Chat chat = chat(Client.GEMINI, "redact", script);

            assertThat(chat.ask(Chat.Way.TOKEN_STREAM).aiMessage().text())
                    .isEqualTo("One.\n\n[REDACTED]\n\n2. It is [REDACTED] ok");
        }
    }

    @Test
    void aThoughtAndTextInOneOfGeminisChunksAreScreenedApart() {
        Chat chat = chat(
                Client.GEMINI,
                "redact",
                new Script()
                        .thinking("Recall " + SECRET)
                        .text("It is 123-4", "5-6789 ok")
                        .partsPerChunk(2));

        AiMessage answer = chat.ask(Chat.Way.TOKEN_STREAM).aiMessage();

        assertThat(List.of(answer.thinking(), answer.text()))
                .containsExactly("Recall [REDACTED]", "It is [REDACTED] ok");
        assertNoSecretReached(Client.GEMINI, chat);
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void aDenialInAnyChannelEndsTheAnswerAndIsNotRemembered(Client client, Chat.Way way) {
        for (Script script : List.of(
                new Script().text("It is 123-4", "5-6789"),
                new Script().thinking("123-4", "5-6789").text("Fine"),
                new Script().tool("refund", "{\"amount\":5,\"note\":\"\\u003123-4", "5-6789\"}"))) {
            Chat chat = chat(client, "deny", script);

            assertThat(Site.denial(() -> chat.ask(way)).rule()).isEqualTo("denying");
            assertThat(chat.memory.messages()).noneMatch(AiMessage.class::isInstance);
            assertThat(chat.shop.done).isEmpty();
            assertNoSecretReached(client, chat);
        }
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void theProviderGetsItsStateBackByteForByteAndNobodyElseReadsIt(Client client, Chat.Way way) {
        Script[] scripts = {
            new Script()
                    .thinking("Recall 123-4", "5-6789.")
                    .signed(SIGNATURE)
                    .redactedThinking("SN1122334455")
                    .tool("now"),
            new Script().text("Done")
        };
        chat(client, null, scripts).ask(way);
        List<ScriptedProvider.Request> bare = provider.requests();

        Chat chat = chat(client, "redact", scripts);
        chat.ask(way);

        assertThat(provider.requests()).isEqualTo(bare);
        assertThat(bare.getLast().body())
                .contains(
                        switch (client) {
                            case OPEN_AI -> List.of(SECRET);
                            case RESPONSES, GEMINI -> List.of(SECRET, SIGNATURE);
                            case ANTHROPIC -> List.of(SECRET, SIGNATURE, "SN1122334455");
                            case OLLAMA -> List.of("noon"); // Its client sends no thinking back.
                        });
        assertNoSecretReached(client, chat);
        assertThat(reached(client, chat)).doesNotContain("SN44", "SN11");
    }

    @ParameterizedTest
    @EnumSource
    void aBrokenConnectionFlushesNothingAndAnErrorPassesAsItIs(Client client) {
        Chat chat = chat(client, "redact", new Script().text("It is 123-45-678").breakOff());
        assertThatThrownBy(() -> chat.ask(Chat.Way.TOKEN_STREAM)).isInstanceOf(CompletionException.class);
        assertNoSecretReached(client, chat);

        Chat limited = chat(client, "redact", new Script().fail(429, "slow down"));
        assertThatThrownBy(() -> limited.ask(Chat.Way.TOKEN_STREAM)).hasCauseInstanceOf(RateLimitException.class);
    }

    @ParameterizedTest
    @EnumSource
    void cancellingHangsUpOnTheProviderAndFlushesNothing(Client client) throws InterruptedException {
        Chat chat = chat(client, "redact", new Script().text("It is 123-45-678").holdOpen());
        List<String> seen = new CopyOnWriteArrayList<>();

        chat.assistant.stream("Well?", new InvocationParameters())
                .onPartialResponseWithContext((piece, context) -> {
                    seen.add(piece.text());
                    context.streamingHandle().cancel();
                })
                .onCompleteResponse(response -> seen.add(response.toString()))
                .onError(failure -> seen.add(failure.toString()))
                .start();
        provider.awaitHangUp();

        assertThat(seen).containsExactly("It is ");
    }
}
