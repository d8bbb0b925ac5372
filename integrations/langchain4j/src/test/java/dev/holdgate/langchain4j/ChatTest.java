package dev.holdgate.langchain4j;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.ChatPolicy;
import dev.holdgate.testkit.ScriptedOpenAi;
import dev.holdgate.testkit.Site;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.listener.ChatModelResponseContext;
import dev.langchain4j.model.chat.response.ChatModelStreamingEvent;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.ChatResponseMetadata;
import dev.langchain4j.model.chat.response.CompleteResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.TokenStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** LangChain4j's own client and services, against a scripted server. */
@SuppressWarnings("JdkObsolete") // The client's threads append to the buffers.
class ChatTest {
    private final ChatMemory memory = MessageWindowChatMemory.withMaxMessages(100);
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final StringBuffer text = new StringBuffer();
    private final StringBuffer thinking = new StringBuffer();
    private final Refunds refunds = new Refunds();
    private final ChatModelListener listener = new ChatModelListener() {
        @Override
        public void onResponse(ChatModelResponseContext context) {
            seen.add("listener " + context.chatResponse());
        }
    };
    private ScriptedOpenAi server;
    private Site site;

    interface Assistant {
        String ask(String question);

        TokenStream stream(String question);
    }

    static class Refunds {
        final List<String> made = new CopyOnWriteArrayList<>();

