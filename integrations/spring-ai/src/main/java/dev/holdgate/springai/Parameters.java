package dev.holdgate.springai;

import dev.holdgate.NotReleasedException;
import dev.holdgate.Refusal;
import dev.holdgate.Sampling;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.AnswerStream.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;

/** What a policy learns of a request's options, under the names of OpenAI's API. */
final class Parameters {
    /** Each is the first of these properties that the provider's options have. */
    private static final Map<String, List<String>> PROPERTIES = Map.of(
            "model", List.of("model"),
            "temperature", List.of("temperature"),
            "top_p", List.of("topP"),
            "top_k", List.of("topK"),
            "max_tokens", List.of("maxCompletionTokens", "maxTokens"),
            "n", List.of("n", "candidateCount"));

    private Parameters() {}

    static Request of(ChatOptions options) {
        BeanWrapper bean = PropertyAccessorFactory.forBeanPropertyAccess(options);
        Map<String, Object> parameters = new HashMap<>();
        PROPERTIES.forEach((name, properties) -> properties.stream()
                .map(property -> read(bean, property))
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(value -> parameters.put(name, value)));
        if (read(bean, "logitBias") instanceof Map<?, ?> bias && !bias.isEmpty()) {
            parameters.put("logit_bias", bias.size());
        }
        Sampling sampling = Sampling.random();
        if (Boolean.TRUE.equals(read(bean, "logprobs"))) {
            int top = read(bean, "topLogprobs") instanceof Integer asked ? asked : 0;
            sampling = sampling.logprobs(Math.clamp(top, 0, Sampling.MAX_LOGPROBS));
        }
        try {
            return new Request(sampling, Json.of(parameters), null);
        } catch (Refusal refusal) {
            throw new NotReleasedException(refusal.denied(), refusal);
        }
    }

    private static @Nullable Object read(BeanWrapper bean, String property) {
        return bean.isReadableProperty(property) ? bean.getPropertyValue(property) : null;
    }
}
