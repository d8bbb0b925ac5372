package dev.holdgate.boot;

import dev.holdgate.Backend;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Ped;
import dev.holdgate.Status;
import dev.holdgate.micrometer.HoldgateMetrics;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Fleet;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;

/** Makes the {@link Egress} and {@link EmbeddedPed} beans, unless {@code holdgate.enabled} is false. */
@AutoConfiguration
@ConditionalOnExpression(HoldgateAutoConfiguration.ENABLED)
@EnableConfigurationProperties(HoldgateProperties.class)
public final class HoldgateAutoConfiguration {
    static final String ENABLED = "#{environment.getProperty('holdgate.enabled', T(Boolean), true)}";

    HoldgateAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean({Ped.class, Egress.class})
    EmbeddedPed holdgatePed(HoldgateProperties properties) {
        Path policy = required("policy", properties.policy());
        Path state = required("state", properties.state());
        String checkpoint = properties.checkpoint();
        HoldgateProperties.FleetSettings fleet = properties.fleet();
        if (fleet != null) {
            return EmbeddedPed.open(policy, state, fleet(fleet, checkpoint));
        }
        return checkpoint == null
                ? EmbeddedPed.open(policy, state)
                : EmbeddedPed.open(policy, state, Path.of(checkpoint));
    }

    /** An empty URL is an error, since a node that started alone would miss the fleet's revocations. */
    private static Fleet fleet(HoldgateProperties.FleetSettings settings, @Nullable String checkpoint) {
        String url = settings.url();
        if (url == null || url.isBlank()) {
            throw new IllegalStateException(
                    "holdgate.fleet.url is not set. Give it the JDBC URL of the fleet's database,"
                            + " or leave out all of holdgate.fleet.");
        } else if (checkpoint != null) {
            throw new IllegalStateException(
                    "A fleet keeps its nodes' checkpoints in its database, so leave holdgate.checkpoint out.");
        } else if (!ClassUtils.isPresent(
                "dev.holdgate.fleet.PostgresFleet", HoldgateProperties.class.getClassLoader())) {
            throw new IllegalStateException("holdgate.fleet.url needs dev.holdgate:holdgate-fleet on the class path.");
        }
        return Fleets.at(url, settings.lease());
    }

    private static Path required(String name, @Nullable String path) {
        if (path == null || path.isBlank()) {
            throw new IllegalStateException("Holdgate is enabled, but holdgate." + name
                    + " is not set. Give it a path, or set holdgate.enabled=false.");
        } else if (path.startsWith("classpath:") || path.startsWith("classpath*:")) {
            throw new IllegalStateException(
                    "holdgate." + name + " does not support classpath: locations. Give it a path in the file system.");
        }
        return Path.of(path);
    }

    /** Each {@link Destination} bean is registered under its bean's name. */
    @Bean
    @ConditionalOnMissingBean
    Egress egress(HoldgateProperties properties, Ped ped, ListableBeanFactory beans) {
        Egress.Builder builder = Egress.builder().backend(backend(properties)).ped(ped);
        beans.getBeansOfType(Destination.class).forEach(builder::destination);
        Optional.ofNullable(properties.holdTimeout()).ifPresent(builder::holdTimeout);
        Optional.ofNullable(properties.deliveryTimeout()).ifPresent(builder::deliveryTimeout);
        Optional.ofNullable(properties.reviewTimeout()).ifPresent(builder::reviewTimeout);
        return builder.build();
    }

    private static Backend backend(HoldgateProperties properties) {
        DataSize capacity = properties.poolCapacity();
        PoolLimits limits =
                capacity == null ? PoolLimits.defaults() : PoolLimits.defaults().capacityBytes(capacity.toBytes());
        return switch (properties.backend()) {
            case CPU -> Backends.cpu(limits);
            case CUDA -> Backends.cuda(properties.device(), limits);
            case EMULATED -> Backends.emulated(limits);
        };
    }

    @Bean
    static ConfigurationPropertiesBindHandlerAdvisor holdgateRequiresUnits() {
        return UnitRequired::new;
    }

    /** A bad policy must stop the start even where beans are made lazily. */
    @Bean
    static LazyInitializationExcludeFilter holdgateStartsEagerly() {
        return LazyInitializationExcludeFilter.forBeanTypes(Egress.class);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static final class Healthy {
        @Bean
        @ConditionalOnMissingBean(name = "holdgateHealthIndicator")
        HealthIndicator holdgateHealthIndicator(Egress egress) {
            return () -> {
                Health.Builder health = egress.isReady() ? Health.up() : Health.down();
                egress.fault()
                        .ifPresent(fault ->
                                health.withDetail("fault", fault.getClass().getName()));
                Status status = egress.status();
                return health.withDetail("acts", status.acts())
                        .withDetail("actsInReview", status.actsInReview())
                        .withDetail("poolBytes", status.poolBytes())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class Metered {
        @Bean
        @ConditionalOnMissingBean
        HoldgateMetrics holdgateMetrics(Egress egress) {
            return new HoldgateMetrics(egress);
        }
    }
}
