package dev.holdgate.pack;

import java.time.Duration;

/** A moment on the monotonic clock. */
record Deadline(long nanos) {
    static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + wait.toNanos());
    }

    boolean hasPassed() {
        return System.nanoTime() - nanos >= 0;
    }

    Deadline orSooner(Deadline other) {
        return nanos - other.nanos < 0 ? this : other;
    }
}
