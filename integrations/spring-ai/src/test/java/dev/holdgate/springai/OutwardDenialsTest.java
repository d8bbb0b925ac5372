package dev.holdgate.springai;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdgate.testkit.DenialCase;
import dev.holdgate.testkit.Site;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.client.ChatClient;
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
import org.springframework.ai.tool.function.FunctionToolCallback;
import reactor.core.publisher.Flux;

class OutwardDenialsTest {
    private static final ChatModel CHAT = new ChatModel() {
        @Override
        public ChatResponse call(Prompt prompt) {
            return new ChatResponse(List.of(new Generation(new AssistantMessage("Hello"))));
        }

        @Override
        public Flux<ChatResponse> stream(Prompt prompt) {
            return Flux.just(call(prompt));
        }
    };

    private static final EmbeddingModel EMBEDDINGS = new EmbeddingModel() {
        @Override
        public EmbeddingResponse call(EmbeddingRequest request) {
            return new EmbeddingResponse(List.of(new Embedding(new float[] {1}, 0)));
        }

        @Override
        public float[] embed(Document document) {
            return new float[] {1};
        }
    };

    @ParameterizedTest
    @EnumSource
    void neitherTheModelNorTheClientIsToldOfThePolicy(DenialCase denial, @TempDir Path directory) {
        try (Site site = Site.open(directory, DenialCase.POLICY)) {
            Governed governed = Governed.by(site.egress(), denial.arrange(site));
            ToolCallback tool = governed.tool(
                    FunctionToolCallback.builder("refund", () -> "ran").build());
            ChatClient client = ChatClient.create(governed.chat(CHAT));

            denial.assertTold(tool.call("{}"));
            denial.assertTold(tool.call("{}", new ToolContext(Map.of("a", "b"))));
            denial.assertTold(catchThrowable(() -> client.prompt("Well?").call().content()));
            denial.assertTold(catchThrowable(
                    () -> client.prompt("Well?").stream().content().blockLast()));
            denial.assertTold(
                    catchThrowable(() -> governed.embeddings(EMBEDDINGS).embed("a")));
        }
    }
}
