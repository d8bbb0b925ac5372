package dev.holdgate.langchain4j;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Intent;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.ScriptedProvider;
import dev.holdgate.testkit.Site;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatRequestOptions;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.rag.DefaultRetrievalAugmentor;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.rag.content.retriever.EmbeddingStoreContentRetriever;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.store.embedding.inmemory.InMemoryEmbeddingStore;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import dev.langchain4j.store.memory.chat.InMemoryChatMemoryStore;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One shared service for several tenants, whose thread-local is inherited by the client's threads and so goes stale there. */
class IntentsTest {
    private static final Intent APP = Intent.to("app");

    /** Each rule marks its tenant's answers, and lets only that tenant's calls and memories through. */
    private static final String POLICY = "destinations: {app: {type: caller}}\nrules:\n"
            + IntStream.range(0, 5)
                    .mapToObj(i -> """
                              - {name: chat-N, effect: allow, class: DATA_EXPORT, to: app, tenant: tN, durability: process,
                                 content: [{name: who, pattern: WHO, action: redact, mark: tN}]}
                              - {name: tool-N, effect: allow, class: [TOOL_INVOKE, MEMORY_WRITE], tenant: tN, durability: process}
                              - {name: rest-N, effect: allow, class: ACCELERATOR_EGRESS, to: app, tenant: tN, durability: process}
                            """.replace("N,", i + ",").replace("N}", i + "}"))
                    .collect(joining());

    @SuppressWarnings("ThreadLocalUsage") // Each test has its own.
    private final InheritableThreadLocal<String> tenant = new InheritableThreadLocal<>();

    private final Set<Thread> askedOn = ConcurrentHashMap.newKeySet();

    @AutoClose
    private static ScriptedProvider provider;

    private static Client.Models openAi;

    @AutoClose
    private Site site;

    private Governed governed;

    interface Desk {
        Result<String> ask(
                @MemoryId String id, @dev.langchain4j.service.UserMessage String question, InvocationParameters given);

        TokenStream stream(
                @MemoryId String id, @dev.langchain4j.service.UserMessage String question, InvocationParameters given);

        CompletableFuture<String> askLater(
                @MemoryId String id, @dev.langchain4j.service.UserMessage String question, InvocationParameters given);

        Flow.Publisher<String> publish(
                @MemoryId String id, @dev.langchain4j.service.UserMessage String question, InvocationParameters given);
    }

    interface Expert {
        String ask(String question);
    }

    /** A tool that asks a service of its own. */
    record Consulting(Expert expert) {
        @Tool
        String consult() {
            return expert.ask("Who?");
        }
    }

    @BeforeAll
    static void serve() throws IOException {
        provider = new ScriptedProvider();
        provider.answerWith(
                request -> request.json().has("tools") && !request.body().contains("tool_call_id")
                        ? new Script().tool("consult")
                        : new Script().text("I serve W", "HO"));
        openAi = Client.OPEN_AI.at(provider);
    }

    @BeforeEach
    void open(@TempDir Path directory) {
        provider.reset();
        site = Site.open(directory, POLICY);
        governed = Governed.by(site.egress(), () -> {
            askedOn.add(Thread.currentThread());
            return APP.tenant(tenant.get());
        });
    }

    private Desk desk() {
        Client.Models models = openAi.behind(governed);
        ChatMemoryStore store = governed.chatMemoryStore(new InMemoryChatMemoryStore(), "memory");
        return AiServices.builder(Desk.class)
                .chatModel(models.whole())
                .streamingChatModel(models.streaming())
                .tools(governed.tools(new Consulting(AiServices.create(Expert.class, models.whole()))))
                .chatMemoryProvider(id -> MessageWindowChatMemory.builder()
                        .id(id)
                        .maxMessages(9)
                        .chatMemoryStore(store)
                        .build())
                .systemMessageTransformer(_ -> "Be brief.")
                .build();
    }

