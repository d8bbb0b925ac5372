package dev.holdgate.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Intent;
import dev.holdgate.testkit.Site;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.oauth2.core.DefaultOAuth2AuthenticatedPrincipal;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

class TenantsTest extends Applications {
    private static final Intent BASE = Intent.to("app");
    private static final ThreadLocal<String> TENANT = new InheritableThreadLocal<>();

    private static void client(GenericApplicationContext beans) {
        beans.registerBean(StubModel.class, StubModel::new);
        beans.registerBean(ChatClient.class, () -> ChatClient.create(beans.getBean(ChatModel.class)));
    }

    private ChatClient.ChatClientRequestSpec ask() {
        return context.getBean(ChatClient.class).prompt("Hi");
    }

    private static Optional<String> tenant(String claim, Authentication who) {
        return new TenantClaim(claim, new DefaultListableBeanFactory(), true)
                .from(who, BASE)
                .tenant();
    }

    @Test
    void aClaimIsReadFromEachKindOfAuthentication() {
        Authentication opaque = new TestingAuthenticationToken(
                new DefaultOAuth2AuthenticatedPrincipal(Map.of("org", "acme"), List.of()), "", "USER");
        Authentication password = new TestingAuthenticationToken("kim", "", "USER");
        Authentication nobody =
                new AnonymousAuthenticationToken("key", "anonymous", AuthorityUtils.createAuthorityList("NONE"));

        assertThat(tenant("org", token(Map.of("org", 42L)))).hasValue("42");
        assertThat(tenant("org.id", token(Map.of("org", Map.of("id", "acme"))))).hasValue("acme");
        assertThat(tenant("https://example.org/org", token(Map.of("https://example.org/org", "acme"))))
                .hasValue("acme");
        assertThat(tenant("org", opaque)).hasValue("acme");
        assertThat(tenant("sub", password)).hasValue("kim");
        assertThat(tenant("org", password)).isEmpty();
        assertThat(tenant("org", token(Map.of()))).isEmpty();
        assertThat(tenant("sub", nobody)).isEmpty();
        assertThat(tenant("sub", new TestingAuthenticationToken("unchecked", "")))
                .isEmpty();
    }

    @Test
    void aClaimThatIsNoNameIsADenialThatDoesNotQuoteIt() {
        for (Object value : List.of("", " CANARY", "CANARY\n", List.of("CANARY"), Map.of("id", "CANARY"), 1.5, true)) {
            assertThat(Site.denial(() -> tenant("org", token(Map.of("org", value))))
                            .toString())
                    .contains("the claim 'org'")
                    .doesNotContain("CANARY");
        }
    }

    @Test
    void anAuthenticationThatAThreadMayHaveInheritedCountsOnlyOnARequestsOwn() {
        TenantClaim claim = new TenantClaim("tenant", new DefaultListableBeanFactory(), true);
        SecurityContextHolder.setStrategyName(SecurityContextHolder.MODE_INHERITABLETHREADLOCAL);
        try {
            signIn("acme");

            assertThat(claim.fromThread(BASE, true).tenant()).hasValue("acme");
            assertThat(Site.denial(() -> claim.fromThread(BASE, false)).reason())
                    .contains("inherited");
        } finally {
            SecurityContextHolder.setStrategyName(SecurityContextHolder.MODE_THREADLOCAL);
        }
    }

    @Test
    void withNoClaimAndNoBeanTheTenantIsAbsentOnAnyThread() {
        start(TenantsTest::client);
        signIn("acme");

        ask().call().content();
        Mono.fromCallable(() -> ask().call().content())
                .subscribeOn(Schedulers.boundedElastic())
                .block();

        assertThat(summary()).containsExactly("DATA_EXPORT -", "DATA_EXPORT -");
    }

    @Test
    void aStreamTakesItsTenantFromReactorsContextIfItsThreadHasNone() {
        start(TenantsTest::client, "holdgate.tenant-claim=tenant");

        for (Flux<String> answer : List.of(
                ask().stream().content(), Flux.defer(() -> ask().stream().content()))) {
            answer.contextWrite(ReactiveSecurityContextHolder.withAuthentication(token(Map.of("tenant", "acme"))))
                    .blockLast();
        }
        ask().stream().content().blockLast();

        assertThat(summary()).containsExactly("DATA_EXPORT acme", "DATA_EXPORT acme", "DATA_EXPORT -");
    }

    @Test
    void aCustomizerIsAskedOnTheCallersThreadAndNeverOnOneThatAnotherRequestHasUsed() {
        start(beans -> {
            client(beans);
            beans.registerBean(IntentCustomizer.class, () -> intent -> intent.tenant(TENANT.get()));
        });
        Scheduler shared = Schedulers.newBoundedElastic(1, 10, "shared");
        try {
            for (String tenant : List.of("first", "second")) {
                TENANT.set(tenant);
                ask().stream().content().subscribeOn(shared).blockLast();
            }
            Site.denial(() -> Mono.fromCallable(() -> ask().call().content())
                    .subscribeOn(shared)
                    .block());
            Site.denial(() -> Flux.defer(() -> ask().stream().content())
                    .subscribeOn(shared)
                    .blockLast());
        } finally {
            TENANT.remove();
            shared.dispose();
        }

        assertThatThrownBy(() -> ask().call().content()).isInstanceOf(NullPointerException.class);
        assertThat(summary()).containsExactly("DATA_EXPORT first", "DATA_EXPORT second");
        assertThat(context.getBean(StubModel.class).calls()).isEqualTo(2);
    }

    @Test
    void twoCustomizersOrOneThatWouldNeverBeAskedStopTheStart() {
        assertThatThrownBy(() -> start(beans -> {
                    beans.registerBean("one", IntentCustomizer.class, () -> intent -> intent);
                    beans.registerBean("two", IntentCustomizer.class, () -> intent -> intent);
                }))
                .hasMessageContaining("[one, two]");
        assertThatThrownBy(() -> start(beans -> beans.registerBean(ReactiveIntentCustomizer.class, () -> Mono::just)))
                .hasMessageContaining("an IntentCustomizer");
    }
}
