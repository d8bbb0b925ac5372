package dev.holdgate.boot;

import dev.holdgate.Intent;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.oauth2.core.ClaimAccessor;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;
import org.springframework.util.ClassUtils;

/**
 * Takes the tenant from a claim of Spring Security's authentication.
 *
 * @param web whether the application serves web requests
 */
record TenantClaim(String name, BeanFactory beans, boolean web) {
    private static final String SUBJECT = "sub";
    private static final boolean HAS_OAUTH = ClassUtils.isPresent(
            "org.springframework.security.oauth2.core.ClaimAccessor", TenantClaim.class.getClassLoader());

    /** @param servesRequest whether this is a servlet request's own thread */
    Intent fromThread(Intent intent, boolean servesRequest) {
        SecurityContextHolderStrategy holder = beans.getBeanProvider(SecurityContextHolderStrategy.class)
                .getIfUnique(SecurityContextHolder::getContextHolderStrategy);
        Authentication who = holder.getContext().getAuthentication();
        if (who == null) {
            return intent;
        }
        if (web && !servesRequest && holder.getClass().getSimpleName().matches("(Inheritable|Global).*")) {
            throw RequestIntents.unknown(
                    "this thread may have inherited its authentication from another request",
                    "Use Spring Security's default strategy, or give the executor a ContextPropagatingTaskDecorator.");
        }
        return from(who, intent);
    }

    Intent from(Authentication who, Intent intent) {
        if (!new AuthenticationTrustResolverImpl().isAuthenticated(who)) {
            return intent;
        }
        Map<?, ?> claims = Stream.of(who.getPrincipal(), who.getCredentials(), who.getDetails())
                .map(TenantClaim::claimsOf)
                .filter(found -> !found.isEmpty())
                .findFirst()
                .orElse(Map.of(SUBJECT, who.getName()));
        Object value = find(claims);
        try {
            return switch (value) {
                case null -> intent;
                case String _, Long _, Integer _ -> intent.tenant(value.toString());
                default -> throw new IllegalArgumentException();
            };
        } catch (IllegalArgumentException _) {
            throw RequestIntents.unknown(
                    "the claim '" + name + "' is not one name or whole number",
                    "Name a claim that is, or work the tenant out in an IntentCustomizer.");
        }
    }

    /** A claim's own name may have dots, as a URL does. */
    private @Nullable Object find(Map<?, ?> claims) {
        if (claims.containsKey(name)) {
            return claims.get(name);
        }
        Object node = claims;
        for (String key : name.split("\\.", -1)) {
            node = node instanceof Map<?, ?> members ? members.get(key) : null;
        }
        return node;
    }

    private static Map<?, ?> claimsOf(@Nullable Object part) {
        if (part instanceof Map<?, ?> claims) {
            return claims;
        }
        if (HAS_OAUTH && part instanceof ClaimAccessor token) {
            return token.getClaims();
        }
        return HAS_OAUTH && part instanceof OAuth2AuthenticatedPrincipal user ? user.getAttributes() : Map.of();
    }
}