    /** Calls the service's method now, and returns how to start it if it is a stream. */
    private static Supplier<CompletableFuture<String>> call(
            Desk desk, Chat.Way way, String id, InvocationParameters given) {
        return switch (way) {
            case BLOCKING -> {
                String answer = desk.ask(id, "Well?", given).content();
                yield () -> CompletableFuture.completedFuture(answer);
            }
            case FUTURE -> {
                CompletableFuture<String> answer = desk.askLater(id, "Well?", given);
                yield () -> answer;
            }
            case TOKEN_STREAM -> {
                TokenStream stream = desk.stream(id, "Well?", given);
                yield () -> new Chat(openAi, null)
                        .follow(stream)
                        .thenApply(last -> last.aiMessage().text());
            }
            case PUBLISHER -> {
                Flow.Publisher<String> publisher = desk.publish(id, "Well?", given);
                List<String> pieces = new CopyOnWriteArrayList<>();
                yield () -> Chat.each(publisher, pieces::add).thenApply(_ -> String.join("", pieces));
            }
        };
    }

    /** Returns the acts of each request in the log, as their tenants and classes. */
    private Collection<List<String>> actsByRequest() {
        site.awaitIdle();
        site.ped().checkpoint();
        Map<Optional<String>, List<String>> acts = new HashMap<>();
        var _ = Audit.of(site.directory().resolve("state")).list(act -> {
            Intent intent = act.descriptor().intent();
            acts.computeIfAbsent(intent.request(), _ -> new ArrayList<>())
                    .add(intent.tenant().orElse("nobody") + " "
                            + act.descriptor().subject().consequence());
        });
        return acts.values();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyActOfACallHasItsTenantAndOneRequestIdWhoeverStartsTheStream(boolean inParameters) {
        Desk desk = desk();
        List<Supplier<CompletableFuture<String>>> calls = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            String who = "t" + i % 5;
            tenant.set(inParameters ? "stale" : who);
            InvocationParameters given = inParameters
                    ? InvocationParameters.from(Governed.INTENT, APP.tenant(who))
                    : new InvocationParameters();
            calls.add(call(desk, List.of(Chat.Way.values()).get(i % 4), "chat " + i, given));
        }

        tenant.set("stale");
        List<CompletableFuture<String>> answers =
                calls.stream().map(Supplier::get).toList();

        for (int i = 0; i < answers.size(); i++) {
            assertThat(answers.get(i).join()).isEqualTo("I serve t" + i % 5);
        }
        assertThat(askedOn).isEqualTo(inParameters ? Set.of() : Set.of(Thread.currentThread()));
        assertThat(provider.requests().getFirst().body()).contains("Be brief.");
        assertThat(actsByRequest()).hasSize(20).allSatisfy(acts -> {
            assertThat(acts.stream().map(act -> act.substring(0, 2)).distinct()).hasSize(1);
            assertThat(acts).filteredOn(act -> act.endsWith("DATA_EXPORT")).hasSize(3);
            assertThat(acts).filteredOn(act -> act.endsWith("TOOL_INVOKE")).hasSize(1);
            assertThat(acts).filteredOn(act -> act.endsWith("MEMORY_WRITE")).hasSize(5);
        });
    }

    @Test
    void anIntentThatNamesItsRequestKeepsThatAndOverridesAFixedOne() throws IOException {
        governed = Governed.by(site.egress(), APP.tenant("t0"));
        Intent own = APP.tenant("t1").request("trace-77");

        assertThat(call(desk(), Chat.Way.TOKEN_STREAM, "m", InvocationParameters.from(Governed.INTENT, own))
                        .get()
                        .join())
                .isEqualTo("I serve t1");
        assertThat(actsByRequest()).hasSize(1);
        assertThat(site.stored()).contains("trace-77");
        assertThatThrownBy(() -> desk().ask("m", "Well?", InvocationParameters.from(Governed.INTENT, "t1")))
                .hasMessage("'holdgate.intent' must be an Intent, not a java.lang.String");
    }

