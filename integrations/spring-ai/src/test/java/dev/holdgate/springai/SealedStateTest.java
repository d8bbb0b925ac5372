package dev.holdgate.springai;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.spi.ToolCall;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.Site;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.model.MessageAggregator;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.Media;
import reactor.core.publisher.Flux;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** What a provider wants back goes back byte for byte, though nobody else can read it. */
class SealedStateTest extends WithProviders {
    /** A content rule matches inside it. */
    private static final String SIGNATURE = "c2lnQUJDc2ln";

    private static final Script THINKS = new Script()
            .thinking("Recall 123-4", "5-6789.\n")
            .signed(SIGNATURE)
            .redactedThinking("QUJDZGF0YQ==")
            .tool("now")
            .signed(SIGNATURE);
    private static final Script DONE = new Script().text("Done");

    @ParameterizedTest
    @CsvSource({"OPENAI,false", "OPENAI,true", "ANTHROPIC,false", "ANTHROPIC,true", "GEMINI,false", "GEMINI,true"})
    void aRedactionChangesNothingOfTheNextTurn(Provider provider, boolean streamed) {
        server.willSay(THINKS, DONE);
        ask(ChatClient.create(bare(provider)), streamed);
        String bare = requests().getLast();
        forget();

        server.willSay(THINKS, DONE);
        List<ChatResponse> responses = ask(client(provider, "redact"), streamed);

        // Gemini's client takes a stream's thoughts for its text, and the text goes back as it was released.
        assertThat(requests().getLast())
                .contains(SIGNATURE)
                .isEqualTo(provider == Provider.GEMINI ? bare.replace(SECRET, "[REDACTED]") : bare);
        assertThat(responses.toString() + memory.get("chat")).doesNotContain(SECRET, SIGNATURE, "QUJDZGF0YQ");
    }

    @ParameterizedTest
    @CsvSource({"OPENAI", "ANTHROPIC", "GEMINI"})
    void itOpensFromStoredJsonAfterARestartAndOnlyForItsTenant(Provider provider, @TempDir Path directory) {
        server.willSay(THINKS, DONE, DONE);
        String stored;
        List<AssistantMessage.ToolCall> calls;
        try (Site first = Site.open(directory, POLICY)) {
            AssistantMessage said = generations(
                            List.of(model(first, provider, "acme").call(new Prompt("Well?"))))
                    .map(Generation::getOutput)
                    .filter(AssistantMessage::hasToolCalls)
                    .findFirst()
                    .orElseThrow();
            stored = JsonMapper.shared().writeValueAsString(said.getMetadata());
            calls = said.getToolCalls();
        }
        Message remembered = AssistantMessage.builder()
                .content("")
                .toolCalls(calls)
                .properties(JsonMapper.shared().readValue(stored, new TypeReference<Map<String, Object>>() {}))
                .build();

        try (Site second = Site.open(directory, POLICY)) {
            model(second, provider, "acme").call(new UserMessage("Well?"), remembered);
            model(second, provider, "globex").call(new UserMessage("Well?"), remembered);
        }

        assertThat(stored).doesNotContain(SECRET, SIGNATURE);
        assertThat(requests().get(1)).contains(SIGNATURE).doesNotContain("holdgate");
        assertThat(requests().get(2)).doesNotContain(SIGNATURE, SECRET, "holdgate");
    }

    private ChatModel model(Site at, Provider provider, String tenant) {
        return Governed.by(at.egress(), intent("redact").tenant(tenant)).chat(bare(provider));
    }

    /** Has the shape of DeepSeek's message. */
    static class WithReasoning extends AssistantMessage {
        final String reasoningContent;
        final Boolean prefix;

        WithReasoning(
                String content,
                String reasoningContent,
                Boolean prefix,
                Map<String, Object> properties,
                List<ToolCall> toolCalls,
                List<Media> media) {
            super(content, properties, toolCalls, media);
            this.reasoningContent = reasoningContent;
            this.prefix = prefix;
        }
    }

