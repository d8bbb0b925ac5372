package dev.holdgate.mcp.internal.client;

import static java.util.Objects.requireNonNull;

import dev.holdgate.mcp.internal.Gateway;
import dev.holdgate.mcp.internal.Session;
import dev.holdgate.mcp.internal.rpc.Envelope;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** A session of the listener, and the responses that are open for it. Any thread may call. */
final class Visit implements Session.Client, AutoCloseable {
    private static final int MAX_UNHEARD = 256;

    private final SequencedMap<Object, Reply> replies = new LinkedHashMap<>();
    private final Deque<String> unheard = new ArrayDeque<>();
    private final Session session;
    private @Nullable Reply listening;
    private long activeNanos = System.nanoTime();

    Visit(Gateway gateway) throws IOException {
        this.session = gateway.open(this);
    }

    /** Passes a request on, answers it, and returns whether the client stayed for that. */
    boolean ask(Envelope request, String text, Reply reply) throws Rejection {
        Object id = requireNonNull(request.id());
        synchronized (this) {
            if (replies.putIfAbsent(id, reply) != null) {
                throw new Rejection(400, "a request with this ID is open");
            }
        }
        try {
            session.fromClient(this, request, text);
            return reply.await();
        } finally {
            synchronized (this) {
                replies.remove(id, reply);
                activeNanos = System.nanoTime();
            }
        }
    }

    /** Answers a request whose client is none of the others in this visit. To leave is to cancel. */
    void askAlone(Envelope request, String text, Reply reply) {
        Session.Client alone = new Session.Client() {
            @Override
            public void hear(String message, @Nullable Object about) {
                reply.event(message);
            }

            @Override
            public void answer(@Nullable Object id, @Nullable String message) {
                reply.end(message);
            }
        };
        session.fromClient(alone, request, text);
        if (!reply.await()) {
            session.cancel(alone, request.id());
        }
    }

    void tell(Envelope envelope, String text) {
        session.fromClient(this, envelope, text);
    }

    /** Streams what is about no request, in place of any earlier such stream, until either side goes. */
    void listen(Reply reply) {
        synchronized (this) {
            Optional.ofNullable(listening).ifPresent(earlier -> earlier.end(null));
            listening = reply;
            reply.keepAlive();
            unheard.forEach(reply::event);
            unheard.clear();
        }
        var _ = reply.await();
        synchronized (this) {
            listening = reply.equals(listening) ? null : listening;
            activeNanos = System.nanoTime();
        }
    }

    /** Standard streams do not say what a message is about. On the newest request's stream, it stays before the answer. */
    @Override
    public void hear(String message, @Nullable Object about) {
        Reply reply;
        synchronized (this) {
            reply = about != null && replies.containsKey(about)
                    ? replies.get(about)
                    : replies.isEmpty() ? listening : replies.lastEntry().getValue();
            if (reply == null && unheard.size() < MAX_UNHEARD) {
                unheard.add(message);
            }
        }
        if (reply != null) {
            reply.event(message);
        }
    }

    @Override
    public void answer(@Nullable Object id, @Nullable String message) {
        Reply reply;
        synchronized (this) {
            reply = id == null ? null : replies.remove(id);
        }
        if (reply != null) {
            reply.end(message);
        }
    }

    boolean hasEnded() {
        return session.end().isDone();
    }

    synchronized boolean isIdleFor(Duration time) {
        return replies.isEmpty() && listening == null && System.nanoTime() - activeNanos > time.toNanos();
    }

    @Override
    public void close() {
        session.close();
        synchronized (this) {
            Optional.ofNullable(listening).ifPresent(reply -> reply.end(null));
        }
    }
}
