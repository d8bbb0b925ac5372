package dev.holdgate.springai;

import dev.holdgate.chat.WithheldCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;

/** Makes the earlier messages of a chat fit for the provider again. The application's own are left as they are. */
final class History {
    private History() {}

    static List<Message> forProvider(List<Message> messages, Seals seals) {
        List<Message> restored = new ArrayList<>();
        List<ToolCall> calls = List.of();
        for (Message message : messages) {
            restored.add(
                    switch (message) {
                        case AssistantMessage said -> restore(said, seals);
                        case ToolResponseMessage results -> explain(results, calls);
                        default -> message;
                    });
            calls = message instanceof AssistantMessage said ? said.getToolCalls() : List.of();
        }
        return restored;
    }

    private static AssistantMessage restore(AssistantMessage message, Seals seals) {
        if (message.getMetadata().values().stream().noneMatch(Seals::isSealed)
                && message.getToolCalls().stream().noneMatch(History::isWithheld)) {
            return message;
        }
        Map<String, Object> opened = seals.open(message.getMetadata());
        List<ToolCall> calls = message.getToolCalls().stream()
                .map(call -> isWithheld(call)
                        ? new ToolCall(call.id(), call.type(), call.name(), WithheldCall.forProvider(call.arguments()))
                        : call)
                .toList();
        return MessageClass.open(message.getMetadata(), seals)
                .orElseGet(() -> MessageClass.of(message))
                .message(message.getText(), opened, calls, message.getMedia());
    }

    /**
     * A tool that is not governed fails to parse a withheld call's stand-in, so its error is replaced with the reason. Results
     * go by position, since Gemini's calls have no IDs.
     */
    private static ToolResponseMessage explain(ToolResponseMessage message, List<ToolCall> calls) {
        List<ToolResponse> results = new ArrayList<>(message.getResponses());
        if (results.size() != calls.size() || calls.stream().noneMatch(History::isWithheld)) {
            return message;
        }
        for (int i = 0; i < results.size(); i++) {
            ToolResponse result = results.get(i);
            if (isWithheld(calls.get(i))
                    && Objects.equals(result.id(), calls.get(i).id())) {
                results.set(
                        i,
                        new ToolResponse(
                                result.id(),
                                result.name(),
                                GovernedTool.error(calls.get(i).arguments())));
            }
        }
        return ToolResponseMessage.builder()
                .responses(results)
                .metadata(message.getMetadata())
                .build();
    }

    private static boolean isWithheld(ToolCall call) {
        return WithheldCall.told(call.arguments()).isPresent();
    }
}
