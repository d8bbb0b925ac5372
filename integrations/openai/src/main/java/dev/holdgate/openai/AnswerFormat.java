package dev.holdgate.openai;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Sampling;
import dev.holdgate.Token;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers one answer as OpenAI's JSON: whole, or as the events of a stream. One thread at a time calls it. */
final class AnswerFormat {
    /** An answer that is not streamed is full at either of these, since it is all kept in memory. */
    static final int MAX_WHOLE_CHARS = 1 << 20;

    static final int MAX_WHOLE_LOGPROBS = 100_000;

    /** Stands for the text in an event that is written once and used for many. */
    private static final String GAP = UUID.randomUUID().toString();

    /** How an answer ended. */
    record Ending(String finishReason, long promptTokens, long completionTokens) {}

    final Choices choices;
    private final String id;
    private final String model;
    private final long createdSeconds = Instant.now().getEpochSecond();
    private final boolean withLogprobs;
    private final boolean streamed;
    private final boolean withUsage;

    // For a stream.
    private final Map<String, String[]> aroundText = new HashMap<>();
    private StringBuilder events = new StringBuilder();
    private boolean begun;

    // For a whole answer.
    private final Map<String, StringBuilder> texts = new HashMap<>();
    private final List<Token> tokens = new ArrayList<>();
    private final ArrayNode calls = Json.MAPPER.createArrayNode();
    private int chars;
    private int logprobCount;

    private int callCount;

    AnswerFormat(Choices choices, Parameters body, Sampling sampling, String requestId) throws ApiException {
        this.choices = choices;
        id = choices.idPrefix + requestId;
        model = body.string("model");
        withLogprobs = sampling.logprobs().isPresent();
        streamed = body.flag("stream");
        Parameters options = body.object("stream_options");
        withUsage = options.flag("include_usage");
        options.only("include_obfuscation", false);
        options.refuseRest();
    }

    boolean isStreamed() {
        return streamed;
    }

    boolean showsUsage() {
        return withUsage || !streamed;
    }

    /** Adds released text under a field such as {@code content}. */
    void add(String field, String text, List<Token> given) {
        List<Token> shown = withLogprobs && !given.isEmpty()
                ? given.stream().filter(token -> token.logprob().isPresent()).toList()
                : List.of();
        if (!streamed) {
            texts.computeIfAbsent(field, _ -> new StringBuilder()).append(text);
            chars += text.length();
            tokens.addAll(shown);
            logprobCount += shown.stream()
                    .mapToInt(token -> 1 + token.alternatives().size())
                    .sum();
        } else if (withLogprobs) {
            begin().append(event(piece -> piece.put(field, text), choices.logprobs(shown), null));
        } else {
            String[] around = aroundText.computeIfAbsent(
                    field,
                    _ -> event(piece -> piece.put(field, GAP), null, null).split(GAP, 2));
            JsonStringEncoder.getInstance().quoteAsString(text, begin().append(around[0]));
            events.append(around[1]);
        }
    }

    void addToolCall(String name, String arguments) {
        ObjectNode call = Json.object()
                .put("id", "call_" + UUID.randomUUID().toString().replace("-", ""))
                .put("type", "function");
        call.putObject("function").put("name", name).put("arguments", arguments);
        if (streamed) {
            begin().append(event(piece -> piece.putArray("tool_calls").add(call.put("index", callCount)), null, null));
        } else {
            calls.add(call);
        }
        callCount++;
    }

    boolean isFull() {
        return chars >= MAX_WHOLE_CHARS || logprobCount >= MAX_WHOLE_LOGPROBS;
    }

    /** Returns about how much memory an answer that is not streamed takes at its end. */
    long keptBytes() {
        return 4L * chars + 500L * logprobCount;
    }

    int waitingChars() {
        return events.length();
    }

    /** Takes the events that have not been sent. */
    String takeEvents() {
        String taken = events.toString();
        events = new StringBuilder();
        return taken;
    }

    /** Sends all that is left of an answer that is whole. */
    void sendEnd(Exchange exchange, Ending ending) {
        if (!streamed) {
            exchange.send(whole(ending));
            return;
        }
        begin().append(event(_ -> {}, null, ending.finishReason()));
        if (withUsage) {
            ObjectNode last = head(choices.pieceObject);
            last.putArray("choices");
            events.append(event(last.set("usage", usage(ending))));
        }
        exchange.sendLastPart(Exchange.EVENTS, takeEvents() + "data: [DONE]\n\n");
    }

    /** A stream that is cut has no finish reason and no {@code [DONE]}, and OpenAI's clients raise its last event. */
    void sendFailure(Exchange exchange, Throwable failure) {
        ApiException error = ApiException.of(failure, exchange.id());
        if (begun) {
            exchange.sendLastPart(Exchange.EVENTS, takeEvents() + event(error.body()));
        } else {
            exchange.send(error);
        }
    }

    private ObjectNode whole(Ending ending) {
        ObjectNode whole = head(choices.wholeObject);
        ObjectNode message = choices.wholeOf(
                addChoice(whole, withLogprobs ? choices.logprobs(tokens) : null, ending.finishReason()));
        if (!calls.isEmpty()) {
            message.putNull(choices.textField).set("tool_calls", calls);
        }
        texts.forEach((field, text) -> message.put(field, text.toString()));
        return whole.set("usage", usage(ending));
    }

    /** A chat's first event gives the role. It has no tokens, since OpenAI's npm client would count them twice. */
    private StringBuilder begin() {
        if (!begun && choices == Choices.CHAT) {
            events.append(event(piece -> piece.put("role", "assistant").put(choices.textField, ""), null, null));
        }
        begun = true;
        return events;
    }

    private static String event(JsonNode data) {
        return "data: " + data + "\n\n";
    }

    private String event(Consumer<ObjectNode> content, @Nullable ObjectNode logprobs, @Nullable String finishReason) {
        ObjectNode piece = head(choices.pieceObject);
        content.accept(choices.pieceOf(addChoice(piece, logprobs, finishReason)));
        return event(withUsage ? piece.putNull("usage") : piece);
    }

    private ObjectNode head(String object) {
        return Json.object()
                .put("id", id)
                .put("object", object)
                .put("created", createdSeconds)
                .put("model", model);
    }

    private static ObjectNode addChoice(ObjectNode to, @Nullable ObjectNode logprobs, @Nullable String finishReason) {
        return to.putArray("choices")
                .addObject()
                .put("index", 0)
                .put("finish_reason", finishReason)
                .set("logprobs", logprobs);
    }

    private static ObjectNode usage(Ending ending) {
        return Json.object()
                .put("prompt_tokens", ending.promptTokens())
                .put("completion_tokens", ending.completionTokens())
                .put("total_tokens", ending.promptTokens() + ending.completionTokens());
    }
}
