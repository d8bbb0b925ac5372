package dev.holdgate.springai;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.testkit.ChatPolicy;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.ScriptedProvider;
import dev.holdgate.testkit.Site;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.definition.ToolDefinition;
import reactor.core.publisher.Flux;

/** The decorators one by one, in a plain client. */
class GovernedTest {
    private final ChatMemory memory =
            MessageWindowChatMemory.builder().maxMessages(100).build();
    private final List<ChatResponse> seen = new CopyOnWriteArrayList<>();
    private final Refunds refunds = new Refunds();
    private static ScriptedProvider server;
    private static Site site;

    record Refund(int amount, String note) {}

    static class Refunds {
        final List<Refund> made = new CopyOnWriteArrayList<>();

        @Tool
        String refund(int amount, String note) {
            made.add(new Refund(amount, note));
            if (note.equals("fail")) {
                throw new IllegalStateException("no account " + SECRET);
            }
            return note.equals("quote") ? "refunded to " + SECRET : "refunded " + note;
        }
    }

    @BeforeAll
    static void open(@TempDir Path directory) throws IOException {
        server = new ScriptedProvider();
        site = Site.open(directory, ChatPolicy.TEXT);
    }

    @AfterAll
    static void close() {
        server.close();
        site.close();
    }

    @BeforeEach
    void forget() {
        server.reset();
    }

    @AfterEach
    void noPartOfTheSecretGotAnywhere() {
        site.awaitIdle();
        assertThat(List.of(seen, memory.get("chat"), refunds.made, server.requests())
                        .toString()
                        // Sealed text, acts' IDs and hash codes are random, and may have any digits.
                        .replaceAll("holdgate1\\.[\\w-]+|\\(act [^)]+\\)|@\\w+", ""))
                .doesNotContain("123-", "45-6", "6789", "hunter2");
    }

    private Governed governed(String purpose) {
        return Governed.by(site.egress(), ChatPolicy.intent(purpose));
    }

