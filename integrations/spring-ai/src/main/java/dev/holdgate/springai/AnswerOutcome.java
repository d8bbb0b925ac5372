package dev.holdgate.springai;

import dev.holdgate.Outcome;
import dev.holdgate.chat.Answer;
import java.util.concurrent.CompletableFuture;
import org.springframework.ai.chat.model.ChatResponse;

/** How an answer ends, in its responses' metadata. It has no properties, so a serialised response has no digest key. */
final class AnswerOutcome {
    static final String KEY = "holdgate.outcome";

    private final CompletableFuture<Outcome.Released> outcome;

    AnswerOutcome(Answer answer) {
        outcome = answer.outcome();
    }

    static CompletableFuture<Outcome.Released> of(ChatResponse response) {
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
