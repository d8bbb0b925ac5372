package dev.holdgate.langchain4j;

import dev.holdgate.Outcome;
import dev.langchain4j.data.message.AiMessage;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the act of each answer for as long as its message lives. It is no attribute of the message, since chat memory
 * would then store the digest key.
 */
final class Outcomes {
    private static final Map<Key, Outcome.Released> BY_MESSAGE = new ConcurrentHashMap<>();
    private static final ReferenceQueue<AiMessage> GONE = new ReferenceQueue<>();

    private Outcomes() {}

    static void remember(AiMessage message, Outcome.Released outcome) {
        for (Object gone = GONE.poll(); gone != null; gone = GONE.poll()) {
            BY_MESSAGE.remove((Key) gone);
        }
        BY_MESSAGE.put(new Key(message, GONE), outcome);
    }

    static Outcome.Released of(AiMessage message) {
        Outcome.Released outcome = BY_MESSAGE.get(new Key(message, null));
        if (outcome == null) {
            throw new IllegalArgumentException("no governed model made this response's message");
        }
        return outcome;
    }

    /** Compares by identity, since two tenants may be given equal messages. */
    private static final class Key extends WeakReference<AiMessage> {
        private final int hash;

        Key(AiMessage message, @Nullable ReferenceQueue<AiMessage> queue) {
            super(message, queue);
            hash = System.identityHashCode(message);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            AiMessage message = get();
            return this == other || (other instanceof Key that && message != null && that.refersTo(message));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
