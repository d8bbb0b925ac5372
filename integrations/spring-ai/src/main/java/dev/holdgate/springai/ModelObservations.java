package dev.holdgate.springai;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.observation.ChatModelObservationContext;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.util.ReflectionUtils;

/**
 * Takes the output out of a model's own observations, which are made before the gate and would give it to logs and traces.
 * Their usage and finish reasons stay.
 */
final class ModelObservations {
    private static final Set<ObservationRegistry> FILTERED =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private ModelObservations() {}

    /** Tells a governed model's observations from those of others with the same registry. */
    static final class GovernedPrompt extends Prompt {
        GovernedPrompt(List<Message> messages, ChatOptions options) {
            super(messages, options);
        }
    }

    /** No model has a method that gives its registry. */
    static void hideOutputOf(ChatModel model) {
        ReflectionUtils.doWithFields(
                model.getClass(),
                field -> {
                    if (field.get(model) instanceof ObservationRegistry registry && FILTERED.add(registry)) {
                        registry.observationConfig().observationFilter(ModelObservations::withoutOutput);
                    }
                },
                field -> field.getType() == ObservationRegistry.class && field.trySetAccessible());
    }

    private static Observation.Context withoutOutput(Observation.Context context) {
        if (context instanceof ChatModelObservationContext chat
                && chat.getRequest() instanceof GovernedPrompt
                && chat.getResponse() != null) {
            ChatResponse raw = chat.getResponse();
            List<Generation> reasons = raw.getResults().stream()
                    .map(generation -> new Generation(
                            new AssistantMessage(""),
                            ChatGenerationMetadata.builder()
                                    .finishReason(generation.getMetadata().getFinishReason())
                                    .build()))
                    .toList();
            chat.setResponse(new ChatResponse(
                    reasons, PlainMetadata.of(raw.getMetadata()).build()));
        }
        return context;
    }
}
