package dev.holdgate.langchain4j;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Retry;
import dev.holdgate.ped.Revocation;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.ScriptedProvider;
import dev.holdgate.testkit.Site;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ChatMessageDeserializer;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.langchain4j.model.chat.request.json.JsonStringSchema;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.openai.LogProb;
import dev.langchain4j.model.openai.OpenAiChatRequestParameters;
import dev.langchain4j.model.openai.OpenAiChatResponseMetadata;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import dev.langchain4j.store.memory.chat.InMemoryChatMemoryStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rest of the policy, as it reaches a model's answer. */
class AnswersTest {
    private static final Intent ACME = Intent.to("app").tenant("acme");
    private static final String REDACT = "content: [{detect: us_ssn, action: redact}]";

    @AutoClose
    private static ScriptedProvider provider;

    private static Client.Models openAi;

    @TempDir
    Path directory;

    @AutoClose
    private Site site;

    @BeforeAll
    static void open() throws IOException {
        provider = new ScriptedProvider();
        openAi = Client.OPEN_AI.at(provider);
    }

    private Governed under(String terms, Script... scripts) {
        provider.reset();
        provider.willSay(scripts);
        site = Site.open(directory, """
                destinations: {app: {type: caller}}
                rules:
                  - {name: chat, effect: allow, class: DATA_EXPORT, to: app, %s}
                  - {name: rest, effect: allow, class: ACCELERATOR_EGRESS, to: app}
                  - {name: memory, effect: allow, class: MEMORY_WRITE, content: [{name: sealed, pattern: holdgate1, action: deny}]}
                """.formatted(terms));
        return Governed.by(site.egress(), ACME);
    }

    private List<String> acts() {
        site.awaitIdle();
        site.ped().checkpoint();
        return site.audit();
    }

    private static ChatResponse ask(Governed governed, boolean streamed, ChatRequestParameters parameters) {
        ChatRequest request = ChatRequest.builder()
                .messages(UserMessage.from("Well?"))
                .parameters(parameters)
                .build();
        if (!streamed) {
            return governed.chat(openAi.whole()).chat(request);
        }
        CompletableFuture<ChatResponse> done = new CompletableFuture<>();
        governed.streamingChat(openAi.streaming()).chat(request, Chat.into(done));
        return done.join();
    }

