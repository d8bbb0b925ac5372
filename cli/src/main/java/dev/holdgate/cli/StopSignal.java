package dev.holdgate.cli;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** While it is open, SIGINT and SIGTERM give the command a little time to end its acts and close its state. */
final class StopSignal implements AutoCloseable {
    private static final Duration TIME_TO_CLOSE = Duration.ofSeconds(15);

    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private final Thread hook = new Thread(this::raise, "holdgate-stop");
    private final CompletableFuture<Boolean> raised = new CompletableFuture<>();

    private final Duration grace;

    StopSignal() {
        this(Duration.ZERO);
    }

    /** Gives it this much longer. */
    StopSignal(Duration more) {
        grace = TIME_TO_CLOSE.plus(more);
        Runtime.getRuntime().addShutdownHook(hook);
    }

    boolean isRaised() {
        return raised.isDone();
    }

    /** Runs an action when a signal comes, or at once if one has. */
    void whenRaised(Runnable action) {
        var _ = raised.thenRunAsync(action);
    }

    @Override
    public void close() {
        closed.complete(true);
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException _) {
            // The hook has started, and the JVM now exits with the signal's status.
        }
    }

    private void raise() {
        raised.complete(true);
        closed.completeOnTimeout(false, grace.toSeconds(), TimeUnit.SECONDS).join();
    }
}
