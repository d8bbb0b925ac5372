package dev.holdgate.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.DocExamples;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
    private static final String EXAMPLE = "README.md#In a Java server";

    @Test
    void theJavaExampleReleasesItsTensor(@TempDir Path directory) throws Exception {
        Path file = Path.of(DocExamples.run(EXAMPLE, directory).strip());

        assertThat(file)
                .hasParent(directory.toRealPath().resolve("out/partner"))
                .hasExtension("safetensors");
        ByteBuffer values = ByteBuffer.allocate(12)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putFloat(0.5f)
                .putFloat(-1.25f)
                .putFloat(3f);
        assertThat(Files.readAllBytes(file)).endsWith(values.array());
    }

    @Test
    void theSameExampleIsDeniedAnExactValue(@TempDir Path directory) throws Exception {
        String exact = DocExamples.blocks(EXAMPLE, "java").getFirst().replace("0.5f", "0.1f");

        assertThat(DocExamples.run(exact, DocExamples.blocks(EXAMPLE, "yaml").getFirst(), directory))
                .startsWith("EF-023 (partner-embeddings)");
        assertThat(directory.resolve("out/partner")).isEmptyDirectory();
    }
}
