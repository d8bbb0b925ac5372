package dev.holdgate.boot;

import dev.holdgate.Intent;
import reactor.core.publisher.Mono;

/** Is {@link IntentCustomizer} for a WebFlux application, where no thread belongs to a request. */
@FunctionalInterface
public interface ReactiveIntentCustomizer {
    /**
     * Returns the intent with this request's tenant, labels or anything else. The result is subscribed to once for each web
     * request, in its Reactor context and after the application's own filters. If it is empty, the intent stays as it is. If
     * it fails, so does whatever needs the intent.
     */
    Mono<Intent> customize(Intent intent);
}
