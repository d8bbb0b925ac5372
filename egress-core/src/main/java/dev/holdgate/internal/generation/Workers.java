package dev.holdgate.internal.generation;

import dev.holdgate.internal.sink.Latch;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs tasks that are short but may block, each as soon as it is queued. While any wait, one thread is always on its way to
 * them. So a task that blocks delays no other, and a batch of quick ones wakes few threads. Any thread may call.
 */
final class Workers implements Executor {
    private final Executor threads;
    private final Latch latch;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean summoned = new AtomicBoolean();

    Workers(Executor threads, Latch latch) {
        this.threads = threads;
        this.latch = latch;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        summon();
    }

    /** Makes sure that a thread comes for any waiting task. If none can be started, the next call tries again. */
    void summon() {
        if (!tasks.isEmpty() && !summoned.get() && summoned.compareAndSet(false, true)) {
            try {
                threads.execute(this::work);
            } catch (OutOfMemoryError _) {
                summoned.set(false);
                latch.noteShortage();
            }
        }
    }

    private void work() {
        summoned.set(false);
        for (Runnable task; (task = tasks.poll()) != null; ) {
            summon();
            task.run();
            Thread.interrupted(); // One request's receiver must not interrupt the next.
        }
    }
}
