package dev.holdgate.langchain4j;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.testkit.ChatPolicy;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.ScriptedProvider;
import dev.holdgate.testkit.Site;
import dev.langchain4j.agent.tool.CompensateFor;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.image.Image;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecution;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderRequest;
import dev.langchain4j.service.tool.ToolProviderResult;
import dev.langchain4j.service.tool.ToolService;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import dev.langchain4j.store.memory.chat.InMemoryChatMemoryStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tools, as an AI service runs them. */
class ToolsTest {
    private static final String POLICY = ChatPolicy.TEXT + """
              - {name: others, effect: allow, class: TOOL_INVOKE, tool: [grant, now, book, account, holder, picture]}
              - {name: no-admins, effect: deny, class: TOOL_INVOKE, tool: grant, when: args.role == "ADMIN"}
            """;

    private static final Script DONE = new Script().text("Done");

    @AutoClose
    private static ScriptedProvider provider;

    @AutoClose
    private static Site site;

    private static Client.Models openAi;

    interface Clerk {
        String ask(String question);

        Result<String> askInFull(String question);
    }

    record Holder(String note) {}

    static class Direct {
        @Tool(returnBehavior = ReturnBehavior.IMMEDIATE)
        String account() {
            return "It is " + SECRET;
        }

        @Tool(returnBehavior = ReturnBehavior.IMMEDIATE_IF_LAST)
        Holder holder(@P(name = "hidden") boolean hidden) {
            return new Holder(hidden ? "Bearer\nhunter2" : "a \"b\"\n");
        }

        @Tool(returnBehavior = ReturnBehavior.IMMEDIATE)
        Image picture() {
            return Image.builder().base64Data("AAAA").mimeType("image/png").build();
        }
    }

    static class Bookings extends Chat.Shop {
        @Tool
        void book(@P(name = "room") int room) {
            done.add("book " + room);
        }

        @CompensateFor("book")
        void cancel(int room) {
            done.add("cancel " + room);
        }
    }

    @BeforeAll
    static void open(@TempDir Path directory) throws IOException {
        provider = new ScriptedProvider();
        openAi = Client.OPEN_AI.at(provider);
        site = Site.open(directory, POLICY);
    }

    @AfterEach
    void noActIsLeftOpen() {
        site.awaitIdle();
        provider.reset();
    }

    private static Governed governed(String purpose) {
        return Governed.by(site.egress(), ChatPolicy.intent(purpose));
    }

    private static AiServices<Clerk> clerk() {
        return AiServices.builder(Clerk.class).chatModel(openAi.whole());
    }

    private static String told() {
        return provider.requests()
                .getLast()
                .json()
                .path("messages")
                .findValuesAsText("content")
                .getLast();
    }

