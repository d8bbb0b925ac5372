package dev.holdgate.boot;

import dev.holdgate.Intent;
import dev.holdgate.boot.RequestScope.Settled;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Works out a request's intent from its Reactor context, and reads no thread. */
record ReactiveIntents(RequestIntents intents, ObjectProvider<ReactiveIntentCustomizer> customizer) {
    private static final String OBSERVATION = "micrometer.observation";

    /** Returns the intent of a stream, or nothing if its context does not tell whose it is. */
    Mono<Intent> ofStream() {
        return Mono.deferContextual(context -> {
            Mono<Settled> scope = Mono.justOrEmpty(context.<Settled>getOrEmpty(RequestScope.KEY));
            if (intents.customizer() == null && (intents.reactive() || hasAuthentication(context))) {
                scope = scope.switchIfEmpty(settle(context));
            }
            return scope.map(Settled::intent);
        });
    }

    private boolean hasAuthentication(ContextView context) {
        TenantClaim claim = intents.claim();
        return claim != null && ReactiveAuthentication.isIn(context);
    }

    /** Returns the scope of the request that has this context. A failure is kept for whoever needs the intent. */
    Mono<Settled> settle(ContextView context) {
        String id = traceId(context.getOrDefault(OBSERVATION, null))
                .orElseGet(() -> UUID.randomUUID().toString());
        Supplier<Intent> base = () -> intents.base().get().request(id);
        TenantClaim claim = intents.claim();
        Mono<Settled> scope =
                (claim == null ? Mono.just(base) : ReactiveAuthentication.withTenant(claim, base)).map(Settled::of);
        return (intents.reactive() ? scope.flatMap(this::customized) : scope)
                .onErrorResume(RuntimeException.class, failure -> Mono.just(Settled.of(Settled.failing(failure))));
    }

    private Mono<Settled> customized(Settled scope) {
        return customizer
                .getObject()
                .customize(scope.intent())
                .map(intent -> Settled.of(() -> intent))
                .defaultIfEmpty(scope);
    }

    private Optional<String> traceId(@Nullable Object observation) {
        Traces traces = intents.traces();
        return traces == null ? Optional.empty() : traces.of(observation);
    }
}
