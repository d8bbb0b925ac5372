package dev.holdgate.boot;

import static dev.holdgate.boot.StubModel.RAW;
import static dev.holdgate.boot.StubModel.SCREENED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.springai.Governed;
import dev.holdgate.springai.GovernedChatClient;
import dev.holdgate.testkit.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.AdvisorChain;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.StreamingChatModel;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.vectorstore.SimpleVectorStore;
import org.springframework.ai.vectorstore.VectorStore;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.support.GenericApplicationContext;

class SpringAiBeansTest extends Applications {
    private static final String CLAIM = "holdgate.tenant-claim=tenant";

    private final Refunds refunds = new Refunds();

    static final class FinalModel extends StubModel {}

    record NeedsFinalModel(FinalModel model) {}

    static final class Embedder implements EmbeddingModel {
        @Override
        public EmbeddingResponse call(EmbeddingRequest request) {
            return new EmbeddingResponse(List.of(new Embedding(new float[] {1, 2}, 0)));
        }

        @Override
        public float[] embed(Document document) {
            return new float[] {1, 2};
        }
    }

    /** Under {@code stream()} it runs on one of Reactor's threads, as the advisors for retrieval do. */
    record Before(UnaryOperator<ChatClientRequest> work) implements BaseAdvisor {
        @Override
        public ChatClientRequest before(ChatClientRequest request, AdvisorChain chain) {
            return work.apply(request);
        }

        @Override
        public ChatClientResponse after(ChatClientResponse response, AdvisorChain chain) {
            return response;
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE + 1;
        }
    }

    private static void model(GenericApplicationContext beans) {
        beans.registerBean("model", StubModel.class, StubModel::new);
    }

    static void store(GenericApplicationContext beans) {
        beans.registerBean("embedder", EmbeddingModel.class, Embedder::new);
        beans.registerBean(
                "notes",
                SimpleVectorStore.class,
                () -> SimpleVectorStore.builder(beans.getBean(EmbeddingModel.class))
                        .build());
    }

    private ChatModel model() {
        return context.getBean(ChatModel.class);
    }

    private static String streamed(ChatClient.ChatClientRequestSpec request) {
        return String.join("", request.stream().content().collectList().block());
    }

    @Test
    void aModelIsGovernedAndCanStillBeInjectedByItsOwnClass() {
        start(SpringAiBeansTest::model, "holdgate.purpose=support");
        StubModel model = context.getBean(StubModel.class);

        assertThat(model.call("Hi")).isEqualTo(SCREENED);
        assertThat(String.join("", model.stream("Hi").collectList().block())).isEqualTo(SCREENED);
        assertThat(model.getOptions()).isEqualTo(new StubModel().getOptions());
        assertThatThrownBy(() -> model.internalCall(new Prompt("Hi")))
                .hasMessageContainingAll("internalCall", "holdgate.ungoverned.beans");
        assertThat(model.calls()).isEqualTo(2);
        acts().assertCount(2)
                .where(act -> act.intent().purpose().get().equals("support"))
                .assertReleased(2);
    }

    @Test
    void aFinalClassIsGovernedByItsInterfaceAndInjectingTheClassSaysWhatToChange() {
        start(beans -> beans.registerBean("model", FinalModel.class, FinalModel::new));
        assertThat(model().call("Hi")).isEqualTo(SCREENED);

        Throwable failure = catchThrowable(() -> start(beans -> {
            beans.registerBean("model", FinalModel.class, FinalModel::new);
            beans.registerBean("controller", NeedsFinalModel.class);
        }));

        var analysis = new OwnClassFailureAnalyzer().analyze(failure);
        assertThat(analysis.getDescription()).contains("'model'", "FinalModel", "'controller'");
        assertThat(analysis.getAction()).contains(ChatModel.class.getName(), "holdgate.ungoverned.beans=model");
    }

