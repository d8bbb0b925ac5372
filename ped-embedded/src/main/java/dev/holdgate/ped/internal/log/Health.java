package dev.holdgate.ped.internal.log;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Whether the log can take acts. A shortage, such as a full disk or heap, lasts until the log has recovered. A broken
 * invariant lasts for good. Any thread may call, but only {@link #require} and {@link #isGood} under the journal's monitor.
 */
public final class Health {
    private final Listener listener;
    private final Runnable onShortage;
    private final Throwable notStarted = new IOException("it has not been started");
    private volatile @Nullable Throwable shortage = notStarted;
    private volatile @Nullable RuntimeException broken;

    /** Is told of changes, on any thread and under any lock but the journal's monitor. */
    public interface Listener {
        /** Records that were written may be lost. It is told of each failure, and {@code first} starts a shortage. */
        void failed(Throwable cause, boolean first);

        /** This many records are synced. If it throws, the shortage goes on. */
        void recovering(long syncedRecords) throws IOException;

        void broken(RuntimeException cause);
    }

    Health(Listener listener, Runnable onShortage) {
        this.listener = listener;
        this.onShortage = onShortage;
    }

    public boolean isGood() {
        return shortage == null && broken == null;
    }

    /** Returns null if all is well. */
    @Nullable
    String problem() {
        Throwable cause = shortage;
        if (broken != null) {
            return "the evidence log is broken: " + broken;
        }
        return cause == null ? null : "the evidence log cannot be written: " + cause;
    }

    boolean isBroken() {
        return broken != null;
    }

    /** Throws {@link UncheckedIOException} during a shortage, and {@link IllegalStateException} once broken. */
    public void require() {
        if (broken != null) {
            throw new IllegalStateException("the evidence log is broken: " + broken, broken);
        }
        Throwable cause = shortage;
        if (cause != null) {
            throw unwritable(cause);
        }
    }

    /** Starts a shortage, and returns the exception to throw. */
    public UncheckedIOException fail(IOException cause) {
        report(cause);
        return unwritable(cause);
    }

    /** Takes note of any failure of the log's own work. It needs no memory, and never throws. */
    void report(Throwable failure) {
        try {
            if (failure instanceof RuntimeException bug && !(failure instanceof UncheckedIOException)) {
                if (broken == null) {
                    broken = bug;
                    listener.broken(bug);
                }
                return;
            }
            Throwable earlier = shortage;
            boolean first = earlier == null || earlier.equals(notStarted);
            shortage = failure instanceof UncheckedIOException wrapped ? requireNonNull(wrapped.getCause()) : failure;
            onShortage.run();
            listener.failed(failure, first);
        } catch (RuntimeException | Error _) {
            // The failure is noted, and that alone keeps acts out.
        }
    }

    void recovered(long syncedRecords) throws IOException {
        listener.recovering(syncedRecords);

        shortage = null;
    }

    static UncheckedIOException unwritable(Throwable cause) {
        return new UncheckedIOException(
                "the evidence log cannot be written: " + cause,
                cause instanceof IOException io ? io : new IOException(cause));
    }
}
