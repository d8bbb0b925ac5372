package dev.holdgate.region.internal.host;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A loop whose turns the caller shares with any idle threads of the common pool. The caller never waits for a turn that has not
 * begun, so a busy pool only makes it slower. Unlike a parallel stream, it leaves no turn running when it throws.
 */
final class SharedLoop implements Runnable {
    private final int turns;
    private final IntConsumer turn;
    private final AtomicInteger next = new AtomicInteger();
    private final Semaphore done = new Semaphore(0);
    private volatile @Nullable Throwable failure;

    private SharedLoop(int turns, IntConsumer turn) {
        this.turns = turns;
        this.turn = turn;
    }

    /** Runs turns 0 to {@code turns - 1}, whose writes the caller then sees. They must not block. */
    static void run(int turns, IntConsumer turn) {
        SharedLoop loop = new SharedLoop(turns, turn);
        try {
            int helpers = Math.min(turns, Runtime.getRuntime().availableProcessors()) - 1;
            for (int i = 0; i < helpers; i++) {
                ForkJoinPool.commonPool().execute(loop);
            }
        } catch (RejectedExecutionException | OutOfMemoryError _) {
            // The caller takes the turns that they would have.
        }
        loop.run();
        loop.done.acquireUninterruptibly(turns);
        if (loop.failure instanceof RuntimeException thrown) {
            throw thrown;
        } else if (loop.failure instanceof Error thrown) {
            throw thrown;
        }
    }

    @Override
    public void run() {
        for (int index; (index = next.getAndIncrement()) < turns; ) {
            try {
                turn.accept(index);
            } catch (RuntimeException | Error thrown) {
                failure = thrown;
            } finally {
                done.release();
            }
        }
    }
}