    @ParameterizedTest
    @EnumSource
    void aDeniedToolNeverRunsAndTheModelReadsWhy(Chat.Way way) {
        provider.willSay(new Script().tool("refund", "{\"amount\":50", "00,\"note\":\"x\"}"), DONE);
        Chat chat = new Chat(openAi, governed("redact"));

        assertThat(chat.ask(way).aiMessage().text()).isEqualTo("Done");
        assertThat(chat.shop.done).isEmpty();
        assertThat(told())
                .contains("EF-012: The policy does not allow this.")
                .doesNotContain("small-refunds", "args.amount");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"role":"ADMIN"}               | EF-012
            {"role":"admin"}               | /properties/role/enum
            {"role":" ADMIN"}              | /properties/role/enum
            {"role":1}                     | /properties/role/
            {"role":"USER","role":"ADMIN"} | duplicate key
            """)
    void noSpellingOfADeniedArgumentRuns(String arguments, String why) {
        for (Chat.Way way : Chat.Way.values()) {
            provider.willSay(
                    new Script().tool("grant", arguments), new Script().tool("grant", "{\"role\":\"USER\"}"), DONE);
            Chat chat = new Chat(openAi, governed("redact"));

            chat.ask(way);

            assertThat(chat.shop.done).containsExactly("grant USER");
            assertThat(provider.requests().getLast().body()).contains("the tool did not run", why);
        }
    }

    @Test
    void aServiceTellsAToolThatIsKnownOnlyByNameItsSchema() {
        Chat.Shop shop = new Chat.Shop();
        AiServiceTool grant = ToolService.findTools(shop).stream()
                .filter(tool -> tool.name().equals("grant"))
                .findAny()
                .orElseThrow();
        Map<ToolSpecification, ToolExecutor> named =
                Map.of(grant.toolSpecification(), governed("redact").tool("grant", grant.toolExecutor()));

        for (AiServices<Clerk> service :
                List.of(clerk().tools(named), clerk().toolProvider(_ -> new ToolProviderResult(named)))) {
            provider.willSay(new Script().tool("grant", "{\"role\":\"admin\"}"), DONE);
            service.build().ask("Well?");
            assertThat(told()).contains("do not fit the tool's schema");
        }
        assertThat(shop.done).isEmpty();
    }

    @Test
    void noEscapeHidesASecretInArgumentsAndNotEvenABareToolRunsWithThem() {
        Chat.Shop shop = new Chat.Shop();
        provider.willSay(new Script().tool("refund", "{\"note\":\"Bearer\\nhunter2\", \"amount\": 5}"));
        Clerk clerk = clerk().chatModel(governed("redact").chat(openAi.whole()))
                .tools(shop)
                .build();

        assertThat(catchThrowable(() -> clerk.ask("Well?")))
                .isNotNull()
                .asString()
                .doesNotContain("hunter2");
        assertThat(shop.done).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"quote,refunded to <result>", "fail,no account <result>", "barred,withholds its result"})
    void theModelReadsAToolsResultOnlyThroughItsRules(String note, String read) {
        for (Chat.Way way : List.of(Chat.Way.BLOCKING, Chat.Way.TOKEN_STREAM)) {
            provider.willSay(new Script().tool("refund", "{\"amount\":500,\"note\":\"" + note + "\"}"), DONE);

            new Chat(openAi, governed("places")).ask(way);

            assertThat(told()).contains(read).doesNotContain(SECRET);
        }
    }

    @Test
    void thinkingHasRulesOfItsOwn() {
        provider.willSay(new Script().thinking("Recall " + SECRET).text("It is 987-65-4321"));

        AiMessage answer =
                new Chat(openAi, governed("places")).ask(Chat.Way.BLOCKING).aiMessage();

        assertThat(List.of(answer.thinking(), answer.text())).containsExactly("Recall <thought>", "It is 987-65-4321");
    }

    @Test
    void aResultThatIsReturnedDirectlyIsScreenedAsTheAnswer() {
        Clerk clerk = clerk().tools(governed("redact").tools(new Direct())).build();
        provider.willSay(
                new Script().tool("account"),
                new Script().tool("holder", "{\"hidden\":false}"),
                new Script().tool("holder", "{\"hidden\":true}"));

        assertThat(clerk.ask("Well?")).isEqualTo("It is [REDACTED]");
        assertThat(clerk.askInFull("Well?").toolExecutions().getFirst().resultObject())
                .isEqualTo(new Holder("a \"b\"\n"));
        ToolExecution hidden = clerk.askInFull("Well?").toolExecutions().getFirst();
        assertThat(hidden.resultObject()).isNull();
        assertThat(hidden.result()).contains("[REDACTED]").doesNotContain("hunter2");
        assertThat(Governed.outcome(hidden).id()).isEqualTo(lastActId());
    }

    @ParameterizedTest
    @ValueSource(strings = {"account", "picture"})
    void aDirectResultThatCannotLeaveIsWithheldAndTheModelIsTold(String tool) {
        provider.willSay(new Script().tool(tool), DONE);

        assertThat(clerk().tools(governed("deny").tools(new Direct())).build().ask("Well?"))
                .isEqualTo("Done");
        assertThat(told()).contains("withholds its result").doesNotContain(SECRET);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDenialCompensatesForEarlierToolsAsAnErrorDoes(boolean wholeService) {
        Bookings bookings = new Bookings();
        provider.willSay(
                new Script().tool("book", "{\"room\":7}").tool("refund", "{\"amount\":5000,\"note\":\"x\"}"), DONE);
        AiServices<Clerk> builder = clerk().compensateOnToolErrors(true);
        Clerk clerk = wholeService
                ? governed("redact").service(builder.tools(bookings).build())
                : builder.tools(governed("redact").tools(bookings)).build();

        clerk.ask("Well?");

        assertThat(bookings.done).containsExactly("book 7", "cancel 7");
        assertThat(provider.requests().getLast().body()).contains("rolled back", "EF-012");
        assertThat(provider.requests().getLast().json().path("tools")).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aServiceIsGovernedWholeButForWhatIsLeftOut(boolean dynamic) {
        Chat.Shop shop = new Chat.Shop();
        ToolProvider tools = new ToolProvider() {
            @Override
            public ToolProviderResult provideTools(ToolProviderRequest request) {
                return new ToolProviderResult(ToolService.findTools(shop));
            }

            @Override
            public boolean isDynamic() {
                return dynamic;
            }
        };
        provider.willSay(
                new Script().tool("grant", "{\"role\":\"ADMIN\"}").tool("refund", "{\"amount\":5000,\"note\":\"x\"}"),
                new Script().text(SECRET));
        Clerk clerk = clerk().toolProvider(tools).build();

        assertThat(governed("redact").except("refund"::equals).service(clerk).ask("Well?"))
                .isEqualTo("[REDACTED]");
        assertThat(shop.done).containsExactly("refund 5000 x");
        assertThat(List.of(clerk, shop)).map(Governed::isService).containsExactly(true, false);
        assertThatThrownBy(() -> governed("redact").service(shop)).hasMessageContaining("not built by");
    }

    @Test
    void nothingIsGovernedTwice() {
        Governed governed = governed("redact");
        Client.Models once = openAi.behind(governed);
        ToolExecutor tool = governed.tool("now", (_, _) -> "noon");
        ToolProvider tools = governed.toolProvider(_ -> new ToolProviderResult(List.of()));
        ChatMemoryStore store = governed.chatMemoryStore(new InMemoryChatMemoryStore());

        assertThat(governed.chat(once.whole())).isSameAs(once.whole());
        assertThat(governed.streamingChat(once.streaming())).isSameAs(once.streaming());
        assertThat(governed.tool("now", tool)).isSameAs(tool);
        assertThat(governed.toolProvider(tools)).isSameAs(tools);
        assertThat(governed.chatMemoryStore(store)).isSameAs(store);
    }

    @Test
    void aFailureInAStreamsToolLoopReachesTheApplication() {
        provider.willSay(new Script().tool("unheard_of"));

        assertThatThrownBy(() -> new Chat(openAi, governed("redact")).ask(Chat.Way.TOKEN_STREAM))
                .hasMessageContaining("unheard_of");
    }

    private static String lastActId() {
        site.ped().checkpoint();
        List<String> ids = new ArrayList<>();
        var _ = Audit.of(site.directory().resolve("state"))
                .list(act -> ids.add(act.descriptor().id().toString()));
        return ids.getLast();
    }
}
