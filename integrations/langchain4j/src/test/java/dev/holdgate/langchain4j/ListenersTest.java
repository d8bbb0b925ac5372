package dev.holdgate.langchain4j;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.testkit.ChatPolicy;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.ScriptedProvider;
import dev.holdgate.testkit.Site;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.internal.ObservabilityListeners;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.listener.ChatModelResponseContext;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.listener.EmbeddingModelListener;
import dev.langchain4j.model.embedding.listener.EmbeddingModelResponseContext;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.spi.observability.ObservabilityListenersProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListenersTest {
    private static final ChatResponse RAW =
            ChatResponse.builder().aiMessage(AiMessage.from("It is " + SECRET)).build();

    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final ChatModelListener listener = new ChatModelListener() {
        @Override
        public void onResponse(ChatModelResponseContext context) {
            heard.add(context.chatResponse().aiMessage().text());
        }
    };

    @AutoClose
    private static Site site;

    /** It is built as Vertex AI's models are: it has no {@code doChat}, and calls the listeners in its own field. */
    private static class SelfTelling implements ChatModel {
        private final List<ChatModelListener> listeners;

        SelfTelling(List<ChatModelListener> listeners) {
            this.listeners = listeners;
        }

        @Override
        public ChatResponse chat(ChatRequest request) {
            listeners.forEach(each -> each.onResponse(ChatModelResponseContext.builder()
                    .chatResponse(RAW)
                    .chatRequest(request)
                    .attributes(Map.of())
                    .build()));
            return RAW;
        }

        @Override
        public List<ChatModelListener> listeners() {
            return listeners;
        }
    }

    private static final class SelfTellingStream implements StreamingChatModel {
        private final List<ChatModelListener> listeners;

        SelfTellingStream(List<ChatModelListener> listeners) {
            this.listeners = listeners;
        }

        @Override
        public void chat(ChatRequest request, StreamingChatResponseHandler handler) {
            handler.onCompleteResponse(new SelfTelling(listeners).chat(request));
        }

        @Override
        public List<ChatModelListener> listeners() {
            return listeners;
        }
    }

    @BeforeAll
    static void open(@TempDir Path directory) {
        site = Site.open(directory, ChatPolicy.TEXT);
    }

    @AfterEach
    void forgetTheGlobalListeners() {
        ObservabilityListeners.useFrameworkProviders(List.of());
    }

    private static Governed governed(String purpose) {
        return Governed.by(site.egress(), ChatPolicy.intent(purpose));
    }

    @Test
    void aGlobalListenerHearsOnlyWhatIsReleasedAndOnlyOnce() throws IOException {
        ObservabilityListeners.useFrameworkProviders(List.of(new ObservabilityListenersProvider() {
            @Override
            public List<ChatModelListener> chatModelListeners() {
                return List.of(listener);
            }

            @Override
            public List<EmbeddingModelListener> embeddingModelListeners() {
                return List.of(new EmbeddingModelListener() {
                    @Override
                    public void onResponse(EmbeddingModelResponseContext context) {
                        heard.add(context.embeddingResponse()
                                .embeddings()
                                .getFirst()
                                .vectorAsList()
                                .toString());
                    }
                });
            }
        }));
        try (ScriptedProvider provider = new ScriptedProvider()) {
            provider.answerWith(_ -> new Script().text("It is " + SECRET));
            Client.Models silent = new Client.Models(
                    OpenAiChatModel.builder().baseUrl(provider.url()).build(),
                    OpenAiStreamingChatModel.builder().baseUrl(provider.url()).build(),
                    List.of());
            for (Chat.Way way : Chat.Way.values()) {
                new Chat(silent, governed("redact")).ask(way);
            }
            governed("redact").chat(new SelfTelling(List.of())).chat("Well?");
            assertThat(heard).hasSize(5).containsOnly("It is [REDACTED]");

            heard.clear();
            EmbeddingModel embeddings = governed("rounded")
                    .embeddings(OpenAiEmbeddingModel.builder()
                            .baseUrl(provider.url())
                            .modelName("scripted")
                            .build());
            embeddings.embed("a");
            embeddings
                    .embedAsync(EmbeddingRequest.builder()
                            .textSegment(TextSegment.from("a"))
                            .build())
                    .join();
            assertThat(heard).hasSize(2).containsOnly("[0.09375, 0.1875, 0.25]");
        }
    }

    @Test
    void aModelThatCallsItsListenersItselfLosesThemToEachOfItsDecorators() {
        ChatModel whole = new SelfTelling(List.of(listener));
        CompletableFuture<ChatResponse> done = new CompletableFuture<>();

        governed("redact").chat(whole).chat("Well?");
        governed("redact").chat(whole).chat("Well?");
        governed("redact")
                .streamingChat(new SelfTellingStream(List.of(listener)))
                .chat("Well?", Chat.into(done));

        assertThat(done.join().aiMessage().text()).isEqualTo("It is [REDACTED]");
        assertThat(heard).hasSize(3).containsOnly("It is [REDACTED]");
    }

    @Test
    void oneWhoseListenersCannotBeTakenIsRefused() {
        ChatModel hiding = new SelfTelling(List.of(listener)) {
            @Override
            public List<ChatModelListener> listeners() {
                return new ArrayList<>(super.listeners());
            }
        };

        assertThatThrownBy(() -> governed("redact").chat(hiding)).hasMessageContaining("build it without them");
    }
}
