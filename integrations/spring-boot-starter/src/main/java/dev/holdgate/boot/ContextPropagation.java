package dev.holdgate.boot;

import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Hooks;

/**
 * Has Reactor restore a request's intent inside its operators. That is where retrieval calls an embedding model, and where
 * a WebFlux application makes its blocking calls.
 */
record ContextPropagation(Environment environment) {
    /** It holds for the whole JVM, so it waits until something is governed, and yields to the application's own setting. */
    void enable() {
        ClassLoader loader = ContextPropagation.class.getClassLoader();
        if (!ClassUtils.isPresent("io.micrometer.context.ContextRegistry", loader)) {
            return;
        }
        RequestScopeAccessor.register();
        if (ClassUtils.isPresent("reactor.core.publisher.Hooks", loader)
                && !environment.containsProperty("spring.reactor.context-propagation")) {
            Hooks.enableAutomaticContextPropagation();
        }
    }
}
