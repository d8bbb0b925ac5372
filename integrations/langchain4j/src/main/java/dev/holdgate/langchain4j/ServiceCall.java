package dev.holdgate.langchain4j;

import dev.holdgate.Intent;
import dev.langchain4j.internal.CurrentInvocation;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.InvocationParameters;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of an AI service, with all its turns, tools and nested services. LangChain4j tells a model only the ID of the
 * invocation, so the intent is kept under that ID for as long as LangChain4j holds it.
 */
final class ServiceCall {
    private static final Map<UUID, ServiceCall> CALLS = Collections.synchronizedMap(new WeakHashMap<>());

    private final String requestId;
    private final @Nullable Intent given;
    private final Map<Supplier<Intent>, Supplier<Intent>> answers;

    /** The thread that made the call, if it waits there until the call ends, and so serves no other request meanwhile. */
    private final @Nullable Thread waiting;

    private ServiceCall(InvocationContext context, @Nullable ServiceCall outer, @Nullable Thread waiting) {
        Intent own = intentIn(context);
        this.requestId = outer == null ? context.invocationId().toString() : outer.requestId;
        this.given = own == null && outer != null ? outer.given : own;
        this.answers = outer == null ? new ConcurrentHashMap<>() : outer.answers;
        this.waiting = waiting;
    }

    /**
     * Notes a call, on the thread that makes it.
     *
     * @param used those whose suppliers are asked at once
     * @param blocks whether the service's method returns only when the call has ended
     */
    static void begin(InvocationContext context, Set<Intents> used, boolean blocks) {
        ServiceCall outer = find(context.parentInvocationId());
        boolean ownThread = context.parentInvocationId() == null || (outer != null && outer.isOnWaitingThread());
        ServiceCall call = new ServiceCall(context, outer, ownThread && blocks ? Thread.currentThread() : null);
        if (ownThread && call.given == null) {
            used.forEach(call::ask);
        }
        CALLS.putIfAbsent(context.invocationId(), call);
    }

    /** Notes a stream that is started once more, under a new ID and on any thread. */
    static void beginAgain(InvocationContext context) {
        if (find(context.invocationId()) == null) {
            CALLS.put(context.invocationId(), new ServiceCall(context, find(context.parentInvocationId()), null));
        }
    }

    static @Nullable ServiceCall current() {
        return find(CurrentInvocation.invocationId());
    }

    static @Nullable ServiceCall find(@Nullable UUID invocation) {
        return invocation == null ? null : CALLS.get(invocation);
    }

    static @Nullable Intent intentIn(@Nullable InvocationContext context) {
        InvocationParameters parameters = context == null ? null : context.invocationParameters();
        return parameters == null ? null : Intents.in(parameters.asMap());
    }

    Intent intent(Intents intents) {
        if (given != null) {
            return given;
        }
        if (!intents.readsThread()) {
            return intents.ask();
        }
        if (isOnWaitingThread()) {
            ask(intents);
        }
        Supplier<Intent> answer = answers.get(intents.source());
        return answer == null ? intents.requireCertain() : answer.get();
    }

    /** Gives an intent the call's ID, unless it names its request itself. */
    Intent identify(Intent intent) {
        return intent.request().isPresent() ? intent : intent.request(requestId);
    }

    private void ask(Intents intents) {
        if (!answers.containsKey(intents.source())) {
            answers.put(intents.source(), Intents.take(intents::ask));
        }
    }

    private boolean isOnWaitingThread() {
        return Thread.currentThread().equals(waiting);
    }
}
