package dev.holdgate;

import java.util.concurrent.CompletableFuture;

/** An act on its way to an outcome. A fault is an outcome too, so nothing here fails. Any thread may call. */
public interface Release {
    /**
     * Waits for the outcome. The act's deadlines bound the wait; an interrupt does not end it, and stays set.
     *
     * <p>The calling thread may do the act's work itself, including the write to its destination.
     */
    Outcome join();

    /**
     * Returns the outcome as a future. Its callbacks never run on a thread that other acts need, so they may block.
     * Cancelling it does not cancel the act.
     */
    CompletableFuture<Outcome> future();

    /** Returns how many bytes have been handed to the destination so far, for showing progress. */
    long deliveredBytes();
}
