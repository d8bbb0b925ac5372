package dev.holdgate.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Egress;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.ScriptedProvider;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.support.GenericApplicationContext;
import reactor.core.publisher.Mono;

/** Runs a whole application, with Spring Security and OpenAI's real client, on each web stack. */
class WebApplicationTest extends Applications {
    private static final List<String> TENANTS = List.of("acme", "globex", "hooli", "initech", "wonka");
    private static final int STREAMS = 50;

    /** Each tenant has a mark of its own, so an answer shows whose rule it went through. */
    private static final String TENANTS_POLICY = """
            version: 1
            destinations: {app: {type: caller}}
            rules:
              - {name: refunds, effect: allow, class: TOOL_INVOKE, spending: {arg: amount, amount: 500, per: tenant, window: 1d}}
              - {name: trial, effect: allow, class: DATA_EXPORT, to: app, tenant: trial, budget: {acts: 1, window: 1h}}
              - {name: strict, effect: allow, class: DATA_EXPORT, to: app, tenant: strict, content: {detect: email, action: deny}}
              - {name: labelled, effect: allow, class: DATA_EXPORT, to: app, tenant: guest, labels: {tier: free}}
            """
            + TENANTS.stream()
                    .map(tenant -> ("  - {name: T, effect: allow, class: DATA_EXPORT, to: app, tenant: T,"
                                    + " content: {detect: email, action: redact, mark: <T>}}\n")
                            .replaceAll("\\bT\\b", tenant))
                    .collect(joining());

    @AutoClose
    private ScriptedProvider provider;

    @AutoClose
    private ChatUsers users;

    private final CountDownLatch allOpen = new CountDownLatch(STREAMS);

    /** No first turn ends until all have begun. */
    private Script answer(ScriptedProvider.Request request) {
        JsonNode last = request.json().path("messages").valueStream().toList().getLast();
        if (last.path("content").asText().startsWith("Refund")) {
            allOpen.countDown();
            return new Script().pause(allOpen).tool("refund", "{\"amount\":", "100}");
        }
        return new Script().text("Ask ", "kim@exa", "mple.org", ".");
    }

    private CompletableFuture<HttpResponse<String>> ask(
            String route, String tenant, String conversation, String question) {
        return users.ask(context, route, tenant, conversation, question);
    }

