package dev.holdgate.springai;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.chat.Answer;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.spi.AnswerStream.Channel;
import dev.holdgate.spi.AnswerStream.ToolUse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.model.Generation;
import org.springframework.util.StringUtils;

/**
 * One generation on its way through the gate. It knows where each provider's client puts text, and builds the generation
 * afresh from what was released, so that nothing else comes along.
 */
final class Draft {
    /** OpenAI's, which has all the thinking so far in each chunk. */
    static final String CUMULATIVE = "reasoningContent";

    private static final String REFUSAL = "refusal";

    /** The metadata that holds text: {@code thinking} is Ollama's, and {@code thinkingText} Anthropic's. */
    private static final List<String> TEXT_KEYS = List.of(CUMULATIVE, "thinking", "thinkingText", "reasoning", REFUSAL);

    private static final String GEMINI_CANDIDATE = "candidateIndex";
    private static final String ANTHROPIC_BLOCKS = "anthropicThinkingContents";

    final int candidate;
    private final Generation raw;
    private final Channel content;
    private final Channel field;
    private final MessageClass type;

    private final Map<Channel, String> pieces = new LinkedHashMap<>();
    private final Map<Channel, String> released = new HashMap<>();
    private final List<ToolCall> calls = new ArrayList<>();
    private MessageClass original;
    private @Nullable String originalCumulative;

    private Draft(Generation raw, int candidate, boolean thought) {
        this.raw = raw;
        this.candidate = candidate;
        content = thought ? Channel.thinking(candidate) : Channel.text(candidate);
        field = new Channel(candidate, Place.THINKING, "field");
        type = MessageClass.of(raw.getOutput());
        original = type.withThinking(null);
    }

    /** Each generation is a candidate, unless it says which it is part of, or is one of Anthropic's thinking blocks. */
    static List<Draft> of(List<Generation> generations) {
        List<Draft> drafts = new ArrayList<>();
        for (Generation generation : generations) {
            Map<String, Object> metadata = generation.getOutput().getMetadata();
            boolean block = !drafts.isEmpty()
                    && generations.getFirst().getOutput().getMetadata().containsKey(ANTHROPIC_BLOCKS);
            Object index = metadata.getOrDefault(GEMINI_CANDIDATE, metadata.get("index"));
            drafts.add(new Draft(
                    generation,
                    index instanceof Number number ? number.intValue() : block ? 0 : drafts.size(),
                    block
                            || Boolean.TRUE.equals(metadata.get("isThought"))
                            || Boolean.TRUE.equals(metadata.get("thinking"))));
        }
        return drafts;
    }

    /** Returns what this adds to each text, given what that has so far. */
    Map<Channel, String> pieces(Function<Channel, StringBuilder> soFar) {
        for (String key : TEXT_KEYS) {
            Object value = raw.getOutput()
                    .getMetadata()
                    .getOrDefault(key, raw.getMetadata().get(key));
            if (value instanceof String text) {
                String before =
                        key.equals(CUMULATIVE) ? soFar.apply(channel(key)).toString() : "";
                pieces.put(channel(key), text.startsWith(before) ? text.substring(before.length()) : text);
            }
        }
        pieces.put(field, requireNonNullElse(type.thinking(), ""));
        pieces.put(content, requireNonNullElse(raw.getOutput().getText(), ""));
        pieces.values().removeIf(String::isEmpty);
        return pieces;
    }

    private Channel channel(String key) {
        return new Channel(candidate, key.equals(REFUSAL) ? Place.TEXT : Place.THINKING, key);
    }

    /** Some clients leave the ID or the arguments null. */
    void screenCalls(Answer answer) {
        for (ToolCall call : raw.getOutput().getToolCalls()) {
            ToolUse asked = new ToolUse(
                    candidate,
                    requireNonNullElse(call.id(), ""),
                    call.name(),
                    requireNonNullElse(call.arguments(), ""));
            ToolUse passed = answer.write(asked);
            calls.add(
                    passed.equals(asked)
                            ? call
                            : new ToolCall(passed.id(), call.type(), passed.name(), passed.arguments()));
        }
    }

    void release(Channel channel, String text) {
        released.merge(channel, text, String::concat);
    }

