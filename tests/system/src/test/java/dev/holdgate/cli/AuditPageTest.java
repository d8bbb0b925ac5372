package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.testkit.DocExamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditPageTest {
    private static final String PAGE = "docs/audit.md";

    @TempDir
    private Path root;

    @Test
    void theJavaExamplesRun() throws Exception {
        String examples = String.join("", DocExamples.blocks(PAGE, "java"));

        List<String> printed =
                DocExamples.run(examples, Site.POLICY, root).lines().toList();

        assertThat(examples).contains("// " + printed.getFirst());
        assertThat(Run.jsonLines(String.join("\n", printed.subList(1, printed.size()))))
                .map(event ->
                        event.get("outcome").asText() + " " + event.path("by").asText())
                .containsExactly("policy_adopted ", "revoked ann", "lifted bob");
    }

    @Test
    void everyCommandRuns() throws IOException {
        Site site = Site.in(root);
        JsonNode act = Evidence.released(site);
        Map<String, Object> meanings = Map.of(
                "state",
                site.state(),
                "policy.yaml",
                site.policy(),
                "report.html",
                root.resolve("report.html"),
                "log.pub",
                root.resolve("log.pub"),
                "checkpoint.txt",
                root.resolve("checkpoint.txt"),
                "siem.cursor",
                root.resolve("siem.cursor"),
                "ACT",
                act.get("act").asText(),
                "act.receipt",
                root.resolve("act.receipt"),
                "ACT.safetensors",
                act.get("path").asText(),
                "DIGEST_KEY",
                act.get("digest_key").asText());
        List<String> lines =
                DocExamples.blocks(PAGE, "sh").stream().flatMap(String::lines).toList();
        assertThat(lines).isNotEmpty();
        for (String line : lines) {
            // Without --follow, a feed ends once it has caught up.
            String[] sides = line.replaceAll("^holdgate | --follow", "").split(" > ", 2);
            Run run = Run.holdgate(Pattern.compile("\"[^\"]*\"|\\S+")
                    .matcher(sides[0])
                    .results()
                    .map(word -> word.group().replace("\"", ""))
                    .map(word -> meanings.getOrDefault(word, word))
                    .toArray());
            run.assertExited(0);
            if (sides.length == 2) {
                Files.write(root.resolve(sides[1]), run.outBytes());
            }
        }
        assertThat(Evidence.audit(site, "policy").out()).isEqualTo(Site.POLICY);
    }
}