    private HttpResponse<String> greet(String route, String tenant) {
        return ask(route, tenant, "other", "Hi").join();
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void manyTenantsShareOneClientAndEachDenialHasItsStatus(WebApplicationType stack) throws Exception {
        provider = new ScriptedProvider();
        provider.answerWith(this::answer);
        users = new ChatUsers();
        SpringApplicationBuilder application = new SpringApplicationBuilder(ChatApplication.class).web(stack);
        if (stack == WebApplicationType.REACTIVE) {
            application.initializers(beans -> ((GenericApplicationContext) beans)
                    .registerBean(
                            ReactiveIntentCustomizer.class, () -> intent -> Mono.just(intent.label("tier", "free"))));
        }
        run(
                application,
                TENANTS_POLICY,
                "holdgate.tenant-claim=org",
                "model=openai",
                "spring.ai.openai.base-url=" + provider.url(),
                "spring.ai.openai.api-key=key",
                users.trusted(directory));

        fiftyStreamsAreEachLoggedUnderTheirOwnTenantAndTrace();
        memoryHasOnlyWhatWasReleased();
        aRequestOnASharedThreadKeepsItsTenant();
        workThatIsHandedOffHasItsTenantOrIsDenied();
        aRevokedTenantGets403AndNeverReachesTheProvider();
        aMalformedClaimIsInTheApplicationsLog();
        aSpentBudgetGets429();
        aStreamThatIsCutAfterItsStartIsBrokenOff();
        assertThat(greet("stream", "guest").statusCode()).isEqualTo(stack == WebApplicationType.REACTIVE ? 200 : 403);
        aControllerThatIsNotReadyGets503();
    }

    private void fiftyStreamsAreEachLoggedUnderTheirOwnTenantAndTrace() {
        Map<String, CompletableFuture<HttpResponse<String>>> answers = new LinkedHashMap<>();
        for (int i = 0; i < STREAMS; i++) {
            String tenant = TENANTS.get(i % TENANTS.size());
            answers.put(tenant + "-" + i, ask("stream", tenant, tenant + "-" + i, "Refund me"));
        }
        answers.forEach((conversation, answer) ->
                assertThat(ChatUsers.text(answer.join())).isEqualTo("Ask <" + tenantOf(conversation) + ">."));

        Map<String, List<ActReport>> byRequest = logged().stream()
                .collect(groupingBy(act -> act.descriptor().intent().request().orElseThrow()));
        assertThat(byRequest).hasSize(STREAMS);
        for (String conversation : answers.keySet()) {
            assertThat(byRequest.get(ChatUsers.trace(conversation)))
                    .allSatisfy(act ->
                            assertThat(act.descriptor().intent().tenant()).hasValue(tenantOf(conversation)))
                    .map(act -> act.descriptor().subject().consequence().name())
                    .containsExactly("DATA_EXPORT", "TOOL_INVOKE", "DATA_EXPORT");
        }
        TENANTS.forEach(tenant -> acts().ofTenant(tenant).assertReleased(25).assertDeniedBy(5, "refunds"));
        assertThat(context.getBean(ChatApplication.class).refunds.made).hasSize(25);
    }

    private static String tenantOf(String conversation) {
        return conversation.replaceFirst("-.*", "");
    }

    private void memoryHasOnlyWhatWasReleased() {
        ask("stream", "acme", "acme-0", "Who?").join();

        assertThat(provider.requests().getLast().body())
                .contains("Refund me", "Ask <acme>.")
                .doesNotContain("kim@");
        assertThat(context.getBean(ChatMemory.class).get("globex-1").toString())
                .contains("<globex>")
                .doesNotContain("kim@");
    }

    private void workThatIsHandedOffHasItsTenantOrIsDenied() {
        for (String executor : List.of("boot", "common", "new")) {
            assertThat(greet("handed/" + executor, "acme").body()).contains("was not told whose");
        }
        assertThat(greet("handed/propagating", "acme").body()).isEqualTo("Ask <acme>.");
    }

    private void aRequestOnASharedThreadKeepsItsTenant() {
        for (String tenant : TENANTS) {
            assertThat(greet("later", tenant).body()).isEqualTo("Ask <" + tenant + ">.");
        }
    }

    private void aRevokedTenantGets403AndNeverReachesTheProvider() throws Exception {
        context.getBean(EmbeddedPed.class).revoke(Revocation.tenant("hooli"));
        int asked = provider.requests().size();

        for (String route : List.of("stream", "later")) {
            assertThat(problem(greet(route, "hooli"), 403))
                    .containsEntry("code", "EF-031")
                    .containsKey("act");
            problem(greet(route, "stranger"), 403);
            problem(greet(route, " malformed"), 403);
        }
        assertThat(provider.requests()).hasSize(asked);
    }

    private void aMalformedClaimIsInTheApplicationsLog() {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        StreamHandler handler = new StreamHandler(log, new SimpleFormatter());
        Logger logger = Logger.getLogger(Problem.class.getName());
        logger.setLevel(Level.WARNING);
        logger.addHandler(handler);

        greet("stream", " malformed");
        greet("stream", "stranger");

        logger.removeHandler(handler);
        handler.close();
        assertThat(log.toString(UTF_8))
                .containsOnlyOnce("Holdgate refused")
                .contains("the claim 'org'")
                .doesNotContain("malformed");
    }

    private void aSpentBudgetGets429() throws Exception {
        assertThat(greet("stream", "trial").statusCode()).isEqualTo(200);

        HttpResponse<String> second = greet("stream", "trial");

        assertThat(problem(second, 429)).containsEntry("code", "EF-012");
        assertThat(second.headers().firstValueAsLong("Retry-After").orElseThrow())
                .isBetween(3000L, 4000L);
    }

    private void aStreamThatIsCutAfterItsStartIsBrokenOff() {
        CountDownLatch received = new CountDownLatch(1);
        provider.willSay(new Script().text("Well, ", "now, ").pause(received).text("ask kim@example.org."));

        assertThatThrownBy(() -> users.ask(context, "stream", "strict", "cut", "Hi", received::countDown)
                        .join())
                .hasCauseInstanceOf(IOException.class);
    }

    private void aControllerThatIsNotReadyGets503() throws Exception {
        context.getBean(Egress.class).close();

        problem(greet("stream", "acme"), 503);
        if (context.containsBean("dispatcherServlet")) {
            problem(greet("call", "acme"), 503);
        }
    }

    private static Map<String, Object> problem(HttpResponse<String> response, long status) throws Exception {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        assertThat(response.headers().allValues("Content-Type")).containsExactly("application/problem+json");
        assertThat(response.headers().allValues("X-Content-Type-Options")).containsExactly("nosniff");
        assertThat(response.body()).doesNotContain(TENANTS).doesNotContain("trial", "stranger", "rule");
        Map<String, Object> members = Json.parse(response.body()).members();
        assertThat(members).containsEntry("status", status).containsKeys("title", "detail");
        return members;
    }
}
