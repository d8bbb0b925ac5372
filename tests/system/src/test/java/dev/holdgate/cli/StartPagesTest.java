package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.DocExamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the README's first screen and the tutorial. {@code .ci/consumer} builds the tutorial's Maven project. */
class StartPagesTest {
    private static final String TUTORIAL = "docs/tutorial.md";
    private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

    @TempDir
    private Path directory;

    @Test
    void theReadmesPolicyRedactsAsItShows() throws Exception {
        savePolicyOf("README.md");
        String[] lines = DocExamples.blocks("README.md", "console").getFirst().split("\n", 2);
        String[] sides = lines[0].substring(2).split(" \\| holdgate ", 2);
        Path input =
                Files.writeString(directory.resolve("input"), shell(sides[0]).out());

        Run run = Run.of(Run.child(arguments(sides[1])).redirectInput(input.toFile()));

        assertThat(run.out()).isEqualTo(lines[1]);
    }

    /** Only the port differs from the page's. */
    @Test
    void everyStepOfTheTutorialPrintsWhatItShows() throws Exception {
        savePolicyOf(TUTORIAL);
        Files.writeString(
                directory.resolve("Server.java"),
                DocExamples.blocks(TUTORIAL, "java").getFirst().replace("8080", "0"));
        ProcessBuilder builder =
                Run.child().directory(directory.toFile()).redirectError(ProcessBuilder.Redirect.INHERIT);
        Collections.replaceAll(builder.command(), Main.class.getName(), "Server.java");
        Process server = builder.start();
        try {
            String port = server.inputReader().readLine().replace("listening on port ", "");
            for (String step : String.join("", DocExamples.blocks(TUTORIAL, "console"))
                    .substring(2)
                    .split("(?m)^\\$ ", -1)) {
                String[] typedAndShown = step.split("\n", 2);
                String typed = typedAndShown[0].replace("8080", port);
                Run run = typed.startsWith("holdgate ") ? Run.holdgate(arguments(typed.substring(9))) : shell(typed);

                run.assertExited(0);
                assertThat(run.out().replace(directory + "/", ""))
                        .as(typed)
                        .matches("(?s)" + Pattern.quote(typedAndShown[1]).replace("...", "\\E.*\\Q"));
            }
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    private void savePolicyOf(String page) throws IOException {
        Files.writeString(
                directory.resolve("policy.yaml"),
                DocExamples.blocks(page, "yaml").getFirst());
    }

    private Run shell(String line) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", line).directory(directory.toFile());
        builder.environment().put("no_proxy", "127.0.0.1");
        return Run.of(builder);
    }

    private Object[] arguments(String line) {
        return WORD.matcher(line)
                .results()
                .map(word -> word.group(1) == null ? word.group() : word.group(1))
                .map(word -> word.matches("state|policy\\.yaml")
                        ? directory.resolve(word).toString()
                        : word)
                .toArray();
    }
}
