package dev.holdgate.spi;

import dev.holdgate.Generation;
import dev.holdgate.Outcome;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Token;
import dev.holdgate.data.Internal;
import dev.holdgate.format.json.Json;
import dev.holdgate.format.pattern.Place;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An answer that a model elsewhere is making, such as a provider's. It is one act, with one receipt, however many texts and
 * tool calls it has. Open it before the model is asked, so that a request which is denied, revoked or over budget costs
 * nothing.
 *
 * <p>What is released goes to the receiver before the call that wrote it returns. Only {@link #finish} is a clean end. One
 * thread at a time writes and finishes, and any may call the other methods.
 */
@Internal
public interface AnswerStream extends AutoCloseable {
    /**
     * What the model is asked for.
     *
     * @param sampling only its {@code logprobs} and its {@code stop} are used. Stop strings are looked for after redaction.
     * @param parameters what a policy reads as {@code args}: an object of at most 1,024 characters. It is logged, so it must
     *     hold none of the prompt. Log probabilities are denied by default if it has {@code logit_bias}, a penalty that rewards repeats, or a {@code
     *     response_format} of {@code "json_schema"}.
     * @param recipient who gets the answer, for the log and the receipt, if that is known
     * @param separator what the provider's client puts between parts of one text, or empty. Matches are found with it and
     *     across it, and such a text has no log probabilities.
     */
    record Request(
            Sampling sampling, Json parameters, @Nullable String recipient, String separator) {
        /** Asks for nothing in particular. */
        public static final Request PLAIN = new Request(Sampling.random(), Json.EMPTY, null);

        /** Is for a client that adds nothing to the model's text. */
        public Request(Sampling sampling, Json parameters, @Nullable String recipient) {
            this(sampling, parameters, recipient, "");
        }
    }

    /**
     * One text of an answer. All that is written to it is screened as one, whatever comes in between.
     *
     * @param candidate which of the model's candidates it belongs to
     * @param place {@link Place#TEXT} or {@link Place#THINKING}
     * @param name tells texts of one place apart, such as an answer and a refusal
     */
    record Channel(int candidate, Place place, String name) {
        /** Checks the place. */
        public Channel {
            if (place != Place.TEXT && place != Place.THINKING) {
                throw new IllegalArgumentException("a channel is text or thinking, not " + place.key());
            }
        }

        /** Returns a candidate's answer. */
        public static Channel text(int candidate) {
            return new Channel(candidate, Place.TEXT, "");
        }

        /** Returns a candidate's thinking. */
        public static Channel thinking(int candidate) {
            return new Channel(candidate, Place.THINKING, "");
        }
    }

    /** Something released. Its {@code toString} shows none of it. The receipt's digest covers all pieces, in order. */
    sealed interface Piece {}

    /**
     * Some of a channel's text.
     *
     * @param tokens those whose text ends in it, if their log probabilities were given. Their IDs mean nothing. */
    record Text(Channel channel, String text, List<Token> tokens) implements Piece {
        @Override
        public String toString() {
            return "Text[" + text.length() + " characters]";
        }
    }

    /** A model's whole request for a tool. It counts as its ID, name and arguments, one after the other. */
    record ToolUse(int candidate, String id, String name, String arguments) implements Piece {
        @Override
        public String toString() {
            return "ToolUse[" + arguments.length() + " characters]";
        }
    }

    /** Returns the act's identifier, which names it in the evidence log. */
    String id();

    /** Returns how many alternatives are worth asking the model for, or nothing if no log probabilities can leave. */
    OptionalInt logprobs();

    /** Returns whether any content rule applies to it. If none does, the model may be left to find stop strings itself. */
    boolean hasContentRules();

    /**
     * Writes a piece of a text, which counts as at least one token. Text that could still become a match is held back.
     *
     * @param tokens the piece's tokens with their log probabilities, or none. They are dropped unless some run of them spells it.
     * @return false once the text has reached a stop string; the rest of it is then ignored
     */
    boolean write(Channel channel, String piece, List<Token> tokens) throws StreamCutException;

    /**
     * Writes a tool call, which counts as at least one token. Arguments are never edited, so one that needs a redaction is
     * withheld, and the answer goes on.
     *
     * @return why it was withheld, or nothing if it was released
     */
    Optional<Outcome.Denied> write(ToolUse call) throws StreamCutException;

    /** Raises the count of tokens to what the model says that it has made so far. A budget without room for them is used up. */
    void countTokens(long total) throws StreamCutException;

    /** Counts bytes that are taken from the model and are no text, such as the numbers of its usage. */
    void countBytes(int bytes) throws StreamCutException;

    /** Returns how many tokens have been counted. */
    long tokenCount();

    /**
     * Ends all texts of a candidate, thinking first, and releases what was held back. Nothing more may be written to them.
     *
     * @param why {@code LENGTH} for any end that the model did not choose. A tail that is most of a match is then redacted.
     * @return whether one of them ended at a stop string
     */
    boolean end(int candidate, Generation.FinishReason why) throws StreamCutException;

    /** Ends the answer cleanly. A text that is still open is ended as for {@code LENGTH}. */
    Outcome.Released finish() throws StreamCutException;

    /** Returns how the answer ends. It fails with a {@link StreamCutException}, even while nothing is being written. */
    CompletableFuture<Outcome.Released> outcome();

    /** Cuts the answer short for this reason, which is logged, unless it has ended. It does not wait. */
    void stop(Outcome.Denied why);

    /** Cuts the answer short unless it has ended, and waits for that to be recorded. It can be repeated. */
    @Override
    void close();
}
