package dev.holdgate.springai;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Outcome;
import dev.holdgate.chat.Answer;
import dev.holdgate.chat.Outcomes;
import java.util.concurrent.CompletableFuture;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.model.tool.ToolExecutionResult;

/** How an answer ends, in its responses' metadata. It has no properties, so a serialised response has no digest key. */
final class AnswerOutcome {
    static final String KEY = "holdgate.outcome";

    private final CompletableFuture<Outcome.Released> outcome;

    AnswerOutcome(Answer answer) {
        outcome = answer.outcome();
    }

    static CompletableFuture<Outcome.Released> of(ChatResponse response) {
        // The tool loop builds such a response from the tool's text, and from the metadata of the answer that called
        // the tool.
        Generation first = response.getResult();
        if (first != null
                && ToolExecutionResult.FINISH_REASON.equals(first.getMetadata().getFinishReason())) {
            return CompletableFuture.completedFuture(
                    Outcomes.of(requireNonNullElse(first.getOutput().getText(), "")));
        }
        Object found = response.getMetadata().get(KEY);
        if (found instanceof AnswerOutcome given) {
            return given.outcome.copy();
        }
        throw new IllegalArgumentException("the response is not from a governed model, or has lost its metadata");
    }

    @Override
    public String toString() {
        return "AnswerOutcome";
    }
}