        @Tool
        String refund(@P(name = "amount") int amount, @P(name = "note") String note) {
            made.add(amount + " " + note);
            if (note.equals("fail")) {
                throw new IllegalStateException("no account " + SECRET);
            }
            return note.equals("quote") ? "refunded to " + SECRET : note;
        }
    }

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        server = new ScriptedOpenAi();
        site = Site.open(directory, ChatPolicy.TEXT);
    }

    @AfterEach
    void noPartOfTheSecretGotAnywhere() {
        server.close();
        site.awaitIdle();
        site.close();
        assertThat(List.of(seen, text, thinking, memory.messages(), refunds.made, server.requests())
                        .toString())
                .doesNotContain("123-", "45-6", "6789", "hunter2");
    }

    private Governed governed(String purpose) {
        return Governed.by(site.egress(), ChatPolicy.intent(purpose));
    }

    private StreamingChatModel streaming(String purpose) {
        return governed(purpose)
                .streamingChat(OpenAiStreamingChatModel.builder()
                        .baseUrl(server.url())
                        .returnThinking(true)
                        .listeners(List.of(listener))
                        .build());
    }

    private String ask(String purpose, boolean streamed) {
        Assistant assistant = AiServices.builder(Assistant.class)
                .chatModel(governed(purpose)
                        .chat(OpenAiChatModel.builder()
                                .baseUrl(server.url())
                                .returnThinking(true)
                                .listeners(List.of(listener))
                                .build()))
                .streamingChatModel(streaming(purpose))
                .tools(governed(purpose).tools(refunds))
                .chatMemory(memory)
                .build();
        if (!streamed) {
            return assistant.ask("Well?");
        }
        CompletableFuture<ChatResponse> done = new CompletableFuture<>();
        assistant.stream("Well?")
                .onPartialResponse(text::append)
                .onPartialThinking(piece -> thinking.append(piece.text()))
                .onPartialToolCall(call -> seen.add(call.toString()))
                .onIntermediateResponse(response -> seen.add(response.toString()))
                .onToolExecuted(execution -> seen.add(execution.toString()))
                .onCompleteResponse(done::complete)
                .onError(done::completeExceptionally)
                .start();
        seen.add(done.join().toString());
        assertThat(done.join().tokenUsage().outputTokenCount()).isPositive();
        return done.join().aiMessage().text();
    }

    @Test
    void aSecretSplitAtEveryOffsetIsRedactedInTextAndThinking() {
        for (int cut = 1; cut < SECRET.length(); cut++) {
            String head = SECRET.substring(0, cut);
            String tail = SECRET.substring(cut);
            server.willSay(Reply.text("It is " + head, tail + ", room 12").thinking("Recall " + head, tail));
            text.setLength(0);
            thinking.setLength(0);

            assertThat(ask("redact", true))
                    .isEqualTo("It is [REDACTED], room 12")
                    .isEqualTo(text.toString());
            assertThat(((AiMessage) memory.messages().getLast()).thinking())
                    .isEqualTo("Recall [REDACTED]")
                    .isEqualTo(thinking.toString());
        }
        assertThat(seen).anyMatch(each -> each.startsWith("listener"));
    }

    @Test
    void aWholeResponseIsRedactedToo() {
        server.willSay(Reply.text("It is " + SECRET).thinking(SECRET));
        assertThat(ask("redact", false)).isEqualTo("It is [REDACTED]");
    }

    @ParameterizedTest
    @CsvSource({"true,text", "true,thinking", "true,tool", "false,text", "false,thinking", "false,tool"})
    void aDenialInAnyChannelEndsTheAnswerAndIsNotRemembered(boolean streamed, String channel) {
        server.willSay(
                switch (channel) {
                    case "text" -> Reply.text("It is 123-4", "5-6789");
                    case "thinking" -> Reply.text("Fine").thinking("123-4", "5-6789");
                    default -> Reply.tool("refund", "{\"amount\":5,\"note\":\"123-4", "5-6789\"}");
                });

        assertThat(Site.denial(() -> ask("deny", streamed)).rule()).isEqualTo("denying");
        assertThat(memory.messages()).noneMatch(AiMessage.class::isInstance);
        assertThat(refunds.made).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noEscapeHidesASecretInToolArguments(boolean streamed) {
        server.willSay(
                Reply.tool("refund", "{\"note\":\"\\u003123-4", "5-67\\u00389 Bearer\\nhunter2\", \"amount\": 5.0}"),
                Reply.text("Done"));

        assertThat(Site.denial(() -> ask("redact", streamed)).reason()).contains("arguments match", "'ssn'");
        assertThat(refunds.made).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeniedToolNeverRunsAndTheModelReadsWhy(boolean streamed) {
        server.willSay(Reply.tool("refund", "{\"amount\":50", "00,\"note\":\"x\"}"), Reply.text("Sorry"));

        assertThat(ask("redact", streamed)).isEqualTo("Sorry");
        assertThat(refunds.made).isEmpty();
        assertThat(server.requests().getLast())
                .contains("EF-012: The policy does not allow this.")
                .doesNotContain("small-refunds", "args.amount");
    }

    @Test
    void argumentsThatTwoParsersCouldReadDifferentlyEndTheAnswer() {
        server.willSay(Reply.tool("refund", "{\"amount\":5,\"amount\":5000}"));
        assertThat(Site.denial(() -> ask("redact", true)).reason()).contains("duplicate key");
    }

    @Test
    void thePublisherIsScreenedAndTheProvidersRawMetadataIsDropped() {
        server.willSay(Reply.text("It is 123-4", "5-6789"));
        List<ChatModelStreamingEvent> events = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> done = new CompletableFuture<>();
        streaming("redact").chat(UserMessage.from("Well?")).subscribe(new Flow.Subscriber<>() {
            @Override
            public void onSubscribe(Flow.Subscription subscription) {
                subscription.request(Long.MAX_VALUE);
            }

            @Override
            public void onNext(ChatModelStreamingEvent event) {
                events.add(event);
            }

            @Override
            public void onError(Throwable failure) {
                done.completeExceptionally(failure);
            }

            @Override
            public void onComplete() {
                done.complete(null);
            }
        });
        done.join();
        seen.add(events.toString());
        ChatResponse last = ((CompleteResponse) events.getLast()).chatResponse();
        assertThat(last.aiMessage().text()).isEqualTo("It is [REDACTED]");
        assertThat(last.metadata()).isExactlyInstanceOf(ChatResponseMetadata.class);
    }

    @Test
    void anAsynchronousAnswerIsScreened() {
        server.willSay(Reply.text(SECRET));
        assertThat(governed("redact")
                        .chat(OpenAiChatModel.builder().baseUrl(server.url()).build())
                        .chatAsync("Well?")
                        .join())
                .isEqualTo("[REDACTED]");
    }

    @Test
    void cancellingClosesTheStreamsAndFlushesNothing() {
        server.willSay(Reply.text("It is 123-4", "5"));
        streaming("redact").chat("Well?", new StreamingChatResponseHandler() {
            @Override
            public void onPartialResponse(PartialResponse piece, PartialResponseContext context) {
                context.streamingHandle().cancel();
                text.append(piece.text());
            }

            @Override
            public void onCompleteResponse(ChatResponse response) {
                text.append(response);
            }

            @Override
            public void onError(Throwable failure) {
                text.append(failure);
            }
        });
        Site.await(() -> !text.isEmpty());
        site.awaitIdle();
        assertThat(text).hasToString("It is ");
    }

    @ParameterizedTest
    @CsvSource({
        "true,quote,refunded to <result>", "false,quote,refunded to <result>",
        "true,fail,no account <result>", "false,fail,no account <result>",
        "true,barred,withholds its result", "false,barred,withholds its result"
    })
    void theModelReadsAToolsResultOnlyThroughItsRules(boolean streamed, String note, String read) {
        server.willSay(Reply.tool("refund", "{\"amount\":500,\"note\":\"" + note + "\"}"), Reply.text("Done"));

        assertThat(ask("places", streamed)).isEqualTo("Done");
        assertThat(server.requests().getLast()).contains(read);
    }

    @Test
    void thinkingHasRulesOfItsOwn() {
        server.willSay(Reply.text("It is 987-65-4321").thinking("Recall " + SECRET));

        assertThat(ask("places", false)).isEqualTo("It is 987-65-4321");
        assertThat(((AiMessage) memory.messages().getLast()).thinking()).isEqualTo("Recall <thought>");
    }
}
