package dev.holdgate;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One request's answer, which a {@link Decoder} makes a token at a time. Any thread may call. */
public interface Generation extends AutoCloseable {
    /** What the engine is to do with a request's row. */
    enum State {
        /** Give it the next step. */
        RUNNING,
        /** Leave it out for now, since its receiver is behind or it waits for new authority. Steps under way still count. */
        PAUSED,
        /** Drop the row. The last of its text may still be on its way, and {@link #outcome} says how it ends. */
        ENDED
    }

    /** Why an answer that is whole ended where it did. */
    enum FinishReason {
        /** At a stop token or a stop string. */
        STOP,
        /** At its limit on tokens, or by {@link #finish}. */
        LENGTH
    }

    /**
     * Some released text. Its {@code toString} shows none of it.
     *
     * @param tokens those whose text ends in it. One that is redacted, even in part, is left out.
     */
    record Chunk(String text, List<Token> tokens) {
        /** Copies the list. */
        public Chunk {
            tokens = List.copyOf(tokens);
        }

        @Override
        public String toString() {
            return "Chunk[" + text.length() + " characters]";
        }
    }

    /** Returns the act's identifier, which names it in the evidence log. */
    String id();

    /** Returns what the engine is to do with it now. It never waits. */
    State state();

    /** Returns how many tokens the answer has so far, with any stop token and those that are redacted. */
    long tokenCount();

    /** Returns why the answer ended, once it has arrived whole. It is known by the time of {@code onComplete}. */
    Optional<FinishReason> finishReason();

    /** Ends the answer after the steps that it has been given, as when the model's context is full. It does not wait. */
    void finish();

    /**
     * Returns how the request ends. The digest and the receipt cover its text as released, in UTF-8. It fails with a {@link
     * StreamCutException}. Its callbacks may block, and cancelling it does not cancel the request.
     */
    CompletableFuture<Outcome.Released> outcome();

    /** Cuts the request short unless it has its outcome. It does not wait, and can be repeated. */
    @Override
    void close();
}
