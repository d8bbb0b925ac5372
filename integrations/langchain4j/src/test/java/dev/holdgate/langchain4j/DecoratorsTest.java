package dev.holdgate.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.testkit.ChatPolicy;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Site;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolProviderResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecoratorsTest {
    private static final EmbeddingModel MODEL = new EmbeddingModel() {
        @Override
        public Response<List<Embedding>> embedAll(List<TextSegment> texts) {
            return Response.from(texts.stream()
                    .map(text -> Embedding.from(new float[] {0.3f * text.text().length(), -1.1f, 2.7f}))
                    .toList());
        }
    };

    private Site site;

    @BeforeEach
    void open(@TempDir Path directory) {
        site = Site.open(directory, ChatPolicy.TEXT);
    }

    @AfterEach
    void close() {
        site.awaitIdle();
        site.close();
    }

    private Governed governed(String purpose) {
        return Governed.by(site.egress(), () -> ChatPolicy.intent(purpose));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            exact   | [[0.3, -1.1, 2.7], [0.6, -1.1, 2.7]]
            rounded | [[0.25, -1.0, 3.0], [0.5, -1.0, 3.0]]
            half    | [[0.30004883, -1.0996094], [0.60009766, -1.0996094]]
            brain   | [[0.30078125, -1.1015625, 2.703125], [0.6015625, -1.1015625, 2.703125]]
            sparse  | [[0.3125, 0.0, 2.6875], [0.59375, 0.0, 2.6875]]
            """)
    void embeddingsArriveAsThePolicyReducesThem(String purpose, String expected) {
        EmbeddingModel model = governed(purpose).embeddings(MODEL);
        List<Embedding> embeddings = model.embedAll(List.of(TextSegment.from("a"), TextSegment.from("ab")))
                .content();

        assertThat(embeddings.stream().map(Embedding::vectorAsList).toList()).hasToString(expected);
        assertThat(model.embed("a").content()).isEqualTo(embeddings.getFirst());
        assertThat(model.dimension()).isEqualTo(embeddings.getFirst().dimension());
    }

    @Test
    void embeddingsThatNoRuleAllowsAreDenied() {
        assertThat(Site.denial(() -> governed("other").embeddings(MODEL).embed("a"))
                        .code())
                .isEqualTo(Code.PURPOSE_MISMATCH);
    }

    @Test
    void aProvidedToolIsGovernedHoweverItIsRun() {
        List<String> received = new CopyOnWriteArrayList<>();
        ToolExecutor raw = new ToolExecutor() {
            @Override
            public String execute(ToolExecutionRequest request, Object memoryId) {
                received.add(request.arguments());
                return "ran";
            }

            @Override
            public CompletableFuture<ToolExecutionResult> executeAsync(
                    ToolExecutionRequest request, InvocationContext context) {
                return CompletableFuture.completedFuture(executeWithContext(request, context));
            }
        };
        ToolExecutor tool = governed("any")
                .toolProvider(_ -> new ToolProviderResult(
                        Map.of(ToolSpecification.builder().name("refund").build(), raw)))
                .provideTools(null)
                .aiServiceTools()
                .getFirst()
                .toolExecutor();
        InvocationContext context = InvocationContext.builder().chatMemoryId(1).build();

        for (String amount : List.of("5e1", "5000")) {
            ToolExecutionRequest request = ToolExecutionRequest.builder()
                    .name("refund")
                    .arguments("{ \"amount\": " + amount + "}")
                    .build();
            assertThat(List.of(
                            tool.execute(request, 1),
                            tool.executeWithContext(request, context).resultText(),
                            tool.executeAsync(request, context).join().resultText()))
                    .allMatch(result -> result.contains(amount.equals("5000") ? "EF-012" : "ran"));
        }
        assertThat(received).hasSize(3).containsOnly("{\"amount\":50}");
    }

    @Test
    void aMisroutedRequestIsJudgedAsTheToolThatWouldRun() {
        ToolExecutor tool = governed("any").tool("delete_account", (_, _) -> "deleted");

        assertThat(tool.execute(
                        ToolExecutionRequest.builder()
                                .name("refund")
                                .arguments("{\"amount\":5}")
                                .build(),
                        1))
                .contains("EF-012");
    }

    @Test
    void anAsynchronousToolIsOpenUntilItHasFinishedAndIsCancelledWithItsCall() {
        CompletableFuture<ToolExecutionResult> work = new CompletableFuture<>();
        AtomicBoolean started = new AtomicBoolean();
        ToolExecutor slow = new ToolExecutor() {
            @Override
            public String execute(ToolExecutionRequest request, Object memoryId) {
                throw new AssertionError();
            }

            @Override
            public CompletableFuture<ToolExecutionResult> executeAsync(
                    ToolExecutionRequest request, InvocationContext context) {
                started.set(true);
                return work;
            }
        };
        var call = governed("any")
                .tool("refund", slow)
                .executeAsync(
                        ToolExecutionRequest.builder()
                                .name("refund")
                                .arguments("{\"amount\":5}")
                                .build(),
                        null);
        Site.await(started::get);

        assertThat(site.egress().status().acts()).isOne();
        call.cancel(true);
        Site.await(work::isCancelled);
    }

    @Test
    void cancellingAnEmbeddingWithdrawsItFromReview(@TempDir Path directory) {
        try (Site reviewed = Site.open(
                directory,
                "destinations: {app: {type: caller}}\nrules: {name: r, effect: review, class: ACCELERATOR_EGRESS, to: app}")) {
            var call = Later.run(() -> Governed.by(reviewed.egress(), Intent.to("app"))
                    .embeddings(MODEL)
                    .embed("a"));
            Site.await(() -> !reviewed.ped().reviews().isEmpty());

            call.cancel(true);

            reviewed.awaitIdle();
            Site.await(() -> reviewed.ped().reviews().isEmpty());
        }
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile(
                "docs/langchain4j.md",
                "dev.langchain4j.model.chat dev.langchain4j.model.embedding dev.langchain4j.service dev.langchain4j.invocation dev.langchain4j.store.memory.chat dev.holdgate.langchain4j",
                "interface Assistant {} class Refunds {} ChatModel chatModel; StreamingChatModel streamingModel; EmbeddingModel embeddingModel;",
                site.directory());
    }
}
