package dev.holdgate.langchain4j;

import static dev.langchain4j.internal.Utils.isNullOrEmpty;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Egress;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Token;
import dev.holdgate.chat.Answer;
import dev.holdgate.chat.Outcomes;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.spi.AnswerStream.Channel;
import dev.holdgate.spi.AnswerStream.Text;
import dev.holdgate.spi.AnswerStream.ToolUse;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One answer. What it returns is built afresh from what was released, so nothing else comes along. */
final class Reply implements AutoCloseable {
    /** The request as the provider is to get it. */
    final ChatRequest request;

    final Passage text;
    final Passage thinking;

    private final List<Map.Entry<ToolExecutionRequest, ToolExecutionRequest>> streamedCalls = new ArrayList<>();
    private final SealedState state;
    private final Answer answer;

    /** Asks the policy, and throws {@link NotReleasedException} if it denies. */
    Reply(Egress egress, Intent intent, ChatRequest asked, @Nullable ModelProvider provider) {
        state = new SealedState(egress, intent);
        request = state.restore(asked);
        answer = Answer.open(egress, intent, Providers.request(asked.parameters(), provider));
        text = new Passage(answer, Channel.text(0));
        thinking = new Passage(answer, Channel.thinking(0));
    }

    void whenCut(Consumer<NotReleasedException> listener) {
        answer.whenCut(listener);
    }

    /** Screens a call that comes before the end of the answer, where it comes once more. */
    ToolExecutionRequest streamedCall(ToolExecutionRequest raw) {
        ToolExecutionRequest screened = screen(raw);
        streamedCalls.add(Map.entry(raw, screened));
        return screened;
    }

    private ToolExecutionRequest finalCall(ToolExecutionRequest raw) {
        for (int i = 0; i < streamedCalls.size(); i++) {
            if (streamedCalls.get(i).getKey().equals(raw)) {
                return streamedCalls.remove(i).getValue();
            }
        }
        return screen(raw);
    }

    private ToolExecutionRequest screen(ToolExecutionRequest raw) {
        ToolUse asked = new ToolUse(
                0,
                requireNonNullElse(raw.id(), ""),
                requireNonNullElse(raw.name(), ""),
                requireNonNullElse(raw.arguments(), ""));
        ToolUse released = answer.write(asked);
        return ToolExecutionRequest.builder()
                .id(raw.id() == null ? null : released.id())
                .name(raw.name() == null ? null : released.name())
                .arguments(released.equals(asked) ? raw.arguments() : released.arguments())
                .build();
    }

    /** Ends the answer. */
    ChatResponse complete(ChatResponse raw) {
        // It is counted first, so that an answer which a content rule denies is paid for too.
        TokenUsage usage = raw.tokenUsage();
        if (usage != null) {
            answer.countUsage(usage.inputTokenCount(), usage.outputTokenCount(), usage.totalTokenCount());
        }
        AiMessage made = raw.aiMessage();
        List<Token> scored = answer.logprobs().isPresent() ? Providers.tokens(raw.metadata()) : List.of();
        thinking.writeRest(made.thinking(), Providers.blocks(raw.metadata(), Place.THINKING), List.of());
        text.writeRest(made.text(), Providers.blocks(raw.metadata(), Place.TEXT), scored);
        List<ToolExecutionRequest> calls =
                made.toolExecutionRequests().stream().map(this::finalCall).toList();
        Generation.FinishReason why = ending(raw.finishReason());
        List<Text> tails = answer.end(0, why);
        String thought = thinking.whole(made.thinking(), List.of(), tails, why);
        AiMessage message = AiMessage.builder()
                .thinking(thought)
                .text(text.whole(made.text(), scored, tails, why))
                .toolExecutionRequests(calls)
                .attributes(state.seal(made, thought))
                .build();

        Outcomes.remember(message, answer.finish());
        return ChatResponse.builder()
                .aiMessage(message)
                .metadata(Providers.metadata(raw.metadata(), text.tokens()))
                .build();
    }

    /** Ends an answer that is a refusal, whose words OpenAI's client throws as a message. */
    ContentFilteredException refuse(ContentFilteredException raw) {
        String words = requireNonNullElse(raw.getMessage(), "");
        var _ = text.write(words);
        var _ = answer.end(0, ending(FinishReason.STOP));
        var _ = answer.finish();
        String released = answer.released(Channel.text(0));
        return released.equals(words) ? raw : new ContentFilteredException(released);
    }

    /** A provider says STOP for a stop sequence too, and one of those can cut a secret just short of a match. */
    private Generation.FinishReason ending(@Nullable FinishReason reason) {
        boolean chosen = reason == FinishReason.STOP || reason == FinishReason.TOOL_EXECUTION;
        return chosen && isNullOrEmpty(request.stopSequences())
                ? Generation.FinishReason.STOP
                : Generation.FinishReason.LENGTH;
    }

    void fail(Throwable failure) {
        answer.fail(failure);
    }

    @Override
    public void close() {
        answer.close();
    }
}
