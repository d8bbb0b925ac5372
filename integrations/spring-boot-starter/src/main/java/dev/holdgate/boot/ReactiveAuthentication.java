package dev.holdgate.boot;

import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Spring Security's authentication in Reactor's context. It is apart so that neither library needs the other. */
final class ReactiveAuthentication {
    private ReactiveAuthentication() {}

    static boolean isIn(ContextView context) {
        return context.hasKey(SecurityContext.class);
    }

    static Mono<Authentication> current() {
        return ReactiveSecurityContextHolder.getContext().mapNotNull(SecurityContext::getAuthentication);
    }
}
