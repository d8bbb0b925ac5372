package dev.holdgate.spi.backend;

import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.sampling.Sample;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One step's results, where the engine cannot address them. Any thread may call, and several at once for different rows. */
public interface Samples extends AutoCloseable {
    /**
     * Returns each row's first measurement, or null for one that had no draw. The precision is that of its log probabilities.
     * It completes, well or badly, once the device has finished the step, perhaps on a thread that must not block.
     */
    CompletableFuture<List<@Nullable Measurement>> measured();

    /**
     * Measures rows afresh, all in one launch, and waits for that. It copies to private host memory only the very bytes that it
     * hashed, of a row that matches its permit. Nothing of any other row crosses. Each row is asked for at most once.
     *
     * @return a sample for each permit, or null if the row has changed
     */
    List<@Nullable Sample> copyOut(List<RowPermit> permits);

    /** Wipes the results, once the device has finished with them. It does not wait, and is called once. */
    @Override
    void close();

    /**
     * The sink's leave to copy one row.
     *
     * @param logprobs whether they may cross too, or the token alone
     */
    record RowPermit(int row, Measurement expected, boolean logprobs) {}
}
