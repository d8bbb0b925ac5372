package dev.holdgate.openai;

import dev.holdgate.Retry;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Shares a server's places and its memory for bodies and answers between tenants, and limits the rate of each. Any thread may call. */
final class Admission {
    /** A tenant with fewer requests than this may have another from the reserve. */
    private static final int FEW_REQUESTS = 16;

    /** So much of each body is always taken, so that large ones cannot keep the usual ones out. */
    private static final int SMALL_BODY_BYTES = 16 << 10;

    /** Reading JSON takes up to this many times its size, for a moment. */
    private static final int PARSING_FACTOR = 32;

    private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Limits limits;
    private final long maxBodiesBytes;
    private final int maxParsingKib;
    private final Semaphore parsingKib;

    // Guarded by this. The least recently seen tenant comes first.
    private final SequencedMap<String, Tenant> tenants = new LinkedHashMap<>(16, 0.75f, true);
    private int requests;
    private long bodiesBytes;

    private static final class Tenant {
        int requests;
        long bodiesBytes;

        /** When its requests so far would have been spread out at the rate. */
        long spreadNanos = System.nanoTime();
    }

    Admission(Limits limits) {
        this.limits = limits;
        long heapBytes = Runtime.getRuntime().maxMemory();
        maxBodiesBytes = Math.max(heapBytes / 16, 2L * limits.maxBodyBytes());
        maxParsingKib = (int) Math.min(Integer.MAX_VALUE, heapBytes / 4 / 1024);
        parsingKib = new Semaphore(maxParsingKib);
    }

    /** Takes a place for a request, or refuses with 429. */
    synchronized Place enter(String name) throws ApiException {
        long now = System.nanoTime();
        forgetIdle(now);
        Tenant tenant = tenants.computeIfAbsent(name, _ -> new Tenant());
        if (requests
                >= limits.maxRequests()
                        + (tenant.requests < Math.min(FEW_REQUESTS, limits.reserve()) ? limits.reserve() : 0)) {
            throw busy(limits.maxRequests() + " requests are already in flight.");
        }
        long spread = now + Math.max(0, tenant.spreadNanos - now) + BURST_NANOS / limits.requestsPerSecond();
        if (spread - now > BURST_NANOS + BURST_NANOS / 1000) {
            throw busy("The limit is " + limits.requestsPerSecond() + " requests a second.");
        }
        tenant.spreadNanos = spread;
        tenant.requests++;
        requests++;
        return new Place(tenant);
    }

    private void forgetIdle(long now) {
        for (int i = 0; i < 2 && !tenants.isEmpty(); i++) {
            Map.Entry<String, Tenant> oldest = tenants.pollFirstEntry();
            if (oldest.getValue().requests > 0 || oldest.getValue().spreadNanos - now > 0) {
                tenants.putLast(oldest.getKey(), oldest.getValue());
            }
        }
    }

    private static ApiException busy(String message) {
        return new ApiException(429, "rate_limit_exceeded", message, null, new Retry.After(Duration.ofSeconds(1)));
    }

    /** Turns a body into a request. */
    interface Parser<R> {
        R parse(Parameters body) throws ApiException;
    }

    /** Parses a body once the heap has room for that. */
    <R> R parse(byte[] body, Parser<R> parser) throws ApiException {
        int kib = (int) Math.min(maxParsingKib, (long) body.length * PARSING_FACTOR / 1024);
        boolean waits = body.length > SMALL_BODY_BYTES;
        parsingKib.acquireUninterruptibly(waits ? kib : 0);
        try {
            return parser.parse(Parameters.ofBody(body));
        } finally {
            parsingKib.release(waits ? kib : 0);
        }
    }

    /** One request's share. */
    final class Place implements Exchange.Room {
        private final Tenant tenant;
        private long keptBytes;
        private long countedBytes;
        private boolean left;

        private Place(Tenant tenant) {
            this.tenant = tenant;
        }

        /** One tenant may have half of the memory. A request counts as no more than the largest body, so a lone one always fits. */
        @Override
        public void take(long bytes) throws ApiException {
            synchronized (Admission.this) {
                keptBytes += bytes;
                long more = Math.min(keptBytes, limits.maxBodyBytes()) - SMALL_BODY_BYTES - countedBytes;
                if (more <= 0 || left) {
                    return;
                }
                if (bodiesBytes + more > maxBodiesBytes || tenant.bodiesBytes + more > maxBodiesBytes / 2) {
                    throw busy("Too many large requests are in flight.");
                }
                count(more);
            }
        }

        private void count(long bytes) {
            countedBytes += bytes;
            tenant.bodiesBytes += bytes;
            bodiesBytes += bytes;
        }

        void leave() {
            synchronized (Admission.this) {
                left = true;
                count(-countedBytes);
                tenant.requests--;
                requests--;
            }
        }
    }
}
