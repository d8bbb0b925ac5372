package dev.holdgate.openai;

import java.time.Duration;

/**
 * What a server lets its clients take.
 *
 * @param requestsPerSecond for each tenant
 * @param grace how long open answers have to finish when the server is closed
 */
record Limits(int maxRequests, int maxBodyBytes, int requestsPerSecond, Duration clientTimeout, Duration grace) {
    static final Limits DEFAULT = new Limits(256, 1 << 20, 10_000, Duration.ofSeconds(30), Duration.ofSeconds(10));

    Limits {
        if (maxRequests < 1 || maxRequests > 65_536) {
            throw new IllegalArgumentException("the most requests in flight is from 1 to 65,536, not " + maxRequests);
        }
        if (maxBodyBytes < 1 || maxBodyBytes > 16 << 20) {
            throw new IllegalArgumentException(
                    "the largest body is from 1 byte to 16 MiB, not " + maxBodyBytes + " bytes");
        }
        if (requestsPerSecond < 1 || requestsPerSecond > 1_000_000) {
            throw new IllegalArgumentException(
                    "the rate is from 1 to 1,000,000 requests a second, not " + requestsPerSecond);
        }
        if (clientTimeout.toMillis() < 1) {
            throw new IllegalArgumentException("a client's timeout is at least a millisecond, not " + clientTimeout);
        }
        if (grace.isNegative()) {
            throw new IllegalArgumentException("the time to finish cannot be negative");
        }
    }

    /** Returns how many more requests may be in flight for tenants that have few. */
    int reserve() {
        return maxRequests / 4;
    }

    int maxConnections() {
        return 8 * maxRequests;
    }
}