    @Test
    void aPlainClientHasItsToolsGovernedUnderTheCallersTenantAndOneRequestId() {
        start(SpringAiBeansTest::model, CLAIM, "spring.reactor.context-propagation=limited");
        ChatClient client = ChatClient.builder(model())
                .defaultAdvisors(MessageChatMemoryAdvisor.builder(
                                MessageWindowChatMemory.builder().build())
                        .build())
                .defaultAdvisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, "one"))
                .build();

        signIn("acme");
        assertThat(client.prompt("300").tools(refunds).call().content()).isEqualTo(SCREENED);
        signIn("globex");
        assertThat(streamed(client.prompt("200").tools(refunds))).isEqualTo(SCREENED);
        assertThat(streamed(client.prompt("1").tools(refunds))).isEqualTo(SCREENED);

        assertThat(refunds.made).containsExactly(300, 200);
        acts().ofTenant("acme").assertCount(3).ofClass("TOOL_INVOKE").assertReleased(1);
        acts().ofTenant("globex").assertCount(6).assertDeniedBy(1, "refunds");
        assertThat(requestIds()).hasSize(3);
    }

    @Test
    void aToolThatAnAdvisorAddsIsGovernedByABeansClientAndRefusedByAPlainOne() {
        start(beans -> {
            model(beans);
            beans.registerBean(ChatClient.Builder.class, () -> ChatClient.builder(beans.getBean(ChatModel.class)));
        });
        Before adding = new Before(request -> request.mutate()
                .prompt(new Prompt(
                        request.prompt().getInstructions(),
                        ((ToolCallingChatOptions) request.prompt().getOptions())
                                .mutate()
                                .toolCallbacks(ToolCallbacks.from(refunds))
                                .build()))
                .build());

        assertThatThrownBy(() -> ChatClient.create(model())
                        .prompt("5")
                        .advisors(adding)
                        .call()
                        .content())
                .hasMessageContainingAll("'refund'", "ChatClient.Builder");
        streamed(context.getBean(ChatClient.Builder.class).build().prompt("7").advisors(adding));

        assertThat(refunds.made).containsExactly(7);
        assertThat(summary()).containsExactly("DATA_EXPORT -", "TOOL_INVOKE -", "DATA_EXPORT -");
    }

    @Test
    void everyKindOfToolBeanIsGovernedOnce() {
        start(beans -> {
            model(beans);
            beans.registerBean(ToolCallback.class, () -> ToolCallbacks.from(refunds)[0]);
            beans.registerBean(
                    ToolCallbackProvider.class, () -> ToolCallbackProvider.from(ToolCallbacks.from(refunds)));
            beans.registerBean("listed", List.class, () -> List.of(ToolCallbacks.from(refunds)));
            beans.registerBean(
                    ToolCallingManager.class, () -> ToolCallingManager.builder().build());
        });
        List<ToolCallback> tools = new ArrayList<>(
                List.of(context.getBean(ToolCallbackProvider.class).getToolCallbacks()));
        tools.add(context.getBean(ToolCallback.class));
        tools.add((ToolCallback) context.getBean("listed", List.class).getFirst());

        for (ToolCallback tool : tools) {
            assertThat(tool.call("{\"amount\":501}")).contains("denied");
            ChatClient.create(model()).prompt("1").tools(tool).call().content();
        }
        Prompt ownLoop = new Prompt(
                "501",
                ToolCallingChatOptions.builder()
                        .toolCallbacks(ToolCallbacks.from(refunds))
                        .build());
        context.getBean(ToolCallingManager.class).executeToolCalls(ownLoop, model().call(ownLoop));

        assertThat(refunds.made).containsExactly(1, 1, 1);
        acts().ofClass("TOOL_INVOKE").assertReleased(3).assertDenied(4);

        Governed own =
                Governed.by(context.getBean(Egress.class), Intent.to("app").tenant("own"));
        tools.forEach(tool -> own.tool(tool).call("{\"amount\":2}"));

        acts().ofClass("TOOL_INVOKE").assertCount(10).ofTenant("own").assertReleased(3);
    }

    @Test
    void aStoreAndItsEmbeddingsAreGovernedEvenForRetrievalInAStream() {
        start(
                beans -> {
                    model(beans);
                    store(beans);
                    beans.registerBean(ChatClient.class, () -> ChatClient.create(beans.getBean(ChatModel.class)));
                },
                CLAIM);
        SimpleVectorStore notes = context.getBean(SimpleVectorStore.class);
        signIn("acme");

        notes.add(List.of(new Document("a note")));
        Site.denial(() -> notes.delete(List.of("any")));
        assertThatThrownBy(() -> notes.doDelete(List.of("any"))).hasMessageContaining("would get round");
        signIn("globex");
        streamed(context.getBean(ChatClient.class).prompt("Hi").advisors(new Before(request -> {
            assertThat(notes.similaritySearch("note")).hasSize(1);
            return request;
        })));

        assertThat(summary())
                .containsExactly(
                        "ACCELERATOR_EGRESS acme", // The store learns the width of the vectors, once.
                        "ACCELERATOR_EGRESS acme",
                        "MEMORY_WRITE acme",
                        "MEMORY_WRITE acme",
                        "ACCELERATOR_EGRESS globex",
                        "DATA_EXPORT globex");
        assertThat(acts().ofClass("MEMORY_WRITE").events())
                .allMatch(act -> act.intent().destination().equals("notes"));
    }

    @Test
    void whatTheApplicationGovernsItselfKeepsItsIntentAndIsNotGovernedTwice() {
        Intent own = Intent.to("app").tenant("own");
        start(beans -> {
            model(beans);
            beans.registerBean(ChatClient.Builder.class, () -> ChatClient.builder(beans.getBean(StubModel.class)));
            beans.registerBean(Governed.class, () -> Governed.by(beans.getBean(Egress.class), () -> own));
            beans.registerBean(
                    "second",
                    ChatModel.class,
                    () -> beans.getBean(Governed.class).chat(new StubModel()));
        });
        Governed governed = context.getBean(Governed.class);

        ChatClient.builder(governed.chat(context.getBean(StubModel.class)))
                .defaultTools(governed.tools(refunds))
                .build()
                .prompt("5")
                .call()
                .content();
        context.getBean("second", ChatModel.class).call("Hi");

        acts().assertCount(4).ofTenant("own").assertReleased(4);

        ChatModel decorated = governed.chat(context.getBean(StubModel.class));
        Governed starters = context.getBean("holdgateSpringAi", Governed.class);
        for (ChatClient client : List.of(
                GovernedChatClient.requestsOf(governed, context.getBean(ChatClient.Builder.class))
                        .build(),
                ChatClient.create(decorated),
                GovernedChatClient.requestsOf(starters, ChatClient.create(decorated)))) {
            client.prompt("5").tools(refunds).call().content();
            streamed(client.prompt("5").tools(refunds));
        }

        acts().assertCount(22).ofTenant("own").assertReleased(22);

        ChatClient.create(starters.chat(new StubModel()))
                .prompt("501")
                .tools(refunds)
                .call()
                .content();

        acts().ofClass("TOOL_INVOKE").assertDeniedBy(1, "refunds");
    }

    @Test
    @SuppressWarnings("UnnecessaryMethodReference") // The router must be another object.
    void aModelThatPassesItsPromptToAnotherBeanMakesOneAct() {
        start(beans -> {
            model(beans);
            beans.registerBean("router", ChatModel.class, () -> beans.getBean(StubModel.class)::call);
        });

        assertThat(context.getBean("router", ChatModel.class).call("Hi")).isEqualTo(SCREENED);

        acts().assertCount(1).assertMatches(1, "email");
    }

    @Test
    @SuppressWarnings("UnnecessaryMethodReference") // The model must have no other interface.
    void aModelThatOnlyStreamsAndOneInAScopeAreGovernedOnce() {
        start(beans -> {
            beans.registerBean("streaming", StreamingChatModel.class, () -> new StubModel()::stream);
            RootBeanDefinition target = new RootBeanDefinition(StubModel.class, "prototype", StubModel::new);
            BeanDefinitionHolder proxy =
                    ScopedProxyUtils.createScopedProxy(new BeanDefinitionHolder(target, "scoped"), beans, true);
            beans.registerBeanDefinition("scoped", proxy.getBeanDefinition());
        });

        for (String name : List.of("streaming", "scoped")) {
            StreamingChatModel model = context.getBean(name, StreamingChatModel.class);
            assertThat(String.join("", model.stream("Hi").collectList().block()))
                    .isEqualTo(SCREENED);
        }
        acts().assertCount(2);
    }

    @Test
    void onlyWhatAPropertyNamesIsLeftOut() {
        start(
                beans -> {
                    model(beans);
                    store(beans);
                    beans.registerBean("judge", ChatModel.class, FinalModel::new);
                    beans.registerBean("tool", ToolCallback.class, () -> ToolCallbacks.from(refunds)[0]);
                },
                "holdgate.ungoverned.beans=judge, notes, tool");
        ChatClient client = ChatClient.create(context.getBean("model", ChatModel.class));

        assertThat(context.getBean("judge", ChatModel.class).call("Hi")).isEqualTo(RAW);
        context.getBean(VectorStore.class).delete(List.of("any"));
        client.prompt("900").tools(context.getBean("tool")).call().content();
        client.prompt("901").tools(refunds).call().content();
        assertThat(refunds.made).containsExactly(900);

        start(SpringAiBeansTest::model, "holdgate.ungoverned.tools=refund");
        assertThat(ChatClient.create(model())
                        .prompt("902")
                        .tools(refunds)
                        .call()
                        .content())
                .isEqualTo(SCREENED);
        assertThat(refunds.made).containsExactly(900, 902);
    }

    @Test
    void aBeanThatCannotBeGovernedOrAMisspeltNameStopsTheStart() {
        assertThatThrownBy(() -> start(beans -> beans.getBeanFactory().registerSingleton("early", new StubModel())))
                .hasMessageContaining("holdgate.ungoverned.beans=early");
        assertThatThrownBy(() -> start(SpringAiBeansTest::model, "holdgate.ungoverned.beans=modle"))
                .hasMessageContaining("'modle'");
    }

    @Test
    void theDestinationMayBeLeftOutOnlyIfThereIsOneCaller() {
        String two = POLICY.replace("{app: {type: caller}}", "{app: {type: caller}, admin: {type: caller}}");

        assertThatThrownBy(() -> start(two, SpringAiBeansTest::model))
                .hasMessageContainingAll("holdgate.to is not set", "admin, app");
        assertThatThrownBy(() -> start(SpringAiBeansTest::model, "holdgate.to=ap"))
                .hasMessageContaining("holdgate.to is 'ap'");
        assertThatThrownBy(() -> start("version: 1", SpringAiBeansTest::model)).hasMessageContaining("type: caller");
        start(two, SpringAiBeansTest::model, "holdgate.to=app");
        assertThat(model().call("Hi")).isEqualTo(SCREENED);
    }
}
