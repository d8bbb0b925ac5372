package dev.holdgate.springai;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;

/** The metadata that can hold none of a model's text, and so passes as it is. */
final class PlainMetadata {
    /** These come from the provider, and not from its model. */
    private static final Set<String> STRUCTURE = Set.of("id", "role", "finishReason");

    private PlainMetadata() {}

    static boolean isPlain(String key, @Nullable Object value) {
        return STRUCTURE.contains(key) || hasNoText(value);
    }

    private static boolean hasNoText(@Nullable Object value) {
        return switch (value) {
            case null -> true;
            case Number _, Boolean _, Enum<?> _, Duration _, Instant _ -> true;
            case String text -> text.isEmpty();
            case Map<?, ?> members -> members.isEmpty();
            // Numbers in a list could be tokens or their probabilities.
            case Collection<?> items -> items.stream().allMatch(Map.of()::equals);
            default -> false;
        };
    }

    static ChatResponseMetadata.Builder of(ChatResponseMetadata raw) {
        ChatResponseMetadata.Builder plain = ChatResponseMetadata.builder()
                .id(raw.getId())
                .model(raw.getModel())
                .usage(raw.getUsage())
                .rateLimit(raw.getRateLimit());
        raw.entrySet().stream()
                .filter(entry -> hasNoText(entry.getValue()))
                .forEach(entry -> plain.keyValue(entry.getKey(), entry.getValue()));
        return plain;
    }
}
