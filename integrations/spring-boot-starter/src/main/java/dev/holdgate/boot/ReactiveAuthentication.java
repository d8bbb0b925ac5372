package dev.holdgate.boot;

import dev.holdgate.Intent;
import java.util.function.Supplier;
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

    static Mono<Supplier<Intent>> withTenant(TenantClaim claim, Supplier<Intent> base) {
        return ReactiveSecurityContextHolder.getContext()
                .mapNotNull(SecurityContext::getAuthentication)
                .<Supplier<Intent>>map(who -> () -> claim.from(who, base.get()))
                .defaultIfEmpty(base);
    }
}
