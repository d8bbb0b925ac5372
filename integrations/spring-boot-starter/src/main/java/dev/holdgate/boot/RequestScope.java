package dev.holdgate.boot;

import dev.holdgate.Intent;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The request that a thread now serves. A thread has one only for as long as it does so, so none is ever stale. */
sealed interface RequestScope {
    /** Its key in Reactor's context, which only ever has a {@link Settled} one. */
    String KEY = "holdgate.request";

    ThreadLocal<@Nullable RequestScope> CURRENT = new ThreadLocal<>();

    /** Whether a request started this thread, or gave it its task. It says nothing of which request, since a pool keeps its threads. */
    ThreadLocal<Boolean> HANDED_OFF = new InheritableThreadLocal<>() {
        @Override
        protected Boolean initialValue() {
            return false;
        }

        @Override
        protected Boolean childValue(Boolean parent) {
            return parent || CURRENT.get() != null;
        }
    };

    Intent intent();

    /** Returns whether this thread takes work that requests hand off, as far as that can be told. */
    static boolean takesHandedOffWork() {
        return HANDED_OFF.get() || ForkJoinPool.commonPool().equals(ForkJoinTask.getPool());
    }

    /** Makes it this thread's, or with null leaves the thread none. */
    static void enter(@Nullable RequestScope scope) {
        if (scope == null) {
            CURRENT.remove();
        } else {
            CURRENT.set(scope);
            // A thread inherits only what its parent has looked at.
            var _ = HANDED_OFF.get();
        }
    }

    /** Returns a task that knows whether a request has handed it off. */
    static Runnable marked(Runnable task) {
        boolean handedOff = CURRENT.get() != null || HANDED_OFF.get();
        return () -> {
            boolean before = HANDED_OFF.get();
            HANDED_OFF.set(handedOff);
            try {
                task.run();
            } finally {
                HANDED_OFF.set(before);
            }
        };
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
