package dev.holdgate.boot;

import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

/** Lets Spring MVC, Reactor and task decorators take a request's intent along to other threads. */
final class RequestScopeAccessor implements ThreadLocalAccessor<RequestScope.Settled> {
    private RequestScopeAccessor() {}

    /** It has no state, so the applications of one JVM can share it. */
    static void register() {
        ContextRegistry.getInstance().registerThreadLocalAccessor(new RequestScopeAccessor());
    }

    @Override
    public Object key() {
        return RequestScope.KEY;
    }

    @Override
    public RequestScope.@Nullable Settled getValue() {
        return switch (RequestScope.CURRENT.get()) {
            case null -> null;
            case RequestScope.Live live -> live.settle();
            // Only a value that was just taken from a live scope may put that back.
            case RequestScope.Settled settled -> RequestScope.Settled.of(settled.anywhere());
        };
    }

    @Override
    public void setValue(RequestScope.Settled value) {
        RequestScope.enter(value);
    }

    @Override
    public void setValue() {
        RequestScope.enter(null);
    }

    @Override
    public void restore(RequestScope.Settled previous) {
        RequestScope.enter(Thread.currentThread().equals(previous.originThread()) ? previous.origin() : previous);
    }
}
