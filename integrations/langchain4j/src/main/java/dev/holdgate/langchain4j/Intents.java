package dev.holdgate.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Intent;
import dev.langchain4j.internal.CurrentInvocation;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.model.chat.ChatRequestOptions;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the intent of the request that the current code serves. The application's supplier may read a thread-local, so it is
 * asked only on the thread on which the application makes the request.
 *
 * @param given the request's own intent, which counts before all others
 * @param readsThread whether {@code source} is the application's supplier
 * @param certain may be asked on any thread
 * @param isDefault whether these are a container's, which yield to the application's own
 */
record Intents(
        @Nullable Intent given,
        Supplier<Intent> source,
        boolean readsThread,
        Supplier<Optional<Intent>> certain,
        boolean isDefault) {
    /** Is bound on a thread where no supplier may be asked, to what any has answered for this request. */
    private static final ScopedValue<Map<Supplier<Intent>, Intent>> ELSEWHERE = ScopedValue.newInstance();

    private static final ScopedValue<Set<Intents>> FOUND = ScopedValue.newInstance();

    static Intents fixed(Intent intent) {
        return new Intents(null, () -> intent, false, Optional::empty, false);
    }

    static Intents asking(Supplier<Intent> supplier) {
        return new Intents(null, supplier, true, Optional::empty, false);
    }

    Intents preferring(Supplier<Optional<Intent>> anywhere) {
        return new Intents(given, () -> anywhere.get().orElseGet(source), readsThread, anywhere, isDefault);
    }

    Intents asDefault() {
        return new Intents(given, source, readsThread, certain, true);
    }

    boolean replace(Intents other) {
        return other.isDefault && !isDefault;
    }

    /** Returns the intent under {@link Governed#INTENT}, or null if there is none. */
    static @Nullable Intent in(Map<?, ?> values) {
        return switch (values.get(Governed.INTENT)) {
            case null -> null;
            case Intent intent -> intent;
            case Object other ->
                throw new IllegalArgumentException("'" + Governed.INTENT + "' must be an Intent, not a "
                        + other.getClass().getName());
        };
    }

    /** Returns these for a request with such options. They are the same object if that changes nothing. */
    Intents with(@Nullable ChatRequestOptions options) {
        Intent own = options == null || given != null ? null : in(options.listenerAttributes());
        return own == null ? this : new Intents(own, source, readsThread, certain, isDefault);
    }

    /** Returns intents that stay what they are now, on whichever thread they are asked. */
    Intents pinned() {
        return new Intents(current(), source, readsThread, certain, isDefault);
    }

    Intent current() {
        return of(ServiceCall.current(), given);
    }

    /** Returns the intent of a tool's call. An application that runs tools itself may have made the context. */
    Intent of(@Nullable InvocationContext context) {
        ServiceCall call = context == null ? null : ServiceCall.find(context.invocationId());
        return call == null ? of(ServiceCall.current(), ServiceCall.intentIn(context)) : of(call, null);
    }

    private Intent of(@Nullable ServiceCall call, @Nullable Intent own) {
        if (call != null) {
            return call.identify(own == null ? call.intent(this) : own);
        }
        if (own != null) {
            return own;
        }
        // LangChain4j has an invocation that Holdgate did not see begin, so nobody knows whose thread this is.
        if (readsThread && CurrentInvocation.invocationId() != null) {
            return requireCertain();
        }
        return ask();
    }

    /** Asks the source, unless this thread is known to be no request's own. */
    Intent ask() {
        if (!readsThread || !ELSEWHERE.isBound()) {
            return requireNonNull(source.get(), "the supplier gave no intent");
        }
        Intent known = ELSEWHERE.get().get(source);
        return known == null ? requireCertain() : known;
    }

    /** Returns the intent on a thread where the source may not be asked. */
    Intent requireCertain() {
        return certain.get()
                .orElseThrow(() -> new IllegalStateException(
                        "this request's intent is not known, and the supplier is not asked on a thread"
                                + " that other requests use: pass the intent under Governed.INTENT, in the service's InvocationParameters"
                                + " or the model's ChatRequestOptions"));
    }

    /** Takes an intent now, and returns a way to get it later. A failure is thrown only then, since no act may need it. */
    static Supplier<Intent> take(Supplier<Intent> now) {
        try {
            Intent intent = now.get();
            return () -> intent;
        } catch (RuntimeException failure) {
            return () -> {
                throw failure;
            };
        }
    }

    /** Does a request's work on a thread of its own, where whatever else is governed finds the same request. */
    <T> CompletableFuture<T> later(Intent intent, Supplier<T> work) {
        UUID invocation = CurrentInvocation.invocationId();
        return Later.run(() -> ScopedValue.where(ELSEWHERE, Map.of(source, intent))
                .call(() -> CurrentInvocation.callWithId(invocation, work)));
    }

    /** Calls the application on a client's thread. */
    static void callBack(Runnable callback) {
        ScopedValue.where(ELSEWHERE, Map.of()).run(callback);
    }

    /** Returns the intents of the governed models that some code {@linkplain #showUp reaches}, through any proxies. */
    static Set<Intents> behind(Runnable probe) {
        Set<Intents> found = new HashSet<>();
        ScopedValue.where(FOUND, found).run(probe);
        return found;
    }

    void showUp() {
        if (FOUND.isBound()) {
            FOUND.get().add(this);
        }
    }
}
