package dev.holdgate.boot;

import java.util.List;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import reactor.core.publisher.Flux;

/** A Spring AI model that asks for a refund if it is told an amount, and otherwise gives an email address away. */
class StubModel implements ChatModel {
    static final String RAW = "Ask kim@example.org.";
    static final String SCREENED = "Ask [REDACTED].";

    private int calls;

    @Override
    public ChatResponse call(Prompt prompt) {
        calls++;
        String question = prompt.getUserMessage().getText();
        AssistantMessage.Builder<?> answer = AssistantMessage.builder().content(RAW);
        if (question.matches("[0-9]+") && !(prompt.getInstructions().getLast() instanceof ToolResponseMessage)) {
            String arguments = "{\"amount\":" + question + "}";
            answer.content("").toolCalls(List.of(new AssistantMessage.ToolCall("a", "function", "refund", arguments)));
        }
        return new ChatResponse(List.of(new Generation(
                answer.build(),
                ChatGenerationMetadata.builder().finishReason("STOP").build())));
    }

    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
        return Flux.defer(() -> Flux.just(call(prompt)));
    }

    /** Its type is narrower than the interface's, as a provider's is. */
    @Override
    public ToolCallingChatOptions getOptions() {
        return ToolCallingChatOptions.builder().build();
    }

    public int calls() {
        return calls;
    }

    public ChatResponse internalCall(Prompt prompt) {
        return call(prompt);
    }
}
