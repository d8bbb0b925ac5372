package dev.holdgate.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Released;
import dev.holdgate.Tensor;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.testkit.Site;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

class HoldgateAutoConfigurationTest {
    private static final ByteBuffer INBOX = ByteBuffer.allocate(64);

    @TempDir
    private Path directory;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {
        @Bean
        Destination inbox() {
            return Destination.buffer(INBOX);
        }
    }

    private ConfigurableApplicationContext start(String... properties) {
        return start(Applications.Starter.class, properties);
    }

    private ConfigurableApplicationContext start(Class<?> application, String... properties) {
        return new SpringApplicationBuilder(application)
                .web(WebApplicationType.NONE)
                .properties(
                        "spring.main.banner-mode=off",
                        "logging.level.root=off",
                        "holdgate.state=" + directory.resolve("state"))
                .properties(properties)
                .run();
    }

    private String policy(String text) throws IOException {
        return "holdgate.policy=" + Files.writeString(directory.resolve("policy.yaml"), text);
    }

    @Test
    void itGivesAControllerWithHealthAndMetricsAndClosesIt() throws IOException {
        String policy = policy("""
                version: 1
                destinations: {inbox: {type: buffer}}
                rules: [{name: all, effect: allow, class: ACCELERATOR_EGRESS, to: inbox}]
                """);
        Egress egress;
        HealthIndicator health;
        try (ConfigurableApplicationContext context = start(
                Application.class,
                policy,
                "holdgate.pool-capacity=2MB",
                "holdgate.hold-timeout=30s",
                "holdgate.enabled=yes")) {
            egress = context.getBean(Egress.class);
            health = context.getBean("holdgateHealthIndicator", HealthIndicator.class);
            MeterRegistry meters = context.getBean(MeterRegistry.class);

            assertThat(egress.hold(Tensor.of(new float[3]), Intent.to("inbox"))
                            .release()
                            .join())
                    .isInstanceOf(Released.class);
            assertThat(health.health().getStatus().getCode()).isEqualTo("UP");
            assertThat(meters.get("holdgate.pool.capacity").gauge().value()).isEqualTo(2 << 20);
            Site.await(() -> meters.get("holdgate.delivered").counter().count() == 12);
            assertThat(context.getBean(EmbeddedPed.class).revocations()).isEmpty();
        }
        assertThat(egress.isReady()).isFalse();
        assertThat(health.health().getStatus().getCode()).isEqualTo("DOWN");
    }

    @Test
    void withNoPolicyTheApplicationDoesNotStartEvenLazily() {
        for (String lazy : List.of("false", "true")) {
            assertThatThrownBy(() -> start("spring.main.lazy-initialization=" + lazy))
                    .rootCause()
                    .hasMessageContaining("holdgate.policy is not set");
        }
    }

    @Test
    void aBadPolicyAMisspeltPropertyAndAMistypedSwitchEachStopTheStart() throws IOException {
        String policy = policy("version: 1\nrulez: []\n");
        assertThatThrownBy(() -> start(policy)).rootCause().hasMessageContaining("policy.yaml:2:1");
        assertThatThrownBy(() -> start(policy, "holdgate.backends=cuda"))
                .rootCause()
                .hasMessageContaining("holdgate.backends");
        assertThatThrownBy(() -> start(policy, "holdgate.enabled=ture"))
                .rootCause()
                .hasMessageContaining("ture");
    }

    @ParameterizedTest
    @CsvSource({
        "holdgate.delivery-timeout=${seconds:5}, holdgate.delivery-timeout has no unit",
        "holdgate.pool-capacity=512, holdgate.pool-capacity has no unit",
        "holdgate.policy=classpath:policy.yaml, does not support classpath:"
    })
    void aValueThatWouldBeMisreadStopsTheStart(String property, String why) {
        assertThatThrownBy(() -> start(property)).rootCause().hasMessageContaining(why);
    }

    @Test
    void itCanBeTurnedOff() {
        try (ConfigurableApplicationContext context = start("holdgate.enabled=false")) {
            assertThat(context.getBeansOfType(Egress.class)).isEmpty();
        }
    }
}