    /** Has the shape of Bedrock's message. */
    static final class WithBlocks extends AssistantMessage {
        final List<Block> reasoningContents;

        private WithBlocks(
                String content,
                List<Block> reasoningContents,
                Map<String, Object> properties,
                List<ToolCall> toolCalls,
                List<Media> media) {
            super(content, properties, toolCalls, media);
            this.reasoningContents = reasoningContents;
        }
    }

    static final class Block {
        final String text;
        final String signature;
        final byte[] redactedContent;

        private Block(String text, String signature, byte[] redactedContent) {
            this.text = text;
            this.signature = signature;
            this.redactedContent = redactedContent;
        }
    }

    private ChatModel saying(List<Message> sent, AssistantMessage... chunks) {
        return governed("redact").chat(new ChatModel() {
            @Override
            public ChatResponse call(Prompt prompt) {
                return stream(prompt).blockFirst();
            }

            @Override
            public Flux<ChatResponse> stream(Prompt prompt) {
                sent.addAll(prompt.getInstructions());
                return Flux.just(chunks).map(chunk -> new ChatResponse(List.of(new Generation(chunk))));
            }
        });
    }

    private static WithReasoning reasoning(String content, String thinking) {
        return new WithReasoning(content, thinking, null, Map.of(), List.of(), List.of());
    }

    @Test
    void thinkingInAFieldOfTheMessageIsScreenedThereAndGoesBackWhole() {
        List<Message> sent = new ArrayList<>();
        ChatModel model =
                saying(sent, reasoning(null, "Recall 123-4"), reasoning(null, "5-6789 so"), reasoning("Fine", null));
        AtomicReference<ChatResponse> whole = new AtomicReference<>();

        List<ChatResponse> chunks = new MessageAggregator()
                .aggregate(model.stream(new Prompt("Well?")), whole::set)
                .collectList()
                .block();
        model.call(whole.get().getResult().getOutput());

        assertThat(generations(chunks)
                        .map(each -> ((WithReasoning) each.getOutput()).reasoningContent)
                        .reduce("", (all, piece) -> piece == null ? all : all + piece))
                .isEqualTo("Recall [REDACTED] so");
        assertThat(((WithReasoning) sent.getLast()).reasoningContent).isEqualTo("Recall " + SECRET + " so");
        assertThat(sent.getLast().getText()).isEqualTo("Fine");
    }

    @Test
    void signedBlocksInAFieldOfTheMessageGoBackInAMessageOfItsClass() {
        List<Message> sent = new ArrayList<>();
        List<Block> blocks = List.of(new Block(SECRET, SIGNATURE, null), new Block(null, null, new byte[] {0, -1}));
        ChatModel model = saying(sent, new WithBlocks("Fine", blocks, Map.of(), List.of(), List.of()));

        AssistantMessage said = model.call(new Prompt("Well?")).getResult().getOutput();
        model.call(said.copy());

        assertThat(said).isExactlyInstanceOf(AssistantMessage.class);
        assertThat(said.toString()).doesNotContain(SECRET, SIGNATURE);
        assertThat(((WithBlocks) sent.getLast()).reasoningContents)
                .usingRecursiveComparison()
                .isEqualTo(blocks);
    }

    @Test
    void metadataThatWasNeverSealedCannotNameAClass() {
        List<Message> sent = new ArrayList<>();
        List<Object> forged = List.of(WithBlocks.class.getName(), Map.of("reasoningContents", List.of()));

        saying(sent, new AssistantMessage("Fine"))
                .call(AssistantMessage.builder()
                        .properties(Map.of(
                                "messageClass", forged, "holdgate.sealed.messageClass", forged, "a", "holdgate1.AAAA"))
                        .build());

        assertThat(sent.getLast()).isExactlyInstanceOf(AssistantMessage.class);
        assertThat(sent.getLast().getMetadata()).doesNotContainKey("a");
    }
}
