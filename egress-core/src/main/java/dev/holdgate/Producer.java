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
     */
    record Stream(long handle) implements Producer {}

    /** A CUDA event that has been recorded. The driver counts one that never was as complete. */
    record Event(long handle) implements Producer {}

    /** Work on the host. If it fails, the act is denied. */
    record Task(CompletionStage<?> completion) implements Producer {
        /** Refuses null. */
        public Task {
            requireNonNull(completion, "completion");
        }
    }
}
