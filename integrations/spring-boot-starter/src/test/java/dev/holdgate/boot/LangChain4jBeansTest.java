package dev.holdgate.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.langchain4j.Governed;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.ScriptedProvider;
import dev.holdgate.testkit.Site;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.rag.content.retriever.EmbeddingStoreContentRetriever;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.store.embedding.EmbeddingStore;
import dev.langchain4j.store.embedding.inmemory.InMemoryEmbeddingStore;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.ResolvableType;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class LangChain4jBeansTest extends Applications {
    private static final String CLAIM = "holdgate.tenant-claim=tenant";

    @AutoClose
    private final ScriptedProvider provider = new ScriptedProvider();

    private final Till till = new Till();

    interface Assistant {
        String chat(String question);

        TokenStream stream(String question);
    }

    static final class Till {
        final List<Integer> made = new CopyOnWriteArrayList<>();

        @Tool
        String refund(int amount) {
            made.add(amount);
            return "done";
        }
    }

    /** LangChain4j's own starter makes each {@code @AiService} in such a factory, from the context's beans. */
    record ServiceFactory(Assistant made) implements FactoryBean<Assistant> {
        @Override
        public Assistant getObject() {
            return made;
        }

        @Override
        public Class<?> getObjectType() {
            return Assistant.class;
        }
    }

    LangChain4jBeansTest() throws IOException {
        provider.answerWith(request -> {
            var last = request.json().path("messages").valueStream().toList().getLast();
            return last.path("content").asText().matches("[0-9]+")
                    ? new Script()
                            .tool(
                                    "refund",
                                    "{\"amount\":" + last.path("content").asText() + "}")
                    : new Script().text("Ask kim@exa", "mple.org.");
        });
    }

    private OpenAiChatModel bareModel() {
        return OpenAiChatModel.builder().baseUrl(provider.url()).apiKey("key").build();
    }

    private void models(GenericApplicationContext beans) {
        beans.registerBean("model", OpenAiChatModel.class, this::bareModel);
        beans.registerBean(StreamingChatModel.class, this::bareStreaming);
    }

    private StreamingChatModel bareStreaming() {
        return OpenAiStreamingChatModel.builder()
                .baseUrl(provider.url())
                .apiKey("key")
                .build();
    }

    private EmbeddingModel bareEmbeddings() {
        return OpenAiEmbeddingModel.builder()
                .baseUrl(provider.url())
                .apiKey("key")
                .modelName("any")
                .build();
    }

    private Assistant service(ChatModel model, StreamingChatModel streaming) {
        return AiServices.builder(Assistant.class)
                .chatModel(model)
                .streamingChatModel(streaming)
                .tools(till)
                .build();
    }

    private static String whole(TokenStream stream) {
        CompletableFuture<String> text = new CompletableFuture<>();
        stream.onPartialResponse(_ -> {})
                .onCompleteResponse(
                        response -> text.complete(response.aiMessage().text()))
                .onError(text::completeExceptionally)
                .start();
        return text.join();
    }

    @Test
    void aServiceThatIsNoBeanHasItsToolsGovernedThroughItsModels() {
        start(this::models, CLAIM);
        Assistant assistant =
                service(context.getBean(OpenAiChatModel.class), context.getBean(StreamingChatModel.class));

        signIn("acme");
        assertThat(assistant.chat("300")).isEqualTo(StubModel.SCREENED);
        signIn("globex");
        assertThat(whole(assistant.stream("200"))).isEqualTo(StubModel.SCREENED);
        assertThat(whole(assistant.stream("1"))).isEqualTo(StubModel.SCREENED);

        assertThat(till.made).containsExactly(300, 200);
        acts().ofTenant("acme").assertCount(3).assertReleased(3);
        acts().ofTenant("globex").assertCount(6).assertDeniedBy(1, "refunds");
        assertThat(requestIds()).hasSize(3);
    }

    @Test
    void aServiceThatIsABeanIsGovernedOnceWhereverItsModelCameFrom() {
        start(beans -> {
            models(beans);
            beans.registerBean("own", Assistant.class, () -> service(bareModel(), null));
            beans.registerBean(
                    "declared",
                    ServiceFactory.class,
                    () -> new ServiceFactory(service(beans.getBean(ChatModel.class), null)));
        });

        for (String name : List.of("own", "declared")) {
            assertThat(context.getBean(name, Assistant.class).chat("501")).isEqualTo(StubModel.SCREENED);
        }

        assertThat(till.made).isEmpty();
        acts().assertReleased(4).assertDenied(2);

        Governed own =
                Governed.by(context.getBean(Egress.class), Intent.to("app").tenant("own"));
        for (Assistant assistant : List.of(
                own.service(context.getBean("own", Assistant.class)),
                own.service(context.getBean("declared", Assistant.class)),
                service(own.chat(context.getBean(ChatModel.class)), null))) {
            assistant.chat("1");
        }
        whole(service(null, own.streamingChat(context.getBean(StreamingChatModel.class))).stream("1"));

        acts().assertCount(18).ofTenant("own").assertReleased(12);
    }

    @Test
    @SuppressWarnings("unchecked")
    void embeddingsAndStoresAreGoverned() {
        start(
                beans -> {
                    beans.registerBean(EmbeddingModel.class, this::bareEmbeddings);
                    beans.registerBean("notes", InMemoryEmbeddingStore.class, () -> new InMemoryEmbeddingStore<>());
                },
                CLAIM);
        InMemoryEmbeddingStore<TextSegment> notes = context.getBean(InMemoryEmbeddingStore.class);
        signIn("acme");

        notes.add(context.getBean(OpenAiEmbeddingModel.class).embed("a note").content(), TextSegment.from("a note"));
        Site.denial(notes::removeAll);

        assertThat(notes.size()).isEqualTo(1);
        assertThat(summary()).containsExactly("ACCELERATOR_EGRESS acme", "MEMORY_WRITE acme", "MEMORY_WRITE acme");
    }

    @Test
    void anIntentThatIsTheSameForAllIsKnownInACallbackAndInAStreamsRetriever() {
        start(beans -> {
            models(beans);
            beans.registerBean(EmbeddingModel.class, this::bareEmbeddings);
        });
        Assistant assistant = AiServices.builder(Assistant.class)
                .streamingChatModel(bareStreaming())
                .contentRetriever(new EmbeddingStoreContentRetriever(
                        new InMemoryEmbeddingStore<>(), context.getBean(EmbeddingModel.class)))
                .build();
        CompletableFuture<String> next = new CompletableFuture<>();

        whole(assistant.stream("Hi"));
        service(null, context.getBean(StreamingChatModel.class)).stream("Hi")
                .onPartialResponse(_ -> {})
                .onCompleteResponse(
                        _ -> next.complete(context.getBean(ChatModel.class).chat("And?")))
                .onError(next::completeExceptionally)
                .start();

        assertThat(next.join()).isEqualTo(StubModel.SCREENED);
        assertThat(summary()).containsExactly("ACCELERATOR_EGRESS -", "DATA_EXPORT -", "DATA_EXPORT -");
    }

    @Test
    void aStoreOfAnythingButSegmentsStopsTheStart() {
        RootBeanDefinition store = new RootBeanDefinition(EmbeddingStore.class, InMemoryEmbeddingStore::new);
        store.setTargetType(ResolvableType.forClassWithGenerics(EmbeddingStore.class, String.class));

        assertThatThrownBy(() -> start(beans -> beans.registerBeanDefinition("words", store)))
                .hasMessageContaining("holdgate.ungoverned.beans=words");
    }

    @Test
    void theApplicationsOwnIntentCountsAndAThreadOfReactorsIsNotAsked() {
        start(this::models, CLAIM);
        ChatModel model = context.getBean(ChatModel.class);
        Governed own =
                Governed.by(context.getBean(Egress.class), Intent.to("app").tenant("own"));

        assertThat(own.chat(model).chat("Hi")).isEqualTo(StubModel.SCREENED);
        Site.denial(() -> Mono.fromCallable(() -> model.chat("Hi"))
                .subscribeOn(Schedulers.boundedElastic())
                .block());

        assertThat(summary()).containsExactly("DATA_EXPORT own");
        assertThat(provider.requests()).hasSize(1);
    }

    @Test
    void whatAPropertyNamesIsLeftOutEvenInAService() {
        start(
                beans -> {
                    models(beans);
                    beans.registerBean(Assistant.class, () -> service(beans.getBean(ChatModel.class), null));
                },
                "holdgate.ungoverned.beans=model",
                "holdgate.ungoverned.tools=refund");

        assertThat(context.getBean(Assistant.class).chat("900")).isEqualTo(StubModel.RAW);

        assertThat(till.made).containsExactly(900);
        acts().assertCount(0);
    }
}
