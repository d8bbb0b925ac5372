package dev.holdgate.chat;

import dev.holdgate.Outcome;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the act of an answer for as long as the object that holds it lives: a message, or a tool's text that is returned
 * directly. A text has no metadata, and chat memory would store a digest key in a message's. Any thread may call.
 */
public final class Outcomes {
    private static final Map<Key, Outcome.Released> BY_ANSWER = new ConcurrentHashMap<>();
    private static final ReferenceQueue<Object> GONE = new ReferenceQueue<>();

    private Outcomes() {}

    /** Notes the act of this very object. */
    public static void remember(Object answer, Outcome.Released outcome) {
        for (Object gone = GONE.poll(); gone != null; gone = GONE.poll()) {
            BY_ANSWER.remove((Key) gone);
        }
        BY_ANSWER.put(new Key(answer, GONE), outcome);
    }

    /**
     * Returns the act of this very object.
     *
     * @throws IllegalArgumentException if it has none
     */
    public static Outcome.Released of(Object answer) {
        Outcome.Released outcome = BY_ANSWER.get(new Key(answer, null));
        if (outcome == null) {
            throw new IllegalArgumentException("no governed model or tool made this answer, or it has been rebuilt");
        }
        return outcome;
    }

    /** Compares by identity, since two tenants may be given equal answers. */
    private static final class Key extends WeakReference<Object> {
        private final int hash;

        Key(Object answer, @Nullable ReferenceQueue<Object> queue) {
            super(answer, queue);
            hash = System.identityHashCode(answer);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            Object answer = get();
            return this == other || (other instanceof Key that && answer != null && that.refersTo(answer));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
