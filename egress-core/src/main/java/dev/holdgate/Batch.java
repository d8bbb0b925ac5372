package dev.holdgate;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The acts of one batched tensor. Each has its own region, authority and outcome, and what happens to one leaves the
 * others alone. Any thread may call.
 *
 * <p>Each act counts against its own tenant's share of the pool. The pool's {@code maxWait} covers the whole batch,
 * and rows that have no room by then are denied. A producer that fails denies every row.
 */
public interface Batch {
    /** The most acts that one batch may have. */
    int MAX_ACTS = 4096;

    /** Returns an act for each of the {@link Rows}, in their order. Each can be released or cancelled by itself. */
    List<Held> acts();

    /** Returns a future that completes when Holdgate will no longer read any of the source. */
    CompletableFuture<Void> sourceReusable();

    /**
     * Releases the acts together, so that they share each launch and each write to the log. It does not wait, and
     * starts nothing new for an act whose release was already asked for.
     *
     * @return the release of each act, in order
     */
    List<Release> release();

    /** Calls {@link Held#cancel} on every act. */
    default void cancel() {
        acts().forEach(Held::cancel);
    }
}
