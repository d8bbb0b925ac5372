package dev.holdgate.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.ActEvent;
import dev.holdgate.Code;
import dev.holdgate.Outcome;
import dev.holdgate.Retry;
import dev.holdgate.ped.Revocation;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.openai.OpenAiChatOptions;
import reactor.core.publisher.Flux;

/** An answer is one act, from before the provider is called until it ends. */
class AnswerActTest extends WithProviders {
    private ChatClient client(Provider provider, String purpose, String tenant) {
        return GovernedChatClient.builder(
                        Governed.by(site.egress(), intent(purpose).tenant(tenant)), bare(provider))
                .build();
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void aRevokedTenantNeverReachesTheProvider(Provider provider, boolean streamed) {
        site.ped().revoke(Revocation.tenant("gone"));

        assertThat(Site.denial(() -> ask(client(provider, "open", "gone"), streamed))
                        .code())
                .isEqualTo(Code.REVOCATION_STATE_MISMATCH);
        assertThat(requests()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void theProvidersUsageSpendsABudgetWhichThenSparesTheProvider(Provider provider, boolean streamed) {
        ChatClient client = client(provider, "metered", provider + "-" + streamed);
        server.willSay(
                new Script().text("One").usage(500, 60),
                new Script().text("Two").usage(500, 40));

        assertThat(text(ask(client, streamed), 0) + text(ask(client, streamed), 0))
                .isEqualTo("OneTwo");
        assertThat(Site.denial(() -> ask(client, streamed)).retry()).isInstanceOf(Retry.After.class);
        assertThat(requests()).hasSize(2);
    }

    @Test
    void aConditionReadsTheOptions() {
        server.willSay(new Script().text("Fine"));
        ChatClient client = client(Provider.OLLAMA, "cool");

        assertThat(client.prompt("Well?")
                        .options(ChatOptions.builder().temperature(0.5))
                        .call()
                        .content())
                .isEqualTo("Fine");
        assertThat(Site.denial(() -> client.prompt("Well?")
                                .options(ChatOptions.builder().temperature(1.5))
                                .call()
                                .content())
                        .code())
                .isEqualTo(Code.SCOPE_MISMATCH);
        assertThat(requests()).hasSize(1);
    }

    @Test
    void aBiasWithLogProbabilitiesIsDeniedAndNoneLeave() {
        server.willSay(new Script().text("Fine").logprobs());
        ChatClient client = client(Provider.OPENAI, "open");
        OpenAiChatOptions asking =
                OpenAiChatOptions.builder().logprobs(true).topLogprobs(2).build();

        assertThat(client.prompt("Well?")
                        .options(asking.mutate())
                        .call()
                        .chatResponse()
                        .toString())
                .contains("Fine")
                .doesNotContain("0.1234");
        assertThat(Site.denial(() -> client.prompt("Well?")
                                .options(asking.mutate().logitBias(Map.of("7", 100)))
                                .call()
                                .content())
                        .reason())
                .contains("logit_bias");
        for (OpenAiChatOptions.Builder forcing : List.of(
                asking.mutate().presencePenalty(-2.0),
                asking.mutate().outputSchema("{}"),
                asking.mutate().extraBody(Map.of("repetition_penalty", 0.5)))) {
            assertThat(Site.denial(() -> client.prompt("Well?")
                                    .options(forcing)
                                    .call()
                                    .content())
                            .code())
                    .isEqualTo(Code.PRECISION_MISMATCH);
        }
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void theApplicationGetsOneReceiptForAllChannels(Provider provider, boolean streamed) {
        server.willSay(new Script().thinking("Hm ").text("It is ", "so"));

        List<ChatResponse> responses = ask(client(provider, "redact"), streamed);

        Outcome.Released act = Governed.outcome(responses.getLast()).getNow(null);
        assertThat(responses)
                .allMatch(each -> Governed.outcome(each).join().id().equals(act.id()));
        assertThat(act.digestKey()).hasSize(32);
        if (provider == Provider.OPENAI) {
            assertThat(act.receipt().join()).isNotEmpty();
        }
    }

    @Test
    void aResponseOfABareModelHasNoReceipt() {
        assertThatThrownBy(() -> Governed.outcome(new ChatResponse(List.of())))
                .hasMessageContaining("not from a governed model");
    }

    @ParameterizedTest
    @EnumSource
    void aClientThatLeavesCutsTheActShortForTheLogAndForListeners(Provider provider) {
        CompletableFuture<ActEvent> act = new CompletableFuture<>();
        site.egress().addListener(event -> {
            if (event.intent().tenant().equals(Optional.of("left " + provider))) {
                act.complete(event);
            }
        });
        server.willSay(new Script().text("It is 123-4").holdOpen());

        assertThat(client(provider, "redact", "left " + provider).prompt("Well?").stream()
                        .content()
                        .blockFirst())
                .isEqualTo("It is ");
        assertThat(act.join().wasCutShort()).isTrue();
        site.ped().checkpoint();
        assertThat(site.audit()).endsWith("DATA_EXPORT CUT_SHORT");
    }

    @Test
    void aRevocationEndsAStreamWhoseProviderIsSilent() {
        server.willSay(new Script().text("It is ").holdOpen());
        ChatModel model =
                Governed.by(site.egress(), intent("open").tenant("leaving")).chat(bare(Provider.OPENAI));
        CompletableFuture<ChatResponse> first = new CompletableFuture<>();
        Flux<ChatResponse> stream = model.stream(new Prompt("Well?")).doOnNext(chunk -> {
            if (first.complete(chunk)) {
                site.ped().revoke(Revocation.tenant("leaving"));
            }
        });

        assertThat(Site.denial(stream::blockLast).code()).isEqualTo(Code.REVOCATION_STATE_MISMATCH);
        assertThat(Site.denial(() -> Governed.outcome(first.join()).join()).code())
                .isEqualTo(Code.REVOCATION_STATE_MISMATCH);
    }

    @ParameterizedTest
    @EnumSource
    void aConnectionThatBreaksFlushesNothing(Provider provider) {
        server.willSay(new Script().text("It is 123-4").breakOff());
        List<String> seen = new CopyOnWriteArrayList<>();

        assertThatThrownBy(client(provider, "redact").prompt("Well?").stream()
                        .content()
                        .doOnNext(seen::add)::blockLast)
                .isInstanceOf(RuntimeException.class);
        assertThat(String.join("", seen)).doesNotContain("123");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aProvidersFailureIsLoggedByItsClassAlone(boolean streamed) throws IOException {
        RuntimeException failure = streamed ? new ArithmeticException("CANARY") : new ArrayStoreException("CANARY");
        ChatModel model = governed("open").chat(new ChatModel() {
            @Override
            public ChatResponse call(Prompt prompt) {
                throw failure;
            }

            @Override
            public Flux<ChatResponse> stream(Prompt prompt) {
                return Flux.error(failure);
            }
        });

        assertThatThrownBy(() -> ask(ChatClient.create(model), streamed)).isSameAs(failure);

        site.awaitIdle();
        site.ped().checkpoint();
        assertThat(site.stored())
                .contains("the provider failed: " + failure.getClass().getName())
                .doesNotContain("CANARY");
    }
}
