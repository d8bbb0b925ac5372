package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.DocExamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolicyToolsPageTest {
    private static final String PAGE = "docs/policy-tools.md";

    @TempDir
    private Path directory;

    @Test
    void eachCommandPrintsWhatThePageShows() throws IOException {
        List<String> sessions = DocExamples.blocks(PAGE, "console");

        assertThat(sessions).hasSize(4).allSatisfy(session -> {
            String[] commandAndOutput = session.split("\n", 2);
            Run run = Run.holdgate(Stream.of(commandAndOutput[0]
                            .replace(" init", " init policy.yaml")
                            .split(" "))
                    .skip(2)
                    .map(word -> word.endsWith(".yaml") ? directory.resolve(word) : word)
                    .toArray());
            assertThat(run.out().replace(directory + "/", "")).isEqualTo(commandAndOutput[1]);
        });
    }

    @Test
    void theCasesPassUnderTheStarter() throws IOException {
        Path policy = starter();
        Path cases = Files.writeString(
                directory.resolve("cases.yaml"),
                DocExamples.blocks(PAGE, "yaml").getFirst());

        Run.holdgate("policy", "test", policy, cases).assertExited(0);
    }

    @Test
    void theJavaExampleShadowsAndThenReloads() throws Exception {
        String example = DocExamples.blocks("docs/policy-changes.md", "java").getFirst();

        assertThat(DocExamples.run(example, Files.readString(starter()), directory))
                .isEqualTo("1 of 1 disagreed; now in epoch 2\n");
    }

    private Path starter() {
        Run.holdgate("policy", "init", directory).assertExited(0);
        return directory.resolve("policy.yaml");
    }
}
