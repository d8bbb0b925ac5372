package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Refusal;
import dev.holdgate.Sampling;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** A client's request for chat or a completion, built again for a model server from the parameters that are known. */
final class RelayedRequest {
    private static final int MAX_BIASED_TOKENS = 1024;

    /** So many fit in the JSON of one answer. */
    private static final int MAX_UNSTREAMED_LOGPROBS = 20_000;

    final Choices choices;
    final Sampling sampling;

    /** The limit on tokens, if the client gave one. */
    final OptionalInt maxTokens;

    /** What the policy reads as {@code args}. */
    final dev.holdgate.format.json.Json parameters;

    /** The JSON of all that is settled before the policy is asked, without its last brace. */
    private final byte[] settled;

    private final boolean mustBeWhole;

    RelayedRequest(Choices choices, Parameters body) throws ApiException {
        this.choices = choices;
        ObjectNode request = Json.object().put("model", body.string("model"));
        if (choices == Choices.CHAT) {
            ChatPrompt.copy(body, request);
            sampling = Requests.chatSampling(body);
        } else {
            request.put("prompt", Requests.prompt(body));
            sampling = Requests.completionSampling(body);
        }
        boolean limited = body.has("max_tokens") || (choices == Choices.CHAT && body.has("max_completion_tokens"));
        maxTokens = limited ? OptionalInt.of(sampling.maxTokens()) : OptionalInt.empty();
        ObjectNode numbers = numbers(body);
        request.setAll(numbers);
        bias(body, request);
        parameters = parameters(numbers.put("stream", body.flag("stream")), request);
        // llama.cpp cannot stream log probabilities for a request that has tools.
        mustBeWhole = request.has("tools") && !body.flag("stream");
        byte[] whole = request.toString().getBytes(UTF_8);
        settled = Arrays.copyOf(whole, whole.length - 1);
    }

    /** One that the client left out stays out, so that the model server's own default holds. */
    private static ObjectNode numbers(Parameters body) throws ApiException {
        ObjectNode numbers = Json.object();
        // These have been checked as part of the sampling.
        Stream.of("temperature", "top_p")
                .filter(body::has)
                .forEach(name -> numbers.put(name, body.get(name).doubleValue()));
        Stream.of("top_k", "seed")
                .filter(body::has)
                .forEach(name -> numbers.put(name, body.get(name).longValue()));
        body.number("min_p", 0, 1).ifPresent(value -> numbers.put("min_p", value));
        for (String name : List.of("frequency_penalty", "presence_penalty")) {
            body.number(name, -2, 2).ifPresent(value -> numbers.put(name, value));
        }
        for (String name : List.of("repeat_penalty", "repetition_penalty")) {
            body.number(name, 0, 2).ifPresent(value -> numbers.put(name, value));
        }
        return numbers;
    }

    private static void bias(Parameters body, ObjectNode request) throws ApiException {
        Parameters given = body.object("logit_bias");
        ObjectNode bias = Json.object();
        for (Map.Entry<String, JsonNode> entry : body.get("logit_bias").properties()) {
            if (!entry.getKey().matches("[0-9]{1,9}") || bias.size() == MAX_BIASED_TOKENS) {
                throw body.invalid("logit_bias", "must map at most " + MAX_BIASED_TOKENS + " token IDs to numbers");
            }
            given.number(entry.getKey(), -100, 100).ifPresent(value -> bias.put(entry.getKey(), value));
        }
        if (!bias.isEmpty()) {
            request.set("logit_bias", bias);
        }
    }

    /** They are logged, so they have numbers and fixed words, and none of the client's text. */
    private dev.holdgate.format.json.Json parameters(ObjectNode known, ObjectNode request) {
        known.remove("seed");
        maxTokens.ifPresent(count -> known.put("max_tokens", count));
        Stream.of("tools", "logit_bias")
                .filter(request::has)
                .forEach(name -> known.put(name, request.get(name).size()));
        if (!sampling.stop().isEmpty()) {
            known.put("stop", sampling.stop().size());
        }
        if (request.has("response_format")) {
            known.set("response_format", request.get("response_format").get("type"));
        }
        if (request.has("reasoning_effort")) {
            known.set("reasoning_effort", request.get("reasoning_effort"));
        }
        if (request.has("tool_choice")) {
            known.put(
                    "tool_choice",
                    request.get("tool_choice").isObject()
                            ? "function"
                            : request.get("tool_choice").asText());
        }
        try {
            return dev.holdgate.format.json.Json.parse(known.toString());
        } catch (Refusal e) {
            throw new IllegalStateException("the parameters are always JSON", e);
        }
    }

    /** Returns how many tokens the prompt could have at most, with what a template and images add. */
    long maxPromptTokens() {
        return 4L * settled.length + 65_536;
    }

    /**
     * Returns the body for the model server.
     *
     * @param logprobs how many alternatives may leave, if any log probabilities may
     * @param withStop whether the model server is to look for the stop strings
     */
    byte[] body(OptionalInt logprobs, boolean withStop, ModelServer server) {
        ObjectNode rest = Json.object();
        maxTokens.ifPresent(count -> rest.put("max_tokens", count));
        if (withStop && !sampling.stop().isEmpty()) {
            sampling.stop().forEach(rest.putArray("stop")::add);
        }
        // With no alternatives, llama.cpp gives no log probabilities at all.
        logprobs.ifPresent(top -> rest.put(choices == Choices.CHAT ? "top_logprobs" : "logprobs", Math.max(1, top)));
        if (logprobs.isPresent() && choices == Choices.CHAT) {
            rest.put("logprobs", true);
        }
        // A stream can be judged as it comes and cut short at once, and need not be kept in memory.
        if (mustBeWhole && logprobs.isPresent()) {
            int fitting = MAX_UNSTREAMED_LOGPROBS / (1 + Math.max(1, logprobs.getAsInt()));
            return with(rest.put("stream", false).put("max_tokens", Math.min(fitting, maxTokens.orElse(fitting))));
        }
        ObjectNode options =
                rest.put("stream", true).putObject("stream_options").put("include_usage", true);
        if (server.countsAsItGoes()) {
            options.put("continuous_usage_stats", true);
        }
        return with(rest);
    }

    /** Returns a body whose answer is of use only for the length of the prompt. */
    byte[] bodyForUsage() {
        return with(Json.object().put("max_tokens", 1));
    }

    private byte[] with(ObjectNode rest) {
        byte[] more = rest.toString().getBytes(UTF_8);
        more[0] = ',';
        return ByteBuffer.allocate(settled.length + more.length)
                .put(settled)
                .put(more)
                .array();
    }
}
