package dev.holdgate.langchain4j;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.anthropic.AnthropicChatResponseMetadata;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.googleai.GoogleAiGeminiChatResponseMetadata;
import dev.langchain4j.model.openai.OpenAiChatResponseMetadata;
import dev.langchain4j.model.openai.OpenAiResponsesChatResponseMetadata;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.store.embedding.EmbeddingStore;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** These fail when LangChain4j gains a way for a model's output to travel. Cover it, and then list it here. */
class CoverageTest {
    private static Set<String> methods(Class<?> type) {
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !Modifier.isStatic(method.getModifiers()))
                .map(method -> method.getName()
                        + Stream.of(method.getParameterTypes())
                                .map(Class::getSimpleName)
                                .toList())
                .collect(toSet());
    }

    private static Stream<String> inherited(Class<?> framework, Class<?> decorator) {
        return methods(framework).stream()
                .filter(method -> !methods(decorator).contains(method))
                .map(method -> method.replaceAll("\\[.*", ""))
                .distinct();
    }

    @Test
    void everyCallbackOfTheStreamingHandlerIsOverridden() {
        assertThat(inherited(StreamingChatResponseHandler.class, ScreeningHandler.class))
                .isEmpty();
    }

    @Test
    void everyWayToRunAToolIsOverridden() {
        assertThat(inherited(ToolExecutor.class, GovernedTool.class)).isEmpty();
    }

    @Test
    void everyWayToChangeAStoreIsOverridden() {
        assertThat(inherited(EmbeddingStore.class, GovernedEmbeddingStore.class))
                .containsOnly("addListener", "addListeners");
        assertThat(inherited(ChatMemoryStore.class, GovernedMemoryStore.class)).isEmpty();
    }

    @Test
    void whatAModelInheritsLeadsToAMethodThatIsOverridden() {
        assertThat(inherited(ChatModel.class, GovernedChat.class)).containsOnly("chat", "chatAsync");
        assertThat(inherited(StreamingChatModel.class, GovernedStreamingChat.class))
                .containsOnly("chat");
        assertThat(inherited(EmbeddingModel.class, GovernedEmbeddings.class))
                .containsOnly("embed", "embedAsync", "embedAll", "dimension", "addListener", "addListeners");
    }

    @Test
    void aMessageHasNoChannelThatIsNotKnown() {
        assertThat(Stream.of(AiMessage.class.getDeclaredFields())
                        .filter(field -> !Modifier.isStatic(field.getModifiers())))
                .map(java.lang.reflect.Field::getName)
                .containsOnly("text", "thinking", "toolExecutionRequests", "attributes");
    }

    /** A field that is not listed in {@link Providers} is dropped. Decide which it is, and say so in the guide. */
    @Test
    void noProvidersMetadataHasAFieldThatIsNotKnown() {
        assertThat(Stream.of(
                                OpenAiChatResponseMetadata.class,
                                OpenAiResponsesChatResponseMetadata.class,
                                AnthropicChatResponseMetadata.class,
                                GoogleAiGeminiChatResponseMetadata.class)
                        .flatMap(type -> Stream.of(type.getDeclaredFields())))
                .map(java.lang.reflect.Field::getName)
                .containsOnly(
                        "created",
                        "createdAt",
                        "completedAt",
                        "serviceTier",
                        "systemFingerprint",
                        "cacheDiagnostics",
                        "safetyRatings",
                        "promptSafetyRatings",
                        "blockReason",
                        "logProbs",
                        "rawHttpResponse",
                        "rawServerSentEvents",
                        "groundingMetadata",
                        "urlContextMetadata");
    }
}
