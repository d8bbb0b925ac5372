package dev.holdgate.springai;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.ActEvent;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.AdvisorChain;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.openai.OpenAiEmbeddingModel;
import org.springframework.ai.openai.OpenAiEmbeddingOptions;
import org.springframework.ai.tool.ToolCallbackProvider;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A request is judged as its own tenant, or denied. */
class IntentTest extends WithProviders {
    /** Each thread of a pool keeps the tenant of whichever request started it. */
    private final ThreadLocal<String> tenant = new InheritableThreadLocal<>();

    private final List<ActEvent> acts = new CopyOnWriteArrayList<>();
    private final Consumer<ActEvent> listener = acts::add;
    private Governed governed;
    private ChatClient client;

    @BeforeEach
    void listen() {
        acts.clear();
        site.egress().addListener(listener);
        governed = Governed.by(site.egress(), () -> of(Objects.requireNonNull(tenant.get(), "no tenant")));
        client = GovernedChatClient.builder(governed, bare(Provider.OPENAI)).build();
        server.answerWith(
                request -> request.body().contains("noon") ? new Script().text("Done") : new Script().tool("now"));
    }

    @AfterEach
    void stopListening() {
        site.egress().removeListener(listener);
        tenant.remove();
    }

    private static Intent of(String name) {
        return intent("open").tenant(name);
    }

