package dev.holdgate.springai;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.content.Media;

/**
 * A provider's own class of message, and its own fields. DeepSeek's client keeps its thinking in such a field, which
 * applications read. Bedrock's keeps signed blocks in one, and sends them back only from a message of its class.
 */
record MessageClass(Class<?> type, Map<String, @Nullable Object> fields) {
    private static final MessageClass PLAIN = new MessageClass(AssistantMessage.class, Map.of());
    private static final String THINKING = "reasoningContent";
    private static final String KEY = "messageClass";

    /** A class whose fields are all in the metadata too, as Anthropic's are, counts as plain. */
    static MessageClass of(AssistantMessage message) {
        Map<String, @Nullable Object> fields =
                Fields.read(message, AssistantMessage.class).orElse(Map.of());
        return fields.containsKey(THINKING) || !message.getMetadata().values().containsAll(fields.values())
                ? new MessageClass(message.getClass(), fields)
                : PLAIN;
    }

    @Nullable
    String thinking() {
        return fields.get(THINKING) instanceof String text ? text : null;
    }

    MessageClass withThinking(@Nullable String text) {
        Map<String, @Nullable Object> changed = new HashMap<>(fields);
        changed.replaceAll((name, value) -> name.equals(THINKING) ? text : value);
        return new MessageClass(type, changed);
    }

    /** Only a class with thinking is of use to an application. Its other fields are left null. */
    AssistantMessage forApplication(
            @Nullable String content, Map<String, Object> properties, List<ToolCall> calls, String thinking) {
        if (!fields.containsKey(THINKING)) {
            return PLAIN.message(content, properties, calls, List.of());
        }
        Map<String, @Nullable Object> shown = new HashMap<>(fields);
        shown.replaceAll((name, value) -> PlainMetadata.isPlain("", value) ? value : null);
        if (thinking() != null || !thinking.isEmpty()) {
            shown.put(THINKING, thinking);
        }
        return new MessageClass(type, shown).message(content, properties, calls, List.of());
    }

    AssistantMessage message(
            @Nullable String content, Map<String, Object> properties, List<ToolCall> calls, List<Media> media) {
        Map<String, @Nullable Object> common =
                new HashMap<>(Map.of("properties", properties, "toolCalls", calls, "media", media));
        common.put("content", content);
        Optional<Object> own = fields.isEmpty() ? Optional.empty() : Fields.construct(type, fields, common);
        return own.map(AssistantMessage.class::cast)
                .orElseGet(() -> AssistantMessage.builder()
                        .content(content)
                        .properties(properties)
                        .toolCalls(calls)
                        .media(media)
                        .build());
    }

    /** Adds the class and its fields to a message's metadata, unless they hold nothing. */
    void seal(Map<String, Object> properties, Seals seals) {
        if (!fields.values().stream().allMatch(value -> PlainMetadata.isPlain("", value))) {
            seals.putBeside(properties, KEY, List.of(type.getName(), fields));
        }
    }

    /** Returns what {@link #seal} added to some metadata. It names a class, so nothing that was not sealed will do. */
    static Optional<MessageClass> open(Map<String, Object> properties, Seals seals) {
        if (seals.openBeside(properties, KEY).orElse(null) instanceof List<?> opened
                && opened.size() == 2
                && opened.getFirst() instanceof String name
                && opened.getLast() instanceof Map<?, ?> values) {
            Map<String, @Nullable Object> fields = new HashMap<>();
            values.forEach((field, value) -> fields.put(String.valueOf(field), value));
            return Fields.load(name)
                    .filter(AssistantMessage.class::isAssignableFrom)
                    .map(type -> new MessageClass(type, fields));
        }
        return Optional.empty();
    }

    @Override
    public String toString() {
        return type.getName();
    }
}
