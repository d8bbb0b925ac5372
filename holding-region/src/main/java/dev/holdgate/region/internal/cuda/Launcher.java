package dev.holdgate.region.internal.cuda;

import java.util.List;

/** Gives batches to a kernel. One thread at a time uses it, for one batch at a time. */
interface Launcher<T, R> {
    Fence fence();

    /** Returns how much of the work, from the front, fits one launch. */
    default int roomFor(List<T> work) {
        return Math.min(work.size(), Layouts.LAUNCH_ACTS);
    }

    /** Queues a batch that fits one launch, on the fence's stream. */
    void launch(List<T> batch);

    /** Returns the batch's results in order. The fence must have been reached. */
    List<R> collect();

    /** Launches a batch and waits for its results. */
    default List<R> run(List<T> batch) {
        fence().run(() -> launch(batch));
        return collect();
    }
}
