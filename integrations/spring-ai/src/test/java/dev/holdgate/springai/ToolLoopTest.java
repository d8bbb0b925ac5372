package dev.holdgate.springai;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.ai.tool.metadata.ToolMetadata;

class ToolLoopTest extends WithProviders {
    private static final Script DONE = new Script().text("Done");

    @ParameterizedTest
    @MethodSource("everyWay")
    void aCallThatNeedsARedactionDoesNotRunAndTheModelIsTold(Provider provider, boolean streamed) {
        ChatClient withBareTools = ChatClient.create(governed("redact").chat(bare(provider)));
        for (ChatClient client : List.of(client(provider, "redact"), withBareTools)) {
            forget();
            server.willSay(
                    new Script().tool("note", "{\"text\":\"" + SECRET + "\"}").tool("note", "{\"text\":\"fine\"}"),
                    DONE);

            assertThat(text(ask(client, streamed), 0)).isEqualTo("Done");
            assertThat(tools.ran).containsExactly("fine");
            assertThat(requests().getLast())
                    .containsOnlyOnce("the tool did not run")
                    .contains("noted")
                    .doesNotContain(SECRET, "REDACTED");
        }
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void theModelReadsADenial(Provider provider, boolean streamed) {
        server.willSay(new Script().tool("wipe").tool("grant", "{\"role\":\"ADMIN\"}"), DONE);

        assertThat(text(ask(client(provider, "open"), streamed), 0)).isEqualTo("Done");
        assertThat(tools.ran).isEmpty();
        assertThat(requests().getLast().split("the tool did not run. EF-", -1)).hasSize(3);
        assertThat(requests().getLast()).doesNotContain("no-admins");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"admin\"", "\" ADMIN\"", "1", "\"1\"", "[\"ADMIN\"]"})
    void argumentsThatDoNotFitTheSchemaAreRefused(String role) {
        server.willSay(
                new Script().tool("grant", "{\"role\":" + role + "}").tool("grant", "{\"role\":\"USER\"}"), DONE);

        ask(client(Provider.OPENAI, "open"), false);

        assertThat(tools.ran).containsExactly("USER");
        assertThat(requests().getLast()).contains("do not fit");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatAToolReturnsDirectlyIsScreenedAsTheAnswer(boolean streamed) {
        Script found = new Script().tool("lookup", "{\"fail\":false}");
        server.willSay(found, new Script().tool("lookup", "{\"fail\":true}"), found);
        ChatClient client = client(Provider.OPENAI, "redact");

        assertThat(text(ask(client, streamed), 0)).isEqualTo("\"It is\\n[REDACTED]\"");
        assertThat(text(ask(client, streamed), 0)).isEqualTo("no [REDACTED]");
        assertThat(Site.denial(() -> ask(client(Provider.OPENAI, "deny"), streamed))
                        .rule())
                .isEqualTo("deny");
        assertThat(memory.get("chat").toString()).doesNotContain(SECRET);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatAToolReturnsOrThrowsDirectlyLeadsToItsOwnAct(boolean streamed) {
        for (boolean fail : List.of(false, true)) {
            server.willSay(new Script().tool("lookup", "{\"fail\":" + fail + "}"));

            ChatResponse direct =
                    ask(client(Provider.OPENAI, "redact"), streamed).getLast();

            assertThat(Governed.outcome(direct).join().id()).isEqualTo(lastActId());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"fail\":false}", "{\"fail\":1}", "{\"note\":\"" + SECRET + "\"}"})
    void aToolThatReturnsDirectlyAndMayNotRunIsADenial(String arguments) {
        ToolCallback unknown = FunctionToolCallback.builder("unknown", (Map<String, Object> _) -> tools.wipe())
                .inputType(Map.class)
                .inputSchema("{\"properties\":{\"fail\":{\"type\":\"boolean\"}}}")
                .toolMetadata(ToolMetadata.builder().returnDirect(true).build())
                .build();
        server.willSay(new Script().tool("unknown", arguments));

        Site.denial(() -> client(Provider.OPENAI, "redact")
                .prompt("Well?")
                .tools(unknown)
                .call()
                .content());

        assertThat(tools.ran).isEmpty();
    }

    @Test
    void aToolGetsTheApplicationsContextAndNothingOfHoldgates() {
        List<Map<String, Object>> contexts = new ArrayList<>();
        ToolCallback now = FunctionToolCallback.builder(
                        "now", (Map<String, Object> _, ToolContext context) -> contexts.add(context.getContext()))
                .inputType(Map.class)
                .build();
        server.willSay(new Script().tool("now"), DONE);

        client(Provider.OPENAI, "open")
                .prompt("Well?")
                .tools(now)
                .toolContext(Map.of("user", "kim"))
                .call()
                .content();

        assertThat(contexts).containsExactly(Map.of("user", "kim"));
    }

    @Test
    void aToolCanBeLeftOutByName() {
        Governed governed = governed("open")
                .exceptTools(tool -> tool.getToolDefinition().name().equals("wipe"));
        server.willSay(new Script().tool("wipe").tool("grant", "{\"role\":\"ADMIN\"}"), DONE);

        ask(GovernedChatClient.builder(governed, bare(Provider.OPENAI)).build(), false);

        assertThat(tools.ran).containsExactly("wipe");
    }

    @Test
    void nullStandsForNoArguments() {
        ToolCallback now = governed("open")
                .tool(FunctionToolCallback.builder("now", () -> "noon").build());

        assertThat(now.call("null")).contains("noon");
    }

    private String lastActId() {
        site.ped().checkpoint();
        List<String> ids = new ArrayList<>();
        var _ = Audit.of(site.directory().resolve("state"))
                .list(act -> ids.add(act.descriptor().id().toString()));
        return ids.getLast();
    }
}
