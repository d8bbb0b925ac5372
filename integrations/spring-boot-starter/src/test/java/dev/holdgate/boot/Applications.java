package dev.holdgate.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Egress;
import dev.holdgate.junit.ActRecorder;
import dev.holdgate.junit.Acts;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.oauth2.jwt.Jwt;
import reactor.core.publisher.Hooks;

/** Starts an application for a test, and closes it afterwards. */
abstract class Applications {
    static final String POLICY = """
            version: 1
            destinations: {app: {type: caller}}
            rules:
              - {name: chat, effect: allow, class: DATA_EXPORT, to: app, content: {detect: email, action: redact}}
              - {name: embeddings, effect: allow, class: ACCELERATOR_EGRESS, to: app}
              - {name: notes, effect: allow, class: MEMORY_WRITE, verb: write}
              - {name: refunds, effect: allow, class: TOOL_INVOKE, spending: {arg: amount, amount: 500, window: 1d}}
            """;

    @TempDir
    Path directory;

    ConfigurableApplicationContext context;
    private ActRecorder recorder;

    /** Only the starter, which is many times quicker to start than all that the class path has. */
    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({HoldgateAutoConfiguration.class, GovernanceAutoConfiguration.class})
    static class Starter {}

    @AfterEach
    void stop() {
        if (context != null) {
            context.close();
        }
        SecurityContextHolder.clearContext();
        Hooks.disableAutomaticContextPropagation();
    }

    void start(Consumer<GenericApplicationContext> beans, String... properties) {
        start(POLICY, beans, properties);
    }

    void start(String policy, Consumer<GenericApplicationContext> beans, String... properties) {
        run(
                new SpringApplicationBuilder(Starter.class)
                        .web(WebApplicationType.NONE)
                        .initializers(made -> beans.accept((GenericApplicationContext) made)),
                policy,
                properties);
    }

    void run(SpringApplicationBuilder application, String policy, String... properties) {
        stop();
        try {
            context = application
                    .properties(
                            "holdgate.policy=" + Files.writeString(directory.resolve("policy.yaml"), policy),
                            "holdgate.state=" + directory.resolve("state"))
                    .properties(properties)
                    .run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        recorder = ActRecorder.on(context.getBean(Egress.class));
    }

    Acts acts() {
        return recorder.acts();
    }

    /** Returns each act as its class and its tenant. */
    List<String> summary() {
        return acts().events().stream()
                .map(act -> act.consequenceClass() + " " + act.intent().tenant().orElse("-"))
                .toList();
    }

    List<String> requestIds() {
        return acts().events().stream()
                .map(act -> act.intent().request().orElseThrow())
                .distinct()
                .toList();
    }

    /** Verifies the log, and returns its acts. */
    List<ActReport> logged() {
        context.getBean(EmbeddedPed.class).checkpoint();
        List<ActReport> acts = new ArrayList<>();
        assertThat(Audit.of(directory.resolve("state")).list(acts::add)).isInstanceOf(Report.Intact.class);
        return acts;
    }

    static Authentication token(Map<String, Object> claims) {
        Jwt jwt = Jwt.withTokenValue("token")
                .header("alg", "none")
                .subject("kim")
                .claims(all -> all.putAll(claims))
                .build();
        return new TestingAuthenticationToken(jwt, "", "USER");
    }

    static void signIn(Object tenant) {
        SecurityContextHolder.getContext().setAuthentication(token(Map.of("tenant", tenant)));
    }
}
