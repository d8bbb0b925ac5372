package dev.holdgate.openai;

import java.time.Duration;

/** What a server lets its clients take. */
record Limits(int maxRequests, int maxBodyBytes, Duration clientTimeout) {
    static final Limits DEFAULT = new Limits(256, 1 << 20, Duration.ofSeconds(30));

    Limits {
        if (maxRequests < 1 || maxRequests > 65_536) {
            throw new IllegalArgumentException("maxRequests is from 1 to 65,536, not " + maxRequests);
        }
        if (maxBodyBytes < 1 || maxBodyBytes > 16 << 20) {
            throw new IllegalArgumentException("maxBodyBytes is from 1 to 16 MiB, not " + maxBodyBytes);
        }
        if (clientTimeout.toMillis() < 1) {
            throw new IllegalArgumentException("clientTimeout is at least a millisecond, not " + clientTimeout);
        }
    }

    int maxConnections() {
        return 8 * maxRequests;
    }
}
