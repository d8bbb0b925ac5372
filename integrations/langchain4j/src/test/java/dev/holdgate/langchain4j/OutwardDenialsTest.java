package dev.holdgate.langchain4j;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdgate.testkit.DenialCase;
import dev.holdgate.testkit.Site;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.service.tool.ToolExecutor;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OutwardDenialsTest {
    private static final ChatResponse ANSWER =
            ChatResponse.builder().aiMessage(AiMessage.from("Hello")).build();

    private static final ChatModel CHAT = new ChatModel() {
        @Override
        public ChatResponse doChat(ChatRequest request) {
            return ANSWER;
        }
    };

    private static final StreamingChatModel STREAMING = new StreamingChatModel() {
        @Override
        public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
            handler.onPartialResponse("Hello");
            handler.onCompleteResponse(ANSWER);
        }
    };

    private static final EmbeddingModel EMBEDDINGS = new EmbeddingModel() {
        @Override
        public Response<List<Embedding>> embedAll(List<TextSegment> texts) {
            return Response.from(List.of(Embedding.from(new float[] {1})));
        }
    };

    @ParameterizedTest
    @EnumSource
    void neitherTheModelNorTheClientIsToldOfThePolicy(DenialCase denial, @TempDir Path directory) {
        try (Site site = Site.open(directory, DenialCase.POLICY)) {
            Governed governed = Governed.by(site.egress(), denial.arrange(site));
            ToolExecutor tool = governed.tool("refund", (_, _) -> "ran");
            ToolExecutionRequest request = ToolExecutionRequest.builder()
                    .name("refund")
                    .arguments("{}")
                    .build();
            InvocationContext context =
                    InvocationContext.builder().chatMemoryId(1).build();

            denial.assertTold(tool.execute(request, 1));
            denial.assertTold(tool.executeWithContext(request, context).resultText());
            denial.assertTold(tool.executeAsync(request, context).join().resultText());
            denial.assertTold(catchThrowable(() -> governed.chat(CHAT).chat("Well?")));
            denial.assertTold(
                    catchThrowable(() -> governed.embeddings(EMBEDDINGS).embed("a")));
            denial.assertTold(failureOf(governed.streamingChat(STREAMING)));
        }
    }

    private static Throwable failureOf(StreamingChatModel model) {
        CompletableFuture<Throwable> failure = new CompletableFuture<>();
        model.chat("Well?", new StreamingChatResponseHandler() {
            @Override
            public void onCompleteResponse(ChatResponse response) {
                failure.completeExceptionally(new AssertionError("it was not denied"));
            }

            @Override
            public void onError(Throwable error) {
                failure.complete(error);
            }
        });
        return failure.join();
    }
}
