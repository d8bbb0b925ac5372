package dev.holdgate.spi.backend;

import dev.holdgate.Custody;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.sampling.Draw;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Samples tokens where the logits are, and holds the results there until the sink lets them out. Its memory is its own, so
 * it never waits for the pool. Failures are as for {@link Regions}.
 *
 * <p>One thread at a time starts steps, and neither method waits for a GPU. A row whose draw is null is not read. The
 * core has checked the tensors' types and shapes, which {@link dev.holdgate.Decoder} describes.
 */
public interface Sampler extends AutoCloseable {
    /** The most rows that the steps which are not closed may have between them. */
    int MAX_OPEN_ROWS = 1 << 19;

    /** Returns the custody of all that it samples. A tensor that would have another is misuse. */
    Custody custody();

    /** Samples each row, and writes its token to the engine's buffer, or 0 if it has none. */
    Samples sample(Tensor logits, List<@Nullable Draw> rows, Tensor nextTokens) throws Refusal;

    /**
     * Takes the engine's own tokens, with their log probabilities if there are logits.
     *
     * @param vocabularySize what a token must be less than, if there are no logits
     */
    Samples accept(Tensor tokens, @Nullable Tensor logits, int vocabularySize, List<@Nullable Draw> rows)
            throws Refusal;

    /** Frees its memory, once every step has been closed and has left the device. It does not wait, and can be repeated. */
    @Override
    void close();
}
