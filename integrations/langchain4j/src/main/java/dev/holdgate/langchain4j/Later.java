package dev.holdgate.langchain4j;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;

/** Keeps the gate's waits off the threads that complete a framework's futures. Cancelling a result withdraws its act. */
final class Later {
    /** An inherited thread-local may be another request's, and the application's continuations run on these threads. */
    private static final ThreadFactory THREADS =
            Thread.ofVirtual().inheritInheritableThreadLocals(false).factory();

    private Later() {}

    @SuppressWarnings("Interruption") // The thread is this work's own.
    static <T> CompletableFuture<T> run(Supplier<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = THREADS.newThread(() -> {
            try {
                result.complete(work.get());
            } catch (RuntimeException | Error failure) {
                result.completeExceptionally(
                        failure instanceof CompletionException wrapper
                                ? requireNonNullElse(wrapper.getCause(), wrapper)
                                : failure);
            }
        });
        thread.start();
        var _ = result.whenComplete((_, _) -> {
            if (result.isCancelled()) {
                thread.interrupt();
            }
        });
        return result;
    }

    /** Waits for a future. An interrupt cancels it. */
    static <T> T await(CompletableFuture<T> future) {
        try {
            return future.get();
        } catch (ExecutionException failed) {
            throw failed.getCause() instanceof RuntimeException unchecked
                    ? unchecked
                    : new CompletionException(failed.getCause());
        } catch (InterruptedException _) {
            future.cancel(true);
            Thread.currentThread().interrupt();
            throw new CancellationException("the wait was interrupted");
        }
    }
}
