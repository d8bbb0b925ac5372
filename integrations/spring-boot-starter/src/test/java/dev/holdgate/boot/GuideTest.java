package dev.holdgate.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.springai.Governed;
import dev.holdgate.testkit.DocExamples;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.vectorstore.VectorStore;

class GuideTest extends Applications {
    private static final String PAGE = "docs/spring.md";

    @Test
    void theClassesCompile() throws IOException {
        List<String> blocks = DocExamples.blocks(PAGE, "java");
        String first = Files.writeString(directory.resolve("A.java"), blocks.getFirst())
                .toString();
        String second =
                Files.writeString(directory.resolve("B.java"), blocks.getLast()).toString();

        assertThat(blocks).hasSize(2);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", first, second))
                .isZero();
    }

    @Test
    void thePolicyRedactsForATenantAndDeniesAnyoneElse() throws IOException {
        start(
                DocExamples.blocks(PAGE, "yaml").getFirst(),
                beans -> {
                    beans.registerBean(StubModel.class, StubModel::new);
                    SpringAiBeansTest.store(beans);
                },
                "holdgate.tenant-claim=tenant");
        StubModel model = context.getBean(StubModel.class);

        Site.denial(() -> model.call("Hi"));
        Site.denial(() -> context.getBean(EmbeddingModel.class).embed("Hi"));
        Site.denial(() -> context.getBean(VectorStore.class).delete(List.of("any")));
        assertThat(context.getBean(Governed.class)
                        .tools(new Refunds())
                        .getToolCallbacks()[0]
                        .call("{\"amount\":1}"))
                .contains("denied");
        signIn("acme");
        assertThat(model.call("Hi")).isEqualTo(StubModel.SCREENED);
    }
}
