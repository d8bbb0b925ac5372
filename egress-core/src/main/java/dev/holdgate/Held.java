package dev.holdgate;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * An act that waits for its release. One that is neither released nor cancelled expires, and its region is wiped. Any
 * thread may call.
 */
public interface Held {
    /**
     * Returns the act's identifier, which names it in the evidence log and names its file. If it is reduced, the new
     * act has another, {@link Outcome.Released#id}, and names this one as its parent.
     */
    String id();

    /** Returns where the output was when Holdgate took it. */
    Custody custody();

    /**
     * Returns a future that completes when Holdgate will no longer read the source, whatever the outcome. For host
     * memory that is already written, that is so by the time {@link Egress#hold} returns. Work on a {@linkplain
     * Producer.Stream producer's own stream} need not wait for it.
     */
    CompletableFuture<Void> sourceReusable();

    /**
     * Lets the act wait as ciphertext in host memory, and frees its region. The key is used only once the sink has
     * consumed the act's authority. It does not wait, and calling it again or after {@link #release} starts nothing.
     *
     * @param maxWait how long it may then wait for {@link #release} before it expires, in place of the hold timeout
     * @return gives nothing once the act is parked, or else its outcome: with no room to park, it is denied
     * @throws IllegalArgumentException unless the wait is more than zero and at most 30 days
     */
    CompletableFuture<Optional<Outcome>> park(Duration maxWait);

    /**
     * Asks for authority and, given it, delivery. It waits for nothing, and calling it again starts nothing new. Delivery
     * starts when the outcome is asked for, or else within about 10 ms.
     */
    Release release();

    /**
     * Withdraws the act. If nothing has left it ends as denied; if delivery has begun it ends as released or in doubt.
     * The outcome comes from {@link #release}.
     */
    void cancel();
}
