package dev.holdgate.boot;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code holdgate.*} properties. One that is unknown stops the application from starting.
 *
 * @param enabled whether there is a controller
 * @param policy the policy file; required
 * @param state the state directory; required
 * @param checkpoint a file outside the state directory, against which a rollback shows
 * @param backend where outputs are held
 * @param device the number of the GPU, for the CUDA backend
 * @param poolCapacity the size of the pool of regions
 * @param holdTimeout how long an act lasts, from hold to consumption
 * @param deliveryTimeout how long a delivery or a tool may take
 * @param reviewTimeout how long an act waits for review
 * @param to the destination of the models' output; it may be left out if the policy has one of the type {@code caller}
 * @param purpose the purpose of the acts that the starter governs
 * @param tenantClaim the claim of Spring Security's authentication that names the tenant
 * @param ungoverned what the starter leaves as it is
 * @param fleet the fleet that this node joins, if any
 */
@ConfigurationProperties(prefix = "holdgate", ignoreUnknownFields = false)
record HoldgateProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String policy,
        @Nullable String state,
        @Nullable String checkpoint,
        @DefaultValue("cpu") Kind backend,
        @DefaultValue("0") int device,
        @Nullable DataSize poolCapacity,
        @Nullable Duration holdTimeout,
        @Nullable Duration deliveryTimeout,
        @Nullable Duration reviewTimeout,
        @Nullable String to,
        @Nullable String purpose,
        @Nullable String tenantClaim,
        @DefaultValue Ungoverned ungoverned,
        @Nullable FleetSettings fleet) {
    /** The names of beans, and those that a model knows tools by. */
    record Ungoverned(
            @DefaultValue List<String> beans, @DefaultValue List<String> tools) {}

    record FleetSettings(@Nullable String url, @Nullable Duration lease) {
        /** The URL may have a password. */
        @Override
        public String toString() {
            return "FleetSettings[lease=" + lease + "]";
        }
    }

    enum Kind {
        CPU,
        CUDA,
        EMULATED
    }
}
