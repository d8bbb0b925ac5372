package dev.holdgate.djl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.Site;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuideTest {
    @TempDir
    private Path directory;

    private static List<String> blocks(String language) throws IOException {
        return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```$")
                .matcher(Files.readString(Path.of(System.getProperty("holdgate.root"), "docs/djl.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    private static String asClass(String block) {
        return """
                %s
                class Example {
                    dev.holdgate.Egress egress;
                    ai.djl.repository.zoo.ZooModel<String, ?> model;
                    java.nio.channels.SocketChannel socket;

                    void run() throws Exception {
                        %s
                    }
                }
                """.formatted(lines(block, true), lines(block, false));
    }

    private static String lines(String block, boolean imports) {
        return block.lines()
                .filter(line -> line.startsWith("import ") == imports)
                .collect(joining("\n"));
    }

    @Test
    void eachExampleCompilesWithItsOwnImportsAlone() throws IOException {
        assertThat(blocks("java")).isNotEmpty().allSatisfy(block -> {
            Path file = Files.writeString(directory.resolve("Example.java"), asClass(block));
            ByteArrayOutputStream errors = new ByteArrayOutputStream();
            int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, "-proc:none", file.toString());
            assertThat(status).as(errors.toString(UTF_8)).isZero();
        });
    }

    @Test
    void thePolicyGivesThePublicTheTopFive() throws IOException {
        try (Site site = Site.open(directory, blocks("yaml").getFirst().replace("version: 1\n", ""));
                var manager = Torch.newManager()) {
            assertThat(List.of("research", "public"))
                    .map(tenant -> GovernedArrays.hold(
                            site.egress(),
                            manager.arange(9f),
                            new Inbox().intent().tenant(tenant)))
                    .map(Inbox::release)
                    .containsExactly("F32[9]", "F32[5]");
        }
    }
}
