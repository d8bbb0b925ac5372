package dev.holdgate.langchain4j;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.chat.ProviderState;
import dev.holdgate.chat.WithheldCall;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a provider wants back in one sealed attribute of its message: the attributes that are strings or lists of strings,
 * such as signatures, and the thinking as it was before any redaction, since that is what they sign.
 */
record SealedState(Egress egress, Intent intent) {
    static final String ATTRIBUTE = "holdgate_state";

    private static final int VERSION = 1;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** What is sealed, as JSON. {@code docs/formats.md} has the format. */
    private record State(int version, @Nullable String thinking, Map<String, Object> attributes) {}

    /** Returns the attributes for the message that the application gets. */
    Map<String, Object> seal(AiMessage raw, @Nullable String releasedThinking) {
        Map<String, Object> kept = new HashMap<>(raw.attributes());
        kept.values().removeIf(value -> !isText(value));
        String thinking = Objects.equals(raw.thinking(), releasedThinking) ? null : raw.thinking();
        if (kept.isEmpty() && thinking == null) {
            return Map.of();
        }
        String plain = JSON.valueToTree(new State(VERSION, thinking, kept)).toString();
        return Map.of(ATTRIBUTE, ProviderState.seal(egress, intent, plain));
    }

    private static boolean isText(Object value) {
        return value instanceof String
                || (value instanceof List<?> items && items.stream().allMatch(String.class::isInstance));
    }

    /** Returns a request as the provider is to get it. */
    ChatRequest restore(ChatRequest request) {
        return ChatRequest.builder()
                .parameters(request.parameters())
                .messages(request.messages().stream()
                        .map(message -> message instanceof AiMessage answer ? restore(answer) : message)
                        .toList())
                .build();
    }

    private AiMessage restore(AiMessage message) {
        AiMessage.Builder restored = message.toBuilder()
                .toolExecutionRequests(message.toolExecutionRequests().stream()
                        .map(call -> call.arguments() == null
                                ? call
                                : call.toBuilder()
                                        .arguments(WithheldCall.forProvider(call.arguments()))
                                        .build())
                        .toList());
        if (message.attributes().containsKey(ATTRIBUTE)) {
            Map<String, Object> attributes = new HashMap<>(message.attributes());
            attributes.remove(ATTRIBUTE);
            State state = open(message);
            if (state == null) {
                restored.thinking(null); // A provider refuses thinking that comes without its signature.
            } else {
                attributes.putAll(state.attributes);
                if (state.thinking != null && message.thinking() != null) {
                    restored.thinking(state.thinking);
                }
            }
            restored.attributes(attributes);
        }
        return restored.build();
    }

    /** Returns a message without the state that was sealed for it, in which a content rule could match by chance. */
    ChatMessage forPolicy(ChatMessage message) {
        if (!(message instanceof AiMessage answer) || open(answer) == null) {
            return message;
        }
        Map<String, Object> attributes = new HashMap<>(answer.attributes());
        attributes.remove(ATTRIBUTE);
        return answer.toBuilder().attributes(attributes).build();
    }

    private @Nullable State open(AiMessage message) {
        Optional<String> plain = message.attributes().get(ATTRIBUTE) instanceof String sealed
                ? ProviderState.open(egress, intent, sealed)
                : Optional.empty();
        try {
            State state = plain.isEmpty() ? null : JSON.readValue(plain.get(), State.class);
            return state != null && state.version == VERSION ? state : null;
        } catch (JsonProcessingException _) {
            return null; // It was sealed by another integration or a later release. The exception would quote it.
        }
    }
}
