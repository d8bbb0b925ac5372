package dev.holdgate;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * Turns each step of a language model into text for its requests. One request is one act, however many tokens it has,
 * and requests of any tenant may join and leave the batch at any step.
 *
 * <p>One thread at a time calls {@code step} and {@code accept}. They never wait for a GPU, the policy, the log or a
 * receiver. Any thread may call the other methods.
 *
 * <p>A row has up to 262,144 logits. It may be padded beyond the vocabulary; such tokens can be chosen, and have no
 * text. Nor do special tokens, and bytes that are not UTF-8 become U+FFFD. A row with NaN, plus infinity or nothing to
 * choose ends that request alone.
 *
 * <p>A request pauses when its receiver is 64 tokens behind, or 16 to 32 under a budget. If the engine steps it
 * regardless, it is cut short after 1,024 tokens, or sooner in a very large batch. An engine that runs ahead learns of
 * a stop token or a stop string a few steps late, and those steps' tokens are dropped. A request whose tokens come
 * through {@code accept} uses only {@code logprobs}, {@code maxTokens} and {@code stop} of its {@link Sampling}.
 *
 * <p>A budget of bytes counts the text, four bytes for each log probability, and each alternative's bytes. A chunk that
 * does not fit uses up what is left, so the next request is denied before it reaches the model. If a reload changes a
 * request's content rules or {@code logprobs}, the tokens that are held back lose their log probabilities.
 */
public interface Decoder extends AutoCloseable {
    /** The most rows that one step may have. */
    int MAX_ROWS = 4096;

    /**
     * Opens a request whose answer goes to a subscriber, which stands for a destination of the type {@code caller}. It
     * gets chunks on a worker thread, and only as it asks for them; then {@code onComplete}, or {@code onError} with a
     * {@link StreamCutException}.
     *
     * <p>This waits for the policy's decision, so call it on the request's own thread.
     *
     * @throws StreamCutException if the request is denied
     */
    Generation open(Intent intent, Sampling sampling, Flow.Subscriber<? super Generation.Chunk> receiver)
            throws StreamCutException;

    /** Opens a request whose text alone goes to a directory, a buffer, a channel or standard output. */
    Generation open(Intent intent, Sampling sampling) throws StreamCutException;

    /**
     * Samples the next token of each request. For logits on a GPU it queues one kernel on their stream, so later work on
     * that stream may read the tokens and overwrite the logits.
     *
     * @param logits F32, F16 or BF16, of the shape {@code [batch, vocabulary]}, dense or strided
     * @param rows the request of each row, from the first. A row that is null, has ended or is left out is not read.
     * @param nextTokens I32 or I64, dense, of the shape {@code [batch]}, in the same kind of memory as the logits. Each of
     *     the rows gets its token, or 0 if it has none.
     * @throws IllegalArgumentException if a tensor is not as described, or a request is given twice or is another
     *     decoder's; nothing is then sampled
     */
    Step step(Tensor logits, List<? extends @Nullable Generation> rows, Tensor nextTokens);

    /** Samples logits that are in host memory. The array has the tokens when this returns. */
    default Step step(Tensor logits, List<? extends @Nullable Generation> rows, int[] nextTokens) {
        return step(logits, rows, Tensor.onHost(MemorySegment.ofArray(nextTokens), DType.I32, nextTokens.length));
    }

    /**
     * Takes tokens that the engine has sampled for itself. They have no log probabilities.
     *
     * @param tokens I32 or I64, dense, of the shape {@code [batch]}. One that is outside the vocabulary ends its request.
     */
    Step accept(Tensor tokens, List<? extends @Nullable Generation> rows);

    /** Takes tokens that the engine has sampled for itself, and works out their log probabilities from these logits. */
    Step accept(Tensor tokens, Tensor logits, List<? extends @Nullable Generation> rows);

    /** Takes tokens that the engine has sampled for itself on the host. */
    default Step accept(int[] tokens, List<? extends @Nullable Generation> rows) {
        return accept(Tensor.onHost(MemorySegment.ofArray(tokens), DType.I32, tokens.length), rows);
    }

    /** Cuts the open requests short, and frees its memory. It can be repeated. */
    @Override
    void close();

    /** One step's tokens, for an engine whose logits are on a GPU and that needs the tokens on the host. */
    interface Step {
        /**
         * Waits for the GPU to finish this step, and returns a row's token. There is none if the request has ended. Nor is
         * there one yet if the request is {@linkplain Generation.State#PAUSED paused}: ask again once it is running.
         */
        OptionalInt token(int row);
    }
}
