package dev.holdgate.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.DocExamples;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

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
                beans -> beans.registerBean(StubModel.class, StubModel::new),
                "holdgate.tenant-claim=tenant");
        StubModel model = context.getBean(StubModel.class);

        Site.denial(() -> model.call("Hi"));
        signIn("acme");
        assertThat(model.call("Hi")).isEqualTo(StubModel.SCREENED);
    }
}