    private String ask(String purpose, boolean streamed) {
        ChatModel model = Provider.OPENAI.model(server.url(), ObservationRegistry.NOOP);
        ChatClient.ChatClientRequestSpec request = ChatClient.create(
                        governed(purpose).chat(model))
                .prompt("Well?")
                .advisors(MessageChatMemoryAdvisor.builder(memory).build())
                .advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, "chat"))
                .tools(governed(purpose).tools(refunds));
        return (streamed
                        ? request.stream().chatResponse()
                        : Flux.just(request.call().chatResponse()))
                .doOnNext(seen::add)
                .flatMapIterable(ChatResponse::getResults)
                .mapNotNull(generation -> generation.getOutput().getText())
                .collect(joining())
                .block();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noEscapeHidesASecretInToolArguments(boolean streamed) {
        server.willSay(
                new Script()
                        .tool("refund", "{\"note\":\"\\u003123-4", "5-67\\u00389 Bearer\\nhunter2\", \"amount\": 5.0}"),
                new Script().text("Done"));

        assertThat(ask("redact", streamed)).isEqualTo("Done");
        assertThat(refunds.made).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeniedToolNeverRunsAndTheModelReadsWhy(boolean streamed) {
        server.willSay(new Script().tool("refund", "{\"amount\":50", "00,\"note\":\"x\"}"), new Script().text("Sorry"));

        assertThat(ask("redact", streamed)).isEqualTo("Sorry");
        assertThat(refunds.made).isEmpty();
        assertThat(server.requests().getLast().body())
                .contains("EF-012: The policy does not allow this.")
                .doesNotContain("small-refunds", "args.amount");
    }

    @Test
    void bothWaysToCallAToolAreGovernedAndThereIsNoThird() {
        ToolCallback tool = governed("any").tools(refunds).getToolCallbacks()[0];

        assertThat(tool.call("{\"amount\":500,\"note\":\"n\"}")).contains("EF-012");
        assertThat(tool.call("{\"amount\":500,\"note\":\"n\"}", new ToolContext(Map.of("user", "u"))))
                .contains("EF-012");
        assertThat(tool.call("{\"amount\":5,\"note\":\"n\"}")).contains("refunded");
        assertThat(refunds.made).containsExactly(new Refund(5, "n"));
        assertThat(ToolCallback.class.getMethods())
                .allSatisfy(method -> assertThat(GovernedTool.class
                                .getMethod(method.getName(), method.getParameterTypes())
                                .getDeclaringClass())
                        .isEqualTo(GovernedTool.class));
    }

    private static ChatResponse chunk(String text, Map<String, Object> metadata) {
        return new ChatResponse(List.of(new Generation(
                AssistantMessage.builder().content(text).properties(metadata).build())));
    }

    private Flux<ChatResponse> streamOf(Flux<ChatResponse> chunks) {
        return streamOf("redact", chunks);
    }

    private Flux<ChatResponse> streamOf(String purpose, Flux<ChatResponse> chunks) {
        ChatModel model = new ChatModel() {
            @Override
            public ChatResponse call(Prompt prompt) {
                return chunks.blockFirst();
            }

            @Override
            public Flux<ChatResponse> stream(Prompt prompt) {
                return chunks;
            }
        };
        return governed(purpose).chat(model).stream(new Prompt("Well?")).doOnNext(seen::add);
    }

    @Test
    void otherProvidersChannelsAreScreenedApartAndUnknownMetadataIsSealed() {
        streamOf(Flux.just(
                        chunk("123-4", Map.of("thinking", "123-4", "other", SECRET)),
                        chunk("123-4", Map.of("isThought", true)),
                        chunk("5-6789", Map.of("thinking", "5-6789", "signature", "abc")),
                        chunk("5-6789 1", Map.of("isThought", true))))
                .blockLast();

        assertThat(seen.toString()).contains("signature=holdgate1.", "thinking=[REDACTED]");
        assertThat(WithProviders.generations(seen)
                        .map(Generation::getOutput)
                        .filter(message -> message.getMetadata().containsKey("isThought"))
                        .map(AssistantMessage::getText)
                        .collect(joining()))
                .isEqualTo("[REDACTED] 1");
    }

    @Test
    void aStreamThatIsCancelledOrFailsFlushesNothing() {
        Flux<ChatResponse> start = Flux.just(chunk("It is 123-4", Map.of()));

        CompletableFuture<Void> cancelled = new CompletableFuture<>();

        assertThat(streamOf(start.concatWith(Flux.never()).doOnCancel(() -> cancelled.complete(null)))
                        .blockFirst()
                        .getResult()
                        .getOutput()
                        .getText())
                .isEqualTo("It is ");
        cancelled.join();
        assertThatThrownBy(streamOf(start.concatWith(Flux.error(new IllegalStateException("lost"))))::blockLast)
                .hasMessage("lost");
    }

    @Test
    void reactorsHooksAreGivenNoRawChunk() {
        List<Object> hooked = new CopyOnWriteArrayList<>();
        Flux<ChatResponse> chunks = Flux.just(SECRET, SECRET, SECRET).map(text -> chunk(text + " ", Map.of()));
        Flux<ChatResponse> denied = streamOf("deny", chunks)
                .onErrorContinue((_, value) -> hooked.add(value))
                .doOnDiscard(Object.class, hooked::add);

        assertThat(Site.denial(denied::blockLast).rule()).isEqualTo("denying");
        assertThat(hooked.toString()).doesNotContain(SECRET);
    }

    @Test
    void everyWayToEmbedIsGoverned() {
        EmbeddingModel raw = new EmbeddingModel() {
            @Override
            public EmbeddingResponse call(EmbeddingRequest request) {
                return new EmbeddingResponse(List.of(new Embedding(new float[] {0.3f, 2.7f}, 0)));
            }

            @Override
            public float[] embed(Document document) {
                return new float[] {0.3f, 2.7f};
            }
        };
        EmbeddingModel model = governed("rounded").embeddings(raw);

        assertThat(List.of(
                        model.embed("a"),
                        model.embed(new Document("a")),
                        model.embed(List.of("a")).getFirst()))
                .containsOnly(new float[] {0.25f, 3f});
        assertThat(Site.denial(() -> governed("other").embeddings(raw).embed("a"))
                        .code())
                .isEqualTo(Code.PURPOSE_MISMATCH);
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile(
                "docs/spring-ai.md",
                "org.springframework.ai.chat.client org.springframework.ai.chat.model org.springframework.ai.embedding"
                        + " org.springframework.ai.vectorstore reactor.core.publisher dev.holdgate.springai",
                "class Refunds {} ChatModel chatModel; EmbeddingModel embeddingModel; VectorStore vectorStore;"
                        + " String currentTenant() { return null; } ChatClient client;",
                site.directory());
    }

    @Test
    void aToolGetsTheApprovedArgumentsAndNotTheModelsText() {
        ToolCallback echo = new ToolCallback() {
            @Override
            public ToolDefinition getToolDefinition() {
                return ToolDefinition.builder()
                        .name("refund")
                        .description("Echoes")
                        .inputSchema("{}")
                        .build();
            }

            @Override
            public String call(String arguments) {
                return arguments;
            }
        };
        ToolCallback tool = governed("any").tool(echo);
        String asked = "{\"note\": \"n\", \"amount\": 5.0}";

        assertThat(List.of(tool.call(asked), tool.call(asked, new ToolContext(Map.of()))))
                .containsOnly("{\"amount\":5,\"note\":\"n\"}");
    }

    @ParameterizedTest
    @CsvSource({
        "true,quote,refunded to <result>", "false,quote,refunded to <result>",
        "true,fail,no account <result>", "false,fail,no account <result>",
        "true,barred,withholds its result", "false,barred,withholds its result"
    })
    void theModelReadsAToolsResultOnlyThroughItsRules(boolean streamed, String note, String read) {
        server.willSay(
                new Script().tool("refund", "{\"amount\":500,\"note\":\"" + note + "\"}"), new Script().text("Done"));

        assertThat(ask("places", streamed)).isEqualTo("Done");
        assertThat(server.requests().getLast().body()).contains(read);
    }
}
