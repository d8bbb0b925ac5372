package dev.holdgate;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletionStage;

/** What Holdgate must wait for before it reads an output, or reuses the landing slot that it is written to. */
public sealed interface Producer {
    /** Nothing is still writing. */
    Producer FINISHED = new Finished();

    /** The type of {@link #FINISHED}. */
    record Finished() implements Producer {}

    /**
     * All work that is on a CUDA stream at the time of the call that takes this producer. The handles 0, 1 and 2 mean
     * what they mean to the driver on the calling thread. A stream that is capturing a graph is refused.
     *
     * <p>The snapshot is queued on this stream before {@code hold} returns. Later work on it may overwrite or free the
     * source, with no wait on the host. A {@link Landing} is the exception, since it goes to the next caller.
     *
     * <p>If that act is cancelled or expires, its region stays taken until the stream reaches the snapshot.
     *
     * <p>The default streams are refused if another context is current, unless a framework has named the tensor's GPU.
     * Stream 2, the per-thread one, is refused on a virtual thread. A stream of another GPU is always refused.
     *
     * <p>No kernel can read host memory that is not pinned. For such a tensor {@code hold} itself waits for the stream,
     * and denies the act after 30 seconds.
     */
    record Stream(long handle) implements Producer {}

    /**
     * A CUDA event that has been recorded. The driver counts one that never was as complete.
     *
     * <p>The event may be destroyed as soon as {@code hold} returns. Holdgate follows three unfinished events at a
     * time, so a fourth also waits for one of those.
     */
    record Event(long handle) implements Producer {}

    /** Work on the host. If it fails, the act is denied. */
    record Task(CompletionStage<?> completion) implements Producer {
        /** Refuses null. */
        public Task {
            requireNonNull(completion, "completion");
        }
    }
}
