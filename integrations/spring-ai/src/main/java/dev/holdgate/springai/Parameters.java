package dev.holdgate.springai;

import static java.util.Map.entry;

import dev.holdgate.chat.RequestParameters;
import dev.holdgate.spi.AnswerStream.Request;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;

/** Reads a request's {@link RequestParameters} from any provider's options. */
final class Parameters {
    /** Each is the first of these properties that the provider's options have. */
    private static final Map<String, List<String>> PROPERTIES = Map.ofEntries(
            entry("model", List.of("model")),
            entry("temperature", List.of("temperature")),
            entry("top_p", List.of("topP")),
            entry("top_k", List.of("topK")),
            entry("max_tokens", List.of("maxCompletionTokens", "maxTokens")),
            entry("n", List.of("n", "candidateCount")),
            entry("frequency_penalty", List.of("frequencyPenalty")),
            entry("presence_penalty", List.of("presencePenalty")),
            entry("logit_bias", List.of("logitBias")),
            entry("logprobs", List.of("logprobs")),
            entry("top_logprobs", List.of("topLogprobs")));

    private Parameters() {}

    static Request of(ChatOptions options) {
        BeanWrapper bean = PropertyAccessorFactory.forBeanPropertyAccess(options);
        RequestParameters parameters = new RequestParameters();
        PROPERTIES.forEach((name, properties) -> properties.stream()
                .map(property -> read(bean, property))
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(value -> parameters.put(name, value)));
        if (read(bean, "outputSchema") instanceof String schema && !schema.isBlank()) {
            parameters.put("response_format", RequestParameters.JSON_SCHEMA);
        }
        if (read(bean, "extraBody") instanceof Map<?, ?> extra) {
            extra.forEach((name, value) -> parameters.put(String.valueOf(name), value));
        }
        return parameters.build();
    }

    private static @Nullable Object read(BeanWrapper bean, String property) {
        return bean.isReadableProperty(property) ? bean.getPropertyValue(property) : null;
    }
}
