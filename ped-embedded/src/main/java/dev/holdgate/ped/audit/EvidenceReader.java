package dev.holdgate.ped.audit;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.EventFeed;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Follows the log of a state directory, in the owner's process or any other. It changes nothing, and goes on across
 * restarts of the owner. One thread at a time may call.
 *
 * <p>It gives out an event only when a signed checkpoint covers it, which is about a second after it happened. So the
 * event has been verified with the directory's public keys, and no crash can take it back. An act comes when it ends,
 * and one that stays open delays no other.
 */
public final class EvidenceReader implements AutoCloseable {
    private final EventFeed feed;
    private boolean closed;

    private EvidenceReader(EventFeed feed) {
        this.feed = feed;
    }

    /**
     * Starts at the oldest record that the directory and its archive still have.
     *
     * @throws StateException if the directory holds no log, or cannot be read
     */
    public static EvidenceReader open(Path stateDir) {
        return new EvidenceReader(Audit.of(stateDir).follow(null));
    }

    /**
     * Starts just after a cursor.
     *
     * @throws IllegalArgumentException if the text is not a cursor
     * @throws StateException of kind {@link StateException.Kind#ROLLED_BACK} if the log does not continue the cursor, and
     *     of kind {@link StateException.Kind#UNUSABLE} if the cursor is another log's or its segment is gone
     */
    public static EvidenceReader open(Path stateDir, String cursor) {
        return new EvidenceReader(Audit.of(stateDir).follow(requireNonNull(cursor, "cursor")));
    }

    /**
     * Returns the next event, waiting up to this long for one once it has read all that is signed.
     *
     * @throws StateException if the log is damaged, unreadable or rolled back. The reader keeps its place.
     */
    public Optional<EvidenceEvent> poll(Duration timeout) throws InterruptedException {
        if (closed) {
            throw new IllegalStateException("the reader is closed");
        }
        long startNanos = System.nanoTime();
        while (true) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            EventFeed.Event event = feed.next();
            if (event != null) {
                return Optional.of(new EvidenceEvent(event.cursor(), event.fields()));
            }
            long leftNanos = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - startNanos);
            if (!timeout.isPositive() || leftNanos <= 0) {
                return Optional.empty();
            }
            TimeUnit.NANOSECONDS.sleep(Math.min(leftNanos, EventFeed.PAUSE.toNanos()));
        }
    }

    /**
     * Returns the cursor to keep once every event so far has been handled. It is the last event's, or a later one if
     * {@link #poll} has since found none. Keeping it then stops retention from overtaking the cursor of a quiet log.
     */
    public Optional<String> cursor() {
        return Optional.ofNullable(feed.cursor());
    }

    /** Closes the file that it has open. It can be repeated. */
    @Override
    public void close() {
        closed = true;
        feed.close();
    }
}
