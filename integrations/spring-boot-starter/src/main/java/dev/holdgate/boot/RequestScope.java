package dev.holdgate.boot;

import dev.holdgate.Intent;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The request that a thread now serves. A thread has one only for as long as it does so, so none is ever stale. */
sealed interface RequestScope {
    /** Its key in Reactor's context, which only ever has a {@link Settled} one. */
    String KEY = "holdgate.request";

    ThreadLocal<@Nullable RequestScope> CURRENT = new ThreadLocal<>();

    Intent intent();

    /** Makes it this thread's, or with null leaves the thread none. */
    static void enter(@Nullable RequestScope scope) {
        if (scope == null) {
            CURRENT.remove();
        } else {
            CURRENT.set(scope);
        }
    }

    /** A servlet request, on its own thread. The intent is worked out each time, since a controller may set the tenant. */
    record Live(Supplier<Intent> onThisThread) implements RequestScope {
        /** A customizer that uses Reactor would otherwise be asked again from within. */
        @Override
        public Intent intent() {
            CURRENT.remove();
            try {
                return onThisThread.get();
            } finally {
                CURRENT.set(this);
            }
        }

        /** Returns what another thread may use. A failure is kept for whoever needs the intent, and most requests do not. */
        Settled settle() {
            try {
                Intent intent = intent();
                return new Settled(() -> intent, this, Thread.currentThread());
            } catch (RuntimeException failure) {
                return new Settled(Settled.failing(failure), this, Thread.currentThread());
            }
        }
    }

    /** An intent that depends on no thread, and so can travel. It knows the live scope that it was taken from, if any. */
    record Settled(
            Supplier<Intent> anywhere,
            @Nullable Live origin,
            @Nullable Thread originThread) implements RequestScope {
        static Settled of(Supplier<Intent> anywhere) {
            return new Settled(anywhere, null, null);
        }

        static Supplier<Intent> failing(RuntimeException failure) {
            return () -> {
                throw failure;
            };
        }

        @Override
        public Intent intent() {
            return anywhere.get();
        }
    }
}
