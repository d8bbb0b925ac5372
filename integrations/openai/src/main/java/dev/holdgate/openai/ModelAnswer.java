package dev.holdgate.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Refusal;
import dev.holdgate.Token;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.spi.AnswerStream.Channel;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes a model server's answer apart. Only the fields that the policy can judge are read, and the rest are dropped. */
final class ModelAnswer {
    static final int MAX_TOOL_CALLS = 128;
    static final int MAX_TOOL_CHARS = 1 << 20;

    private static final Channel THINKING = new Channel(0, Place.THINKING, "reasoning_content");
    private static final Channel REFUSAL = new Channel(0, Place.TEXT, "refusal");

    /** Takes the texts of an answer. A channel's name is the field that the client gets it in. */
    interface Texts {
        /** Returns false if it wants no more. */
        boolean write(Channel channel, String text, List<Token> tokens) throws IOException, ApiException;

        /** Is told of each piece of a tool call, which waits until it is whole. */
        void toolCallGrew(int chars) throws IOException, ApiException;

        /** Is told how many tokens the server says that it has made so far. */
        void counted(long tokens) throws IOException;
    }

    /** A call as the model has written it so far. */
    record ToolCall(StringBuilder name, StringBuilder arguments) {
        @Override
        public String toString() {
            return "ToolCall[hidden]";
        }
    }

    private final Choices choices;
    private final Channel text;
    private final boolean withLogprobs;
    private final int maxTokens;
    private final Texts texts;
    private final SortedMap<Integer, ToolCall> calls = new TreeMap<>();
    private List<ToolCall> wholeCalls = List.of();
    private int toolChars;
    private @Nullable String finishReason;
    private long promptTokens = -1;
    private long completionTokens = -1;

    ModelAnswer(Choices choices, boolean withLogprobs, int maxTokens, Texts texts) {
        this.maxTokens = maxTokens;
        this.choices = choices;
        this.text = new Channel(0, Place.TEXT, choices.textField);
        this.withLogprobs = withLogprobs;
        this.texts = texts;
    }

    /** Reads a body to its clean end, and returns false if the texts wanted no more before that. */
    boolean read(InputStream body, boolean isEventStream) throws IOException, ApiException {
        boolean done = false;
        if (isEventStream) {
            EventReader events = new EventReader(body);
            for (JsonNode event; (event = events.next()) != null; ) {
                if (!read(event, "delta")) {
                    return false;
                }
            }
            done = events.isDone();
        } else {
            JsonNode whole = Json.ofModelServer(body);
            done = whole.path("choices").path(0).isObject();
            if (!read(whole, "message")) {
                return false;
            }
        }
        if (finishReason == null && !done) {
            throw new BadAnswerException("its answer has no end");
        }
        wholeCalls = calls.values().stream().filter(this::isWhole).toList();
        return true;
    }

    private boolean read(JsonNode part, String field) throws IOException, ApiException {
        if (part.hasNonNull("error") || part.path("object").asText().equals("error")) {
            throw new BadAnswerException("it reported an error");
        }
        promptTokens = count(part.path("usage").path("prompt_tokens"), promptTokens);
        boolean wanted = readChoice(part.path("choices").path(0), field);
        long made = count(part.path("usage").path("completion_tokens"), -1);
        if (made >= 0) {
            completionTokens = made;
            texts.counted(made);
        }
        return wanted;
    }

    private boolean readChoice(JsonNode choice, String field) throws IOException, ApiException {
        if (choice.path("index").asInt() != 0) {
            return true;
        }
        String reason = textOf(choice.path("finish_reason"));
        if (reason.equals("error") || reason.equals("abort")) {
            throw new BadAnswerException("it gave the answer up");
        }
        finishReason = reason.isEmpty() ? finishReason : reason;
        List<Token> tokens = withLogprobs ? ModelTokens.of(choice.path("logprobs")) : List.of();
        if (choices == Choices.COMPLETION) {
            return write(text, choice.path(text.name()), tokens);
        }
        JsonNode message = choice.path(field);
        readCalls(message.path("tool_calls"));
        return write(
                        THINKING,
                        message.path(message.hasNonNull(THINKING.name()) ? THINKING.name() : "reasoning"),
                        List.of())
                && write(text, message.path(text.name()), tokens)
                && write(REFUSAL, message.path(REFUSAL.name()), List.of());
    }

    private boolean write(Channel channel, JsonNode piece, List<Token> tokens) throws IOException, ApiException {
        String given = textOf(piece);
        return given.isEmpty() || texts.write(channel, given, tokens);
    }

    private void readCalls(JsonNode pieces) throws IOException, ApiException {
        for (int i = 0; i < pieces.size(); i++) {
            JsonNode function = pieces.path(i).path("function");
            String name = textOf(function.path("name"));
            JsonNode given = function.path("arguments");
            String arguments = given.isObject() ? given.toString() : textOf(given);
            if (name.isEmpty() && arguments.isEmpty()) {
                continue;
            }
            ToolCall call = calls.computeIfAbsent(
                    pieces.path(i).path("index").asInt(i), _ -> new ToolCall(new StringBuilder(), new StringBuilder()));
            toolChars += name.length() + arguments.length();
            if (calls.size() > MAX_TOOL_CALLS || toolChars > MAX_TOOL_CHARS) {
                throw new BadAnswerException("it made more than " + MAX_TOOL_CALLS + " tool calls, or more than "
                        + MAX_TOOL_CHARS + " characters of them");
            }
            // Some servers say the name again with each piece.
            call.name().append(name.contentEquals(call.name()) ? "" : name);
            call.arguments().append(arguments);
            texts.toolCallGrew(name.length() + arguments.length());
        }
    }

    private static String textOf(JsonNode value) throws BadAnswerException {
        if (value.isTextual()) {
            return value.textValue();
        }
        if (value.isMissingNode() || value.isNull()) {
            return "";
        }
        throw new BadAnswerException("a field that must be text is not");
    }

    private static long count(JsonNode value, long otherwise) {
        return value.isInt() && value.intValue() >= 0 ? value.intValue() : otherwise;
    }

    /**
     * Returns whether the model itself chose where the answer ends. Some servers say {@code tool_calls} even when a limit has cut
     * a call short.
     */
    boolean endedByModel() {
        return ("stop".equals(finishReason) || "tool_calls".equals(finishReason)) && !isAtLimit() && !hasCutCall();
    }

    private boolean isAtLimit() {
        return completionTokens >= maxTokens;
    }

    private boolean hasCutCall() {
        return wholeCalls.size() < calls.size();
    }

    /** Returns one of OpenAI's words for why it ended, with {@code stop} for {@code tool_calls}. */
    String finishReason() {
        if ("length".equals(finishReason) || hasCutCall()) {
            return "length";
        }
        return "content_filter".equals(finishReason) ? "content_filter" : "stop";
    }

    /** Returns them in order, and none that was cut off. A client could otherwise get most of a secret by cutting one short. */
    List<ToolCall> toolCalls() {
        return wholeCalls;
    }

    private boolean isWhole(ToolCall call) {
        String arguments = call.arguments().toString();
        if (arguments.isBlank()) {
            return !"length".equals(finishReason) && !isAtLimit();
        }
        try {
            dev.holdgate.format.json.Json.requireValid(arguments);
            return arguments.stripLeading().startsWith("{");
        } catch (Refusal _) {
            return false;
        }
    }

    /** Returns what the server says, or -1. */
    long promptTokens() {
        return promptTokens;
    }
}
