package dev.holdgate.release;

import static dev.holdgate.release.Frozen.holdgate;
import static dev.holdgate.release.Host.RELEASED;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Intent;
import dev.holdgate.cli.InProcess;
import dev.holdgate.cli.serve.ApiKeys;
import dev.holdgate.ped.EmbeddedPed;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;

/**
 * The formats that 0.2.0 added. This directory lost its first segments to retention, was restored from {@code backup.zip},
 * had the rule {@code floats} renamed, and died with an edit of its policy waiting. Its clock was two centuries ahead.
 */
class FrozenRestoredSiteTest extends FrozenStateCases {
    private static final Intent ANSWER = Intent.to("memory").tenant("acme");

    private Path state;

    @BeforeEach
    void copy() throws IOException {
        Frozen.copy(Frozen.V0_2_0.resolve("site"), directory);
        state = directory.resolve("state");
    }

    @Override
    EmbeddedPed open() {
        return EmbeddedPed.open(directory.resolve("policy.yaml"), state);
    }

    @Override
    List<String> stateOptions() {
        return List.of("--state", "state");
    }

    private String path(String name) {
        return directory.resolve(name).toString();
    }

    private List<JsonNode> list(String... options) {
        Stream<String> command = Stream.of("audit", "list", "--state", path("state"), "--json");
        return Frozen.jsonLines(
                holdgate(Stream.concat(command, Stream.of(options)).toArray(String[]::new)));
    }

    private Map<String, Object> sealed(String name) throws IOException {
        return Commands.JSON.readerForMapOf(Object.class).readValue(Files.readString(directory.resolve(name)));
    }

    @Test
    void theLogListsWhatItDidWholeByItsSummariesAndAfterACursor() throws IOException {
        Frozen.assertAsItWas(list("--revocations"), directory.resolve("acts.jsonl"));
        Frozen.assertAsItWas(list("--revocations", "--since", "2227-01-04"), directory.resolve("since.jsonl"));
        Frozen.assertAsItWas(list("--cursor-file", path("siem.cursor")), directory.resolve("events.jsonl"));
    }

    @Test
    void theLogVerifiesWithoutWhatWasDeletedAndKeepsItsSettings() {
        JsonNode report = Frozen.jsonLines(holdgate("audit", "verify", "--state", path("state"), "--json"))
                .getFirst();

        assertThat(report.path("deleted_records").asLong()).isPositive();
        assertThat(holdgate("log", "settings", "--state", path("state"))).contains("400");
        assertThat(holdgate("audit", "policy", "--state", path("state"), "--epoch", "1"))
                .contains("name: floats");
    }

    @Test
    void theEditStillWaitsForAReload() throws IOException {
        EmbeddedPed ped = open();
        try (Host host = new Host(ped)) {
            assertThat(host.tensor("edited")).isEqualTo(RELEASED);
            ped.reload();
            assertThat(host.tensor("edited")).isEqualTo("EF-012 edit");
        }
    }

    @Test
    void theApiKeyStillNamesItsTenant() throws IOException {
        ApiKeys.Entry key = new ApiKeys(state)
                .find(Files.readString(directory.resolve("api-key")).strip())
                .orElseThrow();

        assertThat(key.tenant()).isEqualTo("acme");
        assertThat(key.labels()).isEqualTo(Map.of("tier", "free"));
    }

    @Test
    void theBackupIsARollbackAndRestoresWithWhatItHad() throws IOException {
        JsonNode restore = restoreInTheLog();
        Files.move(state, directory.resolve("lost"));

        assertThat(InProcess.run("", "restore", "--state", path("state"), path("backup.zip"))
                        .status())
                .as("by the checkpoint beside the directory")
                .isEqualTo(3);
        holdgate("restore", "--state", path("state"), "--accept-rollback", path("backup.zip"));
        Files.copy(directory.resolve("restored"), state.resolve("restored"), REPLACE_EXISTING);

        try (Host host = new Host(open())) {
            assertThat(host.tensor("spent")).isEqualTo("EF-012 tensors");
            assertThat(host.tensor("m\u00fcller")).startsWith("EF-031");
            assertThat(host.order("acme", "1042")).startsWith("EF-006");
        }
        assertThat(restoreInTheLog().get("time")).isEqualTo(restore.get("time"));
    }

    private JsonNode restoreInTheLog() {
        return list("--revocations").stream()
                .filter(line -> line.path("outcome").asText().equals("restored"))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void langChain4jsProviderGetsItsSealedStateBack() throws IOException {
        List<AiMessage> sent = new ArrayList<>();
        ChatModel provider = new ChatModel() {
            @Override
            public ChatResponse doChat(ChatRequest request) {
                sent.add((AiMessage) request.messages().getFirst());
                return ChatResponse.builder().aiMessage(AiMessage.from("ok")).build();
            }
        };
        try (Host host = new Host(open())) {
            var _ = dev.holdgate.langchain4j.Governed.by(host.egress(), ANSWER)
                    .chat(provider)
                    .chat(AiMessage.builder()
                            .text("ok")
                            .thinking("Ask [REDACTED]")
                            .attributes(sealed("langchain4j.json"))
                            .build());
        }

        assertThat(sent.getFirst().attributes()).isEqualTo(Map.of("thinking_signature", "signed"));
        assertThat(sent.getFirst().thinking()).isEqualTo("Ask jo@example.org");
    }

    @Test
    void springAisProviderGetsItsSealedStateBack() throws IOException {
        Map<String, Object> sent = new HashMap<>();
        try (Host host = new Host(open())) {
            var _ = dev.holdgate.springai.Governed.by(host.egress(), ANSWER)
                    .chat(prompt -> {
                        sent.putAll(prompt.getInstructions().getFirst().getMetadata());
                        return new org.springframework.ai.chat.model.ChatResponse(
                                List.of(new Generation(new AssistantMessage("ok"))));
                    })
                    .call(new Prompt(AssistantMessage.builder()
                            .content("ok")
                            .properties(sealed("spring-ai.json"))
                            .build()));
        }

        assertThat(sent).containsEntry("signature", "signed");
        assertThat(sent.get("thoughtSignatures")).asInstanceOf(LIST).containsExactly((Object) new byte[] {1, 2});
    }
}