    /** Gives this its own piece of a text that has been released whole and unchanged. */
    void releaseUnchanged(Channel channel) {
        released.put(channel, pieces.getOrDefault(channel, ""));
    }

    boolean hasContent() {
        return !pieces.isEmpty() || !calls.isEmpty();
    }

    Optional<String> finishReason() {
        return Optional.ofNullable(raw.getMetadata().getFinishReason()).filter(StringUtils::hasText);
    }

    /** Gemini's client says STOP of every chunk that has no other reason. */
    boolean isFinal() {
        boolean gemini = raw.getOutput().getMetadata().containsKey(GEMINI_CANDIDATE);
        return finishReason()
                .filter(reason -> !(gemini && reason.equals("STOP")))
                .isPresent();
    }

    /** Tells whether the provider is sent this text again, and could not take it from the released message. */
    boolean needsOriginal(Channel channel, boolean redacted) {
        return channel.equals(field) || (redacted && channel.name().equals(CUMULATIVE));
    }

    /** Adds the whole of such a text, to be sealed. */
    void carryOriginal(Channel channel, String text, Draft source) {
        if (channel.equals(field)) {
            original = source.type.withThinking(text);
        } else {
            originalCumulative = text;
        }
    }

    /** Returns a draft of the same shape, with no text, calls or state. */
    Draft emptyCopy(@Nullable String finishReason) {
        Map<String, Object> properties = emptied(raw.getOutput().getMetadata().entrySet());
        Map<String, Object> keys = emptied(raw.getMetadata().entrySet());
        ChatGenerationMetadata metadata = finishReason == null && keys.isEmpty()
                ? ChatGenerationMetadata.NULL
                : ChatGenerationMetadata.builder()
                        .finishReason(finishReason)
                        .metadata(keys)
                        .build();
        AssistantMessage message =
                type.forApplication(raw.getOutput().getText() == null ? null : "", properties, List.of(), "");
        return new Draft(new Generation(message, metadata), candidate, content.place() == Place.THINKING);
    }

    private static Map<String, Object> emptied(Iterable<Map.Entry<String, Object>> entries) {
        Map<String, Object> kept = new HashMap<>();
        for (Map.Entry<String, Object> entry : entries) {
            if (isText(entry)) {
                kept.put(entry.getKey(), "");
            } else if (PlainMetadata.isPlain(entry.getKey(), entry.getValue())) {
                kept.put(entry.getKey(), entry.getValue());
            }
        }
        return kept;
    }

    private static boolean isText(Map.Entry<String, Object> entry) {
        return entry.getValue() instanceof String && TEXT_KEYS.contains(entry.getKey());
    }

    @SuppressWarnings("ReferenceEquality") // Spring AI tells absent metadata by its identity.
    Generation build(Answer answer, Seals seals) {
        AssistantMessage message = raw.getOutput();
        Map<String, Object> properties = screened(message.getMetadata().entrySet(), answer);
        message.getMetadata().forEach((key, value) -> {
            if (!properties.containsKey(key)) {
                seals.put(properties, key, value);
            }
        });
        if (originalCumulative != null) {
            seals.putBeside(properties, CUMULATIVE, originalCumulative);
        }
        original.seal(properties, seals);
        ChatGenerationMetadata metadata = raw.getMetadata();
        return new Generation(
                type.forApplication(
                        message.getText() == null ? null : released.getOrDefault(content, ""),
                        properties,
                        List.copyOf(calls),
                        released.getOrDefault(field, "")),
                metadata == ChatGenerationMetadata.NULL
                        ? metadata
                        : ChatGenerationMetadata.builder()
                                .finishReason(metadata.getFinishReason())
                                .contentFilters(metadata.getContentFilters())
                                .metadata(screened(metadata.entrySet(), answer))
                                .build());
    }

    private Map<String, Object> screened(Iterable<Map.Entry<String, Object>> entries, Answer answer) {
        Map<String, Object> kept = emptied(entries);
        for (Map.Entry<String, Object> entry : entries) {
            if (isText(entry)) {
                Channel channel = channel(entry.getKey());
                kept.put(
                        entry.getKey(),
                        entry.getKey().equals(CUMULATIVE)
                                ? answer.released(channel)
                                : released.getOrDefault(channel, ""));
            }
        }
        return kept;
    }
}
