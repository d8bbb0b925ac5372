package dev.holdgate.cudaipc;

import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.Stream;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * The one stream on which an exporter zeroes all its slots. A GPU has 8 hardware queues by default, and streams that
 * share one wait for each other. Any thread may call.
 */
final class ZeroingStream implements AutoCloseable {
    /** Zeroing takes milliseconds, but may queue behind a model's work. */
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    private static final long PAUSE_NANOS = 20_000;

    private final Stream stream;
    private final LongSupplier nanos;

    ZeroingStream(Context context, LongSupplier nanos) {
        this.stream = new Stream(context, false);
        this.nanos = nanos;
    }

    /**
     * Returns once every process sees zeroes. An interrupt does not end the wait, since the work would go on.
     *
     * @throws IllegalStateException if the driver fails or does not finish
     */
    void zero(long address, long sizeBytes) {
        long startNanos = nanos.getAsLong();
        // Callers take turns, or a stream that others keep busy would never be found idle.
        synchronized (this) {
            stream.zero(address, sizeBytes);
            while (!stream.isIdle()) {
                if (nanos.getAsLong() - startNanos > DEADLINE.toNanos()) {
                    throw new IllegalStateException(
                            "the GPU did not zero the slot within " + DEADLINE.toSeconds() + " s");
                }
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }

    @Override
    public void close() {
        stream.close();
    }
}