    @Test
    void aRevokedTenantNeverReachesTheProvider() {
        Governed governed = under(REDACT);
        site.ped().revoke(Revocation.tenant("acme"));
        EmbeddingModel embeddings = governed.embeddings(OpenAiEmbeddingModel.builder()
                .baseUrl(provider.url())
                .modelName("scripted")
                .build());
        List<Site.Attempt> requests = new ArrayList<>();
        for (Chat.Way way : Chat.Way.values()) {
            requests.add(() -> new Chat(openAi, governed).ask(way));
        }
        requests.add(() -> embeddings.embed("a"));
        requests.add(() -> embeddings
                .embedAsync(EmbeddingRequest.builder()
                        .textSegment(TextSegment.from("a"))
                        .build())
                .join());

        assertThat(requests).map(each -> Site.denial(each).code()).containsOnly(Code.REVOCATION_STATE_MISMATCH);
        assertThat(provider.requests()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aBudgetOfTokensCountsTheProvidersUsageAndOnceSpentSparesTheProvider(Client client) {
        Script fifty = new Script().text("Hello").usage(1000, 50);
        Chat chat = new Chat(client.at(provider), under("budget: {tokens: 100, window: 1h}", fifty, fifty));

        chat.ask(Chat.Way.BLOCKING);
        chat.ask(Chat.Way.TOKEN_STREAM);

        assertThat(Site.denial(() -> chat.ask(Chat.Way.TOKEN_STREAM)).retry()).isInstanceOf(Retry.After.class);
        assertThat(provider.requests()).hasSize(2);
    }

    @Test
    void aRevocationEndsAStreamWhileTheProviderIsSilent() throws InterruptedException {
        Chat chat =
                new Chat(openAi, under(REDACT, new Script().text("It is 123-45").holdOpen()));
        CompletableFuture<ChatResponse> done = chat.follow(chat.assistant.stream("Well?", new InvocationParameters()));
        Site.await(() -> !chat.events.isEmpty());

        site.ped().revoke(Revocation.tenant("acme"));

        assertThat(Site.denial(done::join).code()).isEqualTo(Code.REVOCATION_STATE_MISMATCH);
        assertThat(chat.events).containsExactly("text It is ");
        provider.awaitHangUp();
    }

    @Test
    void aClientThatLeavesInMidStreamCutsTheAnswerShort() throws InterruptedException {
        Chat chat =
                new Chat(openAi, under(REDACT, new Script().text("It is 123-45").holdOpen()));
        CompletableFuture<Boolean> subscription = Chat.each(
                chat.assistant.publish("Well?", new InvocationParameters()),
                event -> chat.events.add(event.toString()));
        Site.await(() -> !chat.events.isEmpty());

        subscription.cancel(true);

        provider.awaitHangUp();
        assertThat(acts()).containsExactly("DATA_EXPORT CUT_SHORT");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void logProbabilitiesAreReducedAndLeaveOnlyWithTheirText(boolean streamed) {
        Governed governed = under(
                REDACT + ", logprobs: {top: 2, mantissa_bits: 3, otherwise: reduce}",
                new Script().text("It ", "is ", "123-4", "5-6789", " ok").logprobs());

        ChatResponse response = ask(
                governed,
                streamed,
                OpenAiChatRequestParameters.builder()
                        .logprobs(true)
                        .topLogprobs(3)
                        .build());

        OpenAiChatResponseMetadata metadata = (OpenAiChatResponseMetadata) response.metadata();
        assertThat(response.aiMessage().text()).isEqualTo("It is [REDACTED] ok");
        assertThat(metadata.logProbs()).map(LogProb::token).containsExactly("It ", "is ", " ok");
        assertThat(metadata.logProbs()).map(LogProb::logprob).containsOnly(-0.125);
        assertThat(metadata.logProbs().getFirst().topLogprobs())
                .map(LogProb::token)
                .containsExactly("It ", "alt");
        assertThat(metadata.rawHttpResponse()).isNull();
        assertThat(metadata.rawServerSentEvents()).isEmpty();
    }

    @Test
    void withoutTheKeyNoLogProbabilitiesLeave() {
        Governed governed = under(REDACT, new Script().text("Hello").logprobs());

        ChatResponse response = ask(
                governed,
                false,
                OpenAiChatRequestParameters.builder().logprobs(true).build());

        assertThat(((OpenAiChatResponseMetadata) response.metadata()).logProbs())
                .isNull();
    }

    @Test
    void aBiasWithLogProbabilitiesAndParametersThatAConditionRefusesAreDeniedFirst() {
        Governed governed = under(
                "logprobs: {top: 5}, when: args.temperature <= 1.0 && args.model == 'scripted'",
                new Script().text("Hello"));
        OpenAiChatRequestParameters.Builder asked =
                OpenAiChatRequestParameters.builder().temperature(0.5).logprobs(true);

        assertThat(ask(governed, false, asked.build()).aiMessage().text()).isEqualTo("Hello");
        assertThat(Site.denial(() -> ask(
                                governed, false, asked.logitBias(Map.of("7", 9)).build()))
                        .reason())
                .contains("logit_bias");
        assertThat(Site.denial(() -> ask(
                                governed,
                                true,
                                ChatRequestParameters.builder().temperature(1.5).build()))
                        .code())
                .isEqualTo(Code.SCOPE_MISMATCH);
        assertThat(provider.requests()).hasSize(1);
    }

    @Test
    void everyOtherWayToForceTokensIsDeniedWithLogProbabilities() {
        Governed governed = under("logprobs: {top: 5}");
        JsonSchema schema = JsonSchema.builder()
                .name("any")
                .rootElement(new JsonStringSchema())
                .build();

        assertThat(Stream.of(
                        OpenAiChatRequestParameters.builder().frequencyPenalty(-2.0),
                        OpenAiChatRequestParameters.builder().presencePenalty(-2.0),
                        OpenAiChatRequestParameters.builder().responseFormat(schema),
                        OpenAiChatRequestParameters.builder().customParameters(Map.of("repetition_penalty", 0.5))))
                .map(asked -> Site.denial(
                                () -> ask(governed, false, asked.logprobs(true).build()))
                        .code())
                .containsOnly(Code.PRECISION_MISMATCH);
        assertThat(provider.requests()).isEmpty();
    }

    @Test
    void anAnswerThatARuleDeniesIsPaidFor() {
        Governed governed = under(
                "budget: {tokens: 50, window: 1h}, content: {detect: us_ssn, action: deny}",
                new Script().text(SECRET + " it is").usage(9, 50));
        ChatModel model = governed.chat(openAi.whole());

        assertThat(Site.denial(() -> model.chat("Well?")).retry()).isInstanceOf(Retry.Never.class);
        assertThat(Site.denial(() -> model.chat("Well?")).retry()).isInstanceOf(Retry.After.class);
    }

    @Test
    void aStreamStartsOffTheCallersThreadAndAProvidersFailureIsLoggedByItsClassAlone() throws IOException {
        Governed governed = under(REDACT);
        CompletableFuture<Thread> startedOn = new CompletableFuture<>();
        CompletableFuture<ChatResponse> done = new CompletableFuture<>();
        StreamingChatModel streaming = new StreamingChatModel() {
            @Override
            public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
                startedOn.complete(Thread.currentThread());
                handler.onError(new ArithmeticException("CANARY"));
            }
        };
        ChatModel whole = new ChatModel() {
            @Override
            public ChatResponse doChat(ChatRequest request) {
                throw new ArrayStoreException("CANARY");
            }
        };

        governed.streamingChat(streaming).chat("Well?", Chat.into(done));

        assertThatThrownBy(done::join).hasCauseInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> governed.chat(whole).chat("Well?")).isInstanceOf(ArrayStoreException.class);
        assertThat(startedOn.join()).isNotEqualTo(Thread.currentThread());
        assertThat(acts()).hasSize(2);
        assertThat(site.stored())
                .contains("failed: java.lang.ArithmeticException", "failed: java.lang.ArrayStoreException")
                .doesNotContain("CANARY");
    }

    @Test
    void aStopSequenceOrALimitCannotCutASecretJustShortOfAMatch() {
        Script cut = new Script().text("It is 123-45-678");
        Governed governed =
                under(REDACT, cut, new Script().text("It is 123-45-678").finish(Script.Finish.LENGTH), cut);

        assertThat(Stream.of(
                        ChatRequestParameters.builder().stopSequences("9").build(),
                        ChatRequestParameters.builder().maxOutputTokens(9).build(),
                        ChatRequestParameters.builder().build()))
                .map(parameters -> ask(governed, true, parameters).aiMessage().text())
                .containsExactly("It is [REDACTED]", "It is [REDACTED]", "It is 123-45-678");
    }

    @Test
    void theWordsOfARefusalAreScreened() {
        ChatModel refusing = new ChatModel() {
            @Override
            public ChatResponse doChat(ChatRequest request) {
                throw new ContentFilteredException("I will not say " + SECRET);
            }
        };

        assertThatThrownBy(() -> under(REDACT).chat(refusing).chat("Well?"))
                .isInstanceOf(ContentFilteredException.class)
                .hasMessage("I will not say [REDACTED]")
                .hasNoCause();
    }

    @ParameterizedTest
    @EnumSource
    void anAnswerIsOneActWhoseReceiptTheApplicationGetsAndMemoryDoesNot(Chat.Way way) {
        Script script = new Script().thinking("Hm").text("Hello");
        Chat chat = new Chat(openAi, under(REDACT, script, script));

        ChatResponse first = chat.ask(way);
        ChatResponse second = chat.ask(way);

        Outcome.Released released = Governed.outcome(first);
        assertThat(acts()).containsExactly("DATA_EXPORT RELEASED", "DATA_EXPORT RELEASED");
        assertThat(released.receipt().join()).isNotEmpty();
        assertThat(released.digestKey()).isNotEqualTo(Governed.outcome(second).digestKey());
        assertThat(first.aiMessage()).isEqualTo(second.aiMessage());
        assertThat(first.aiMessage().attributes()).isEmpty();
        assertThatThrownBy(() -> Governed.outcome(ChatResponse.builder()
                        .aiMessage(first.aiMessage().withText("Hello"))
                        .build()))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aProvidersStateOpensAfterARestartAndOnlyForItsTenant() {
        ChatModel anthropic = Client.ANTHROPIC.at(provider).whole();
        Script done = new Script().text("Done");
        Governed before =
                under(REDACT, new Script().thinking(SECRET).signed("c2ln").text("Hello"));
        AiMessage answer =
                before.chat(anthropic).chat(UserMessage.from("Well?")).aiMessage();
        ChatMemoryStore store = before.chatMemoryStore(new InMemoryChatMemoryStore(), "memory");
        store.updateMessages("m", List.of(UserMessage.from("Well?"), answer, UserMessage.from("And?")));
        String stored = ChatMessageSerializer.messagesToJson(store.getMessages("m"));
        site.close();

        Governed after = under(REDACT, done, done);
        List<ChatMessage> messages = ChatMessageDeserializer.messagesFromJson(stored);
        after.chat(anthropic).chat(messages);
        Governed.by(site.egress(), ACME.tenant("hooli")).chat(anthropic).chat(messages);

        assertThat(stored).doesNotContain(SECRET, "\"c2ln\"");
        assertThat(provider.requests().getFirst().body()).contains(SECRET, "\"c2ln\"");
        assertThat(provider.requests().getLast().body()).contains("Hello").doesNotContain("thinking", "holdgate");
        AiMessage forged = answer.toBuilder()
                .attributes(Map.of(SealedState.ATTRIBUTE, "holdgate1.forged"))
                .build();
        assertThat(Site.denial(() -> after.chatMemoryStore(new InMemoryChatMemoryStore(), "memory")
                                .updateMessages("m", List.of(forged)))
                        .rule())
                .isEqualTo("memory");
    }
}
