package dev.holdgate.boot;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome.Denied;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Works out a request's intent from the properties, the claim, the customizer and the trace. Any thread may call.
 *
 * <p>Where the application says how to find a tenant, an act is denied on a thread that may have another request's, and on one
 * that works for a request without knowing its tenant. Elsewhere, as in a scheduled job, the tenant is absent.
 *
 * @param base has the destination and the purpose, and throws if the destination is not known
 * @param reactive whether there is a {@link ReactiveIntentCustomizer}
 * @param web whether the application serves web requests
 */
record RequestIntents(
        Supplier<Intent> base,
        @Nullable TenantClaim claim,
        @Nullable Supplier<IntentCustomizer> customizer,
        boolean reactive,
        boolean web,
        @Nullable Traces traces) {
    /** Returns whether requests differ in more than their IDs. */
    boolean varies() {
        return claim != null || customizer != null || reactive;
    }

    /** Stops the application from starting, if it is not known where its models' output goes. */
    void requireDestination() {
        var _ = base.get();
    }

    /** Returns the scope of the servlet request that this thread is starting on. */
    RequestScope.Live live() {
        String id = traceId().orElseGet(() -> UUID.randomUUID().toString());
        return new RequestScope.Live(() -> fromThread(base.get().request(id), true));
    }

    /** Returns the intent if it is right on any thread, even inside Reactor's operators. */
    Optional<Intent> certain() {
        if (RequestScope.CURRENT.get() instanceof RequestScope.Settled settled) {
            return Optional.of(settled.intent());
        }
        return varies() ? Optional.empty() : Optional.of(here());
    }

    /** Returns the intent of what the application's own code is doing on this thread. */
    Intent here() {
        RequestScope scope = RequestScope.CURRENT.get();
        if (scope != null) {
            return scope.intent();
        }
        Intent intent = base.get();
        Intent found = fromThread(traceId().map(intent::request).orElse(intent), false);
        if (web && varies() && found.tenant().isEmpty() && RequestScope.takesHandedOffWork()) {
            throw unknown(
                    "this thread does work for web requests, but was not told whose, so the act would escape a revocation",
                    "Give its executor a ContextPropagatingTaskDecorator, or give the call Governed.INTENT.");
        }
        return found;
    }

    /** Is {@link #here} for a thread that may be running one of Reactor's operators, which any request's data can drive. */
    Intent hereUnlessInReactor() {
        if (StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith("reactor.core.")))) {
            throw unknown(
                    "this thread runs one of Reactor's operators, and may have another request's tenant",
                    "Call it before the pipeline, or leave spring.reactor.context-propagation at auto.");
        }
        return here();
    }

    private Intent fromThread(Intent start, boolean servesRequest) {
        Intent intent = claim == null ? start : claim.fromThread(start, servesRequest);
        return customizer == null
                ? intent
                : requireNonNull(customizer.get().customize(intent), "the IntentCustomizer returned null");
    }

    private Optional<String> traceId() {
        return traces == null ? Optional.empty() : traces.onThisThread();
    }

    /** The cause puts the remedy into a stack trace, since the message is the one for clients. */
    static NotReleasedException unknown(String reason, String remedy) {
        Denied denied = new Denied(Code.MALFORMED_ACT, "spring-boot:tenant", reason, remedy);
        return new NotReleasedException(denied, new IllegalStateException(denied.toString()));
    }
}
