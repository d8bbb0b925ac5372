package dev.holdgate.chat;

import dev.holdgate.NotReleasedException;
import dev.holdgate.Refusal;
import dev.holdgate.Sampling;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.AnswerStream.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds what a policy learns of a request, under the names of OpenAI's API. It has nothing of the prompt. */
public final class RequestParameters {
    /** The {@code response_format} of a request whose answer must fit a schema. */
    public static final Map<String, String> JSON_SCHEMA = Map.of("type", "json_schema");

    private static final List<String> NUMBERS = List.of(
            "temperature",
            "top_p",
            "top_k",
            "max_tokens",
            "n",
            "frequency_penalty",
            "presence_penalty",
            "repeat_penalty",
            "repetition_penalty");

    private final Map<String, Object> args = new HashMap<>();
    private int biasedTokens;
    private boolean logprobs;
    private int topLogprobs;

    /** Starts with none. */
    public RequestParameters() {}

    /** Takes a member of a request's body. It ignores one that is null, or that a policy is not told of. */
    public void put(String name, @Nullable Object value) {
        switch (value) {
            case String model when name.equals("model") -> args.put(name, model);
            case Number number when NUMBERS.contains(name) -> args.put(name, number);
            case Number top when name.equals("top_logprobs") -> topLogprobs = top.intValue();
            case Boolean asked when name.equals("logprobs") -> logprobs |= asked;
            case Map<?, ?> bias when name.equals("logit_bias") -> biasedTokens += bias.size();
            case Map<?, ?> format
            when name.equals("response_format") && "json_schema".equals(format.get("type")) ->
                args.put(name, "json_schema");
            case null, default -> {}
        }
    }

    /**
     * Returns the request to open an answer with.
     *
     * @throws NotReleasedException if a value is malformed
     */
    public Request build() {
        if (biasedTokens > 0) {
            args.put("logit_bias", biasedTokens);
        }
        Sampling sampling = logprobs
                ? Sampling.random().logprobs(Math.clamp(topLogprobs, 0, Sampling.MAX_LOGPROBS))
                : Sampling.random();
        try {
            return new Request(sampling, Json.of(args), null);
        } catch (Refusal malformed) {
            throw new NotReleasedException(malformed.denied(), null);
        }
    }
}