    private ChatClient.ChatClientRequestSpec chat(ChatClient with, String conversation) {
        return with.prompt("Well?")
                .advisors(MessageChatMemoryAdvisor.builder(memory).build())
                .advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, conversation))
                .tools(callbacks);
    }

    /** Waits for this many released acts, and returns the tenants of each request's. */
    private List<String> tenantsByRequest(int count) {
        Site.await(() -> acts.size() >= count);
        assertThat(acts).hasSize(count).allMatch(act -> act.outcome() instanceof Outcome.Released);
        return acts.stream().collect(groupingBy(act -> act.intent().request().orElse(""))).values().stream()
                .map(each -> String.join(
                        " ",
                        each.stream()
                                .map(act -> act.intent().tenant().orElseThrow())
                                .toList()))
                .toList();
    }

    @Test
    void streamsOfOneClientKeepTheirTenantsWhereverTheyAreSubscribedTo() {
        List<Flux<String>> streams = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            tenant.set("t" + i);
            streams.add(chat(client.mutate().build(), "c" + i).stream().content());
            expected.add("t%1$d t%1$d t%1$d".formatted(i));
        }
        tenant.set("stale");

        assertThat(Flux.merge(streams).collectList().block()).hasSize(20).containsOnly("Done");
        assertThat(tenantsByRequest(60)).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void aRequestThatIsSentTwiceHasTheTenantOfEachTime() {
        ChatClient.ChatClientRequestSpec request = client.prompt("Well?").tools(tools);
        for (String name : List.of("a", "b")) {
            tenant.set(name);
            request.call().content();
        }

        assertThat(tenantsByRequest(6)).containsExactlyInAnyOrder("a a a", "b b b");
    }

    @Test
    void whereTheThreadMayBeAnothersTheRequestIsDeniedBeforeTheProviderHearsOfIt() {
        tenant.set("stale");
        ChatModel model = governed.chat(bare(Provider.OPENAI));
        List<Flux<String>> attempts = List.of(
                chat(ChatClient.create(model), "plain").stream().content(),
                ChatClient.create(model).prompt("Well?").stream().content(),
                Flux.defer(() -> chat(client, "deferred").stream().content()),
                Mono.fromCallable(() -> model.call("Well?"))
                        .subscribeOn(Schedulers.boundedElastic())
                        .flux());

        assertThat(attempts)
                .allSatisfy(attempt ->
                        assertThat(Site.denial(attempt::blockLast).remedy()).contains("GovernedChatClient"));
        assertThat(requests()).isEmpty();
    }

    @Test
    void aModelThatIsStreamedDirectlyAsksOnTheCallersThread() {
        tenant.set("a");
        Flux<String> stream = governed.chat(bare(Provider.OPENAI)).stream("noon");
        tenant.set("stale");
        stream.blockLast();

        assertThat(tenantsByRequest(1)).containsExactly("a");
    }

    @Test
    void aRequestMayBringItsOwnIntentAndThenTheSupplierCountsForNothing() {
        chat(client, "1")
                .toolContext(Map.of(Governed.INTENT, of("a").request("trace-1")))
                .call()
                .content();
        chat(client, "2").toolContext(Map.of(Governed.INTENT, of("b"))).stream()
                .content()
                .blockLast();
        chat(client, "3").stream()
                .content()
                .contextWrite(context -> context.put(Governed.INTENT, of("c")))
                .blockLast();

        assertThat(tenantsByRequest(9)).containsExactlyInAnyOrder("a a a", "b b b", "c c c");
        assertThat(acts.getFirst().intent().request()).hasValue("trace-1");
        assertThatThrownBy(() -> chat(client, "4").call().content()).hasMessage("no tenant");
        assertThatThrownBy(() -> chat(client, "5")
                        .toolContext(Map.of(Governed.INTENT, "a"))
                        .call()
                        .content())
                .hasMessageContaining("must be an Intent");
    }

    @Test
    void theToolContextBringsTheIntentToEveryKindOfClientAndAnAdvisorsParameterIsRefused() {
        ChatModel withoutTools = _ -> new ChatResponse(List.of(new Generation(new AssistantMessage("Hi"))));
        for (ChatClient each : List.of(
                ChatClient.create(governed.chatForAnyClient(bare(Provider.OPENAI))),
                GovernedChatClient.builder(governed, withoutTools).build())) {
            each.prompt("Well?")
                    .tools(tools)
                    .toolContext(Map.of(Governed.INTENT, of("a")))
                    .call()
                    .content();
        }

        assertThat(tenantsByRequest(4)).containsExactlyInAnyOrder("a a a", "a");
        assertThatThrownBy(() -> client.prompt("Well?")
                        .advisors(a -> a.param(Governed.INTENT, of("a")))
                        .call()
                        .content())
                .hasMessageContaining("toolContext");
    }

    @Test
    void insideReactorTheIntentCanComeFromItsContext() {
        tenant.set("stale");
        Governed reactive = Governed.by(
                site.egress(),
                () -> of(tenant.get()),
                Mono.deferContextual(context -> Mono.just(of(context.get("user")))));
        ChatClient shared =
                GovernedChatClient.builder(reactive, bare(Provider.OPENAI)).build();

        Flux.defer(() -> chat(shared, "reactive").stream().content())
                .contextWrite(context -> context.put("user", "a"))
                .blockLast();

        assertThat(tenantsByRequest(3)).containsExactly("a a a");
    }

    @Test
    void toolsWithAnIntentOfTheirOwnKeepItAndShareTheRequestId() {
        tenant.set("a");
        ToolCallbackProvider own = Governed.by(site.egress(), of("tools")).tools(tools);

        client.prompt("Well?").tools(own).stream().content().blockLast();

        assertThat(tenantsByRequest(3)).containsExactly("a tools a");
    }

    @Test
    void whatIsGovernedIsNotWrappedAgain() {
        tenant.set("a");
        ChatModel model = governed.chat(governed.chat(bare(Provider.OPENAI)));
        ChatClient twice = GovernedChatClient.requestsOf(
                governed, GovernedChatClient.builder(governed, model).build());

        twice.prompt("Well?")
                .tools(governed.toolProvider(governed.tools(tools)))
                .call()
                .content();

        assertThat(tenantsByRequest(3)).containsExactly("a a a");
        assertThat(List.of(model, twice, governed.tools(tools))).allMatch(Governed.Decorator.class::isInstance);
    }

    /** Embeds the question on one of Reactor's threads, as the advisors for retrieval do. */
    private record Retrieval(EmbeddingModel model) implements BaseAdvisor {
        @Override
        public ChatClientRequest before(ChatClientRequest request, AdvisorChain chain) {
            model.embed("Well?");
            return request;
        }

        @Override
        public ChatClientResponse after(ChatClientResponse response, AdvisorChain chain) {
            return response;
        }

        @Override
        public int getOrder() {
            return DEFAULT_CHAT_MEMORY_PRECEDENCE_ORDER;
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAdvisorsEmbeddingsHaveTheRequestsIntentIfContextIsPropagatedAndAreOtherwiseDenied(boolean propagated) {
        tenant.set("a");
        EmbeddingModel embeddings = governed.embeddings(OpenAiEmbeddingModel.builder()
                .options(OpenAiEmbeddingOptions.builder()
                        .baseUrl(server.url())
                        .apiKey("none")
                        .model("scripted")
                        .build())
                .build());
        if (propagated) {
            Hooks.enableAutomaticContextPropagation();
        }
        try {
            Flux<String> stream = client.prompt("noon").advisors(new Retrieval(embeddings)).stream()
                    .content();
            tenant.set("stale");
            if (propagated) {
                stream.blockLast();
                assertThat(tenantsByRequest(2)).containsExactly("a a");
            } else {
                assertThat(Site.denial(stream::blockLast).remedy()).contains("context-propagation");
                assertThat(requests()).isEmpty();
            }
        } finally {
            Hooks.disableAutomaticContextPropagation();
        }
    }
}