    @Test
    void aRetrieverOnAnotherThreadAndAModelBehindAProxyHaveTheCallsIntent() {
        StreamingChatModel inner = governed.streamingChat(openAi.streaming());
        StreamingChatModel proxy = (StreamingChatModel) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StreamingChatModel.class},
                (_, method, arguments) -> method.invoke(inner, arguments));
        ContentRetriever retriever = EmbeddingStoreContentRetriever.builder()
                .embeddingStore(new InMemoryEmbeddingStore<>())
                .embeddingModel(governed.embeddings(OpenAiEmbeddingModel.builder()
                        .baseUrl(provider.url())
                        .modelName("scripted")
                        .build()))
                .build();
        Chat.Assistant assistant = AiServices.builder(Chat.Assistant.class)
                .streamingChatModel(proxy)
                .retrievalAugmentor(DefaultRetrievalAugmentor.builder()
                        .queryRouter(_ -> List.of(retriever, retriever))
                        .build())
                .build();
        tenant.set("t2");

        new Chat(openAi, null)
                .follow(assistant.stream("Well?", new InvocationParameters()))
                .join();

        assertThat(askedOn).containsExactly(Thread.currentThread());
        assertThat(actsByRequest())
                .containsExactly(List.of("t2 ACCELERATOR_EGRESS", "t2 ACCELERATOR_EGRESS", "t2 DATA_EXPORT"));
    }

    @Test
    void aSupplierThatOnlyAStoreHasIsAskedOnlyWhileItsThreadWaitsForTheCall() {
        ChatMemoryStore store = governed.chatMemoryStore(new InMemoryChatMemoryStore(), "memory");
        Desk desk = AiServices.builder(Desk.class)
                .chatModel(openAi.whole())
                .streamingChatModel(openAi.streaming())
                .chatMemoryProvider(id -> MessageWindowChatMemory.builder()
                        .id(id)
                        .maxMessages(9)
                        .chatMemoryStore(store)
                        .build())
                .build();
        tenant.set("t3");

        desk.ask("m", "Well?", new InvocationParameters());

        assertThat(actsByRequest()).containsExactly(List.of("t3 MEMORY_WRITE", "t3 MEMORY_WRITE"));
        assertThatThrownBy(() -> desk.stream("m", "Well?", new InvocationParameters()))
                .hasMessageContaining("pass the intent under Governed.INTENT");
    }

    @Test
    void aStreamThatIsStartedAgainHasOnlyAnIntentFromItsParameters() {
        Chat chat = new Chat(openAi, null);
        Chat.Assistant assistant = AiServices.create(Chat.Assistant.class, governed.streamingChat(openAi.streaming()));
        tenant.set("t0");
        var asked = assistant.publish("Well?", new InvocationParameters());
        var given = assistant.publish("Well?", InvocationParameters.from(Governed.INTENT, APP.tenant("t1")));
        tenant.set("t4");

        assertThat(Stream.of(asked, given, given))
                .map(publisher -> chat.follow(publisher).join().aiMessage().text())
                .containsExactly("I serve t0", "I serve t1", "I serve t1");
        assertThatThrownBy(() -> chat.follow(asked).join()).hasMessageContaining("intent is not known");
    }

    @Test
    void aModelThatIsCalledDirectlyTakesTheIntentFromItsOptionsOrAtTheCall() {
        Client.Models models = openAi.behind(governed);
        ChatRequest request =
                ChatRequest.builder().messages(UserMessage.from("Well?")).build();
        ChatRequestOptions options = ChatRequestOptions.builder()
                .addListenerAttribute(Governed.INTENT, APP.tenant("t1"))
                .build();
        CompletableFuture<ChatResponse> streamed = new CompletableFuture<>();
        List<String> pieces = new CopyOnWriteArrayList<>();
        tenant.set("t0");
        Flow.Publisher<String> publisher = models.streaming().chat("Well?");
        tenant.set("t4");

        Chat.each(publisher, pieces::add).join();
        models.streaming().chat(request, options, Chat.into(streamed));

        assertThat(String.join("", pieces)).isEqualTo("I serve t0");
        assertThat(List.of(
                        streamed.join(),
                        models.whole().chat(request, options),
                        models.whole().chatAsync(request, options).join()))
                .map(response -> response.aiMessage().text())
                .containsOnly("I serve t1");
    }

    @Test
    void theSupplierIsNotAskedInACallbackOnTheClientsThread() {
        CountDownLatch attached = new CountDownLatch(1);
        provider.willSay(new Script().pause(attached).text("Hello"));
        Client.Models models = openAi.behind(governed);
        Expert expert = AiServices.create(Expert.class, models.whole());
        CompletableFuture<ChatResponse> done = new CompletableFuture<>();
        tenant.set("t0");
        models.streaming().chat("Well?", Chat.into(done));
        List<CompletableFuture<String>> next =
                List.of(done.thenApply(_ -> models.whole().chat("And?")), done.thenApply(_ -> expert.ask("And?")));

        attached.countDown();

        assertThat(next).allSatisfy(each -> assertThatThrownBy(each::join).hasMessageContaining("intent is not known"));
        assertThat(provider.requests()).hasSize(1);
        assertThat(askedOn).containsExactly(Thread.currentThread());
    }
}
