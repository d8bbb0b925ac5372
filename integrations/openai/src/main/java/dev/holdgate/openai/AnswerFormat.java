package dev.holdgate.openai;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Generation;
import dev.holdgate.Sampling;
import dev.holdgate.Token;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one answer as OpenAI's JSON: whole, or as the events of a stream. */
final class AnswerFormat {
    private final Choices choices;
    private final String id;
    private final String model;
    private final long createdSeconds = Instant.now().getEpochSecond();
    private final boolean withLogprobs;
    private final boolean streamed;
    private final boolean withUsage;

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

    /** Returns those of a chunk's tokens that the client is to see. */
    List<Token> shown(Generation.Chunk chunk) {
        return chunk.tokens().stream()
                .filter(token -> withLogprobs && token.logprob().isPresent())
                .toList();
    }

    ObjectNode whole(String text, List<Token> tokens, Answer answer) {
        ObjectNode whole = head(choices.wholeObject);
        choices.putWhole(addChoice(whole, withLogprobs ? choices.logprobs(tokens) : null, finishReason(answer)), text);
        return whole.set("usage", usage(answer));
    }

    /** Returns the event that gives the role. It has no tokens, since OpenAI's npm client would count them twice. */
    String opening() {
        return choices == Choices.CHAT ? event("", null, null, true) : "";
    }

    String piece(String text, List<Token> tokens) {
        return event(text, withLogprobs ? choices.logprobs(tokens) : null, null, false);
    }

    String ending(Answer answer) {
        String events = event("", null, finishReason(answer), false);
        if (withUsage) {
            ObjectNode last = head(choices.pieceObject);
            last.putArray("choices");
            events += event(last.set("usage", usage(answer)));
        }
        return events + "data: [DONE]\n\n";
    }

    static String event(JsonNode data) {
        return "data: " + data + "\n\n";
    }

    private String event(String text, @Nullable ObjectNode logprobs, @Nullable String finishReason, boolean first) {
        ObjectNode piece = head(choices.pieceObject);
        choices.putPiece(addChoice(piece, logprobs, finishReason), text, first);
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

    private static String finishReason(Answer answer) {
        return switch (answer.generation().finishReason().orElseThrow()) {
            case STOP -> "stop";
            case LENGTH -> "length";
        };
    }

    private static ObjectNode usage(Answer answer) {
        long generated = answer.generation().tokenCount();
        return Json.object()
                .put("prompt_tokens", answer.promptTokens())
                .put("completion_tokens", generated)
                .put("total_tokens", answer.promptTokens() + generated);
    }
}
