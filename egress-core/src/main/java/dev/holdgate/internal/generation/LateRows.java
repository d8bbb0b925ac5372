package dev.holdgate.internal.generation;

import dev.holdgate.format.sampling.Sample;
import dev.holdgate.spi.backend.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Copies the rows of one step whose requests had first to wait. After a reload or a revocation that is all of them, so each
 * waits briefly for the others, and they share a launch. Their requests' workers call it.
 */
final class LateRows {
    private final Samples samples;
    private final long maxWaitNanos;

    // Guarded by this.
    private int expected;
    private Batch gathering = new Batch();

    private static final class Batch {
        final List<Samples.RowPermit> permits = new ArrayList<>();
        final CompletableFuture<Boolean> full = new CompletableFuture<>();
        final CompletableFuture<List<@Nullable Sample>> copied = new CompletableFuture<>();
    }

    LateRows(Samples samples, long maxWaitNanos) {
        this.samples = samples;
        this.maxWaitNanos = maxWaitNanos;
    }

    /** Is told that a row will come to {@link #copyOut} or be dropped. */
    synchronized void expect() {
        expected++;
    }

    /** Is told that one will not come after all. */
    synchronized void drop() {
        if (--expected == 0 && !gathering.permits.isEmpty()) {
            gathering.full.complete(true);
        }
    }

    /** The first row of a batch waits for it to fill, and makes the copy for all. It returns null if the row has changed. */
    @Nullable
    Sample copyOut(Samples.RowPermit permit) {
        Batch batch;
        int place;
        synchronized (this) {
            batch = gathering;
            place = batch.permits.size();
            batch.permits.add(permit);
            drop();
        }
        if (place == 0) {
            try {
                if (maxWaitNanos > 0) {
                    batch.full
                            .completeOnTimeout(true, maxWaitNanos, TimeUnit.NANOSECONDS)
                            .join();
                }
                synchronized (this) {
                    gathering = new Batch();
                }
                batch.copied.complete(samples.copyOut(batch.permits));
            } catch (RuntimeException | Error thrown) {
                batch.copied.completeExceptionally(thrown);
            }
        }
        return batch.copied.join().get(place);
    }
}
