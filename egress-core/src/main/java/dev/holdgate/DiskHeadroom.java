package dev.holdgate;

import java.time.Duration;
import java.util.Optional;

/**
 * The room that is left on the disk of a controller's evidence log. Once it is gone, every act is denied.
 *
 * @param freeBytes how much this process may still write there
 * @param logBytesPerSecond how fast the log grew over the last hour, or since the start if that is later. It counts records
 *     as they are written, and ignores what compression and archiving give back.
 */
public record DiskHeadroom(long freeBytes, double logBytesPerSecond) {
    /** Returns how long the free bytes last at that growth, or nothing if the log is not growing. */
    public Optional<Duration> timeLeft() {
        return logBytesPerSecond > 0
                ? Optional.of(Duration.ofSeconds((long) (freeBytes / logBytesPerSecond)))
                : Optional.empty();
    }
}
