package dev.holdgate.openai;

import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Reads each route's request. */
final class Requests {
    private static final int MAX_TEMPERATURE = 2;
    private static final int DEFAULT_COMPLETION_TOKENS = 16;

    private Requests() {}

    static ChatRequest chat(Parameters body, Intent intent) throws ApiException {
        List<Message> messages = new ArrayList<>();
        for (Parameters message : body.objects("messages")) {
            messages.add(message(message));
        }
        Sampling sampling = chatSampling(body);
        refusePenalties(body);
        // The model may always answer in words, so only a demand for a call cannot be met.
        for (Parameters tool : body.hasItems("tools") ? body.objects("tools") : List.<Parameters>of()) {
            var _ = tool.oneOf("type", "function");
        }
        body.only("tool_choice", "none", "auto");
        body.only("response_format", Map.of("type", "text"));
        body.ignore("parallel_tool_calls");
        return new ChatRequest(messages, sampling, intent.purpose(Choices.CHAT.purpose));
    }

    static CompletionRequest completion(Parameters body, Intent intent) throws ApiException {
        refusePenalties(body);
        return new CompletionRequest(
                prompt(body), completionSampling(body), intent.purpose(Choices.COMPLETION.purpose));
    }

    static String prompt(Parameters body) throws ApiException {
        List<String> prompts = body.strings("prompt");
        if (prompts.size() != 1) {
            throw body.invalid("prompt", "must be one string");
        }
        return prompts.getFirst();
    }

    /** Reads what every chat route takes, whoever answers it. */
    static Sampling chatSampling(Parameters body) throws ApiException {
        body.only("functions", List.of());
        body.only("function_call", "none", "auto");
        body.only("modalities", List.of("text"));
        body.ignore("metadata", "safety_identifier", "service_tier", "store");
        body.ignore("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention");
        OptionalInt limit = body.count("max_completion_tokens", 1, Sampling.MAX_TOKENS);
        Sampling sampling = sampling(body, limit.orElse(Sampling.MAX_TOKENS));
        if (limit.isPresent() && limit.getAsInt() != sampling.maxTokens()) {
            throw body.invalid("max_tokens", "must not differ from 'max_completion_tokens'");
        }
        int top = body.count("top_logprobs", 0, Sampling.MAX_LOGPROBS).orElse(0);
        if (top > 0 && !body.flag("logprobs")) {
            throw body.invalid("top_logprobs", "needs 'logprobs' to be true");
        }
        return body.flag("logprobs") ? sampling.logprobs(top) : sampling;
    }

    /** Reads what every completions route takes, whoever answers it. */
    static Sampling completionSampling(Parameters body) throws ApiException {
        body.only("best_of", 1);
        body.only("echo", false);
        body.only("suffix", "");
        Sampling sampling = sampling(body, DEFAULT_COMPLETION_TOKENS);
        OptionalInt top = body.count("logprobs", 0, Sampling.MAX_LOGPROBS);
        return top.isPresent() ? sampling.logprobs(top.getAsInt()) : sampling;
    }

    /** A decoder has none of these. */
    private static void refusePenalties(Parameters body) throws ApiException {
        body.only("frequency_penalty", 0);
        body.only("presence_penalty", 0);
        body.only("logit_bias", Map.of());
    }

    static EmbeddingRequest embedding(Parameters body, Intent intent) throws ApiException {
        List<String> texts = body.strings("input");
        if (texts.isEmpty() || texts.size() > EmbeddingRequest.MAX_TEXTS || texts.contains("")) {
            throw body.invalid(
                    "input", "must have 1 to " + EmbeddingRequest.MAX_TEXTS + " strings, none of them empty");
        }
        return new EmbeddingRequest(texts, body.count("dimensions", 1, Integer.MAX_VALUE), intent.purpose("embedding"));
    }

    private static Message message(Parameters message) throws ApiException {
        Message.Role role = switch (message.string("role")) {
            case "system", "developer" -> Message.Role.SYSTEM;
            case "user" -> Message.Role.USER;
            case "assistant" -> Message.Role.ASSISTANT;
            default -> throw message.invalid("role", "must be system, developer, user or assistant");
        };
        message.only("tool_calls", List.of());
        message.ignore("annotations", "content");
        message.refuseRest();
        if (!message.get("content").isArray()) {
            return new Message(role, message.string("content"));
        }
        List<String> texts = new ArrayList<>();
        for (Parameters part : message.objects("content")) {
            if (!part.string("type").equals("text")) {
                throw part.invalid("type", "must be text");
            }
            texts.add(part.string("text"));
            part.ignore("prompt_cache_breakpoint");
            part.refuseRest();
        }
        return new Message(role, String.join("\n", texts));
    }

    @SuppressWarnings("UnusedException") // Its message is passed on.
    private static Sampling sampling(Parameters body, int defaultMaxTokens) throws ApiException {
        body.only("n", 1);
        Sampling sampling = Sampling.random()
                .temperature(body.number("temperature", 0, MAX_TEMPERATURE).orElse(1))
                .topP(body.number("top_p", 0, 1).orElse(1))
                // vLLM's clients send -1 for all.
                .topK(Math.max(0, body.count("top_k", -1, Integer.MAX_VALUE).orElse(0)))
                .maxTokens(body.count("max_tokens", 1, Sampling.MAX_TOKENS).orElse(defaultMaxTokens));
        OptionalLong seed = body.whole("seed", Long.MIN_VALUE, Long.MAX_VALUE);
        if (seed.isPresent()) {
            sampling = sampling.seed(seed.getAsLong());
        }
        try {
            return body.has("stop") ? sampling.stop(body.strings("stop")) : sampling;
        } catch (IllegalArgumentException e) {
            throw body.invalid("stop", "is out of range: " + e.getMessage());
        }
    }
}
