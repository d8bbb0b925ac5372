package dev.holdgate.micrometer;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ActEvent;
import dev.holdgate.ActEvent.Stage;
import dev.holdgate.Code;
import dev.holdgate.DiskHeadroom;
import dev.holdgate.Egress;
import dev.holdgate.Outcome;
import dev.holdgate.Status;
import dev.holdgate.spi.Gate;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/**
 * Publishes one controller's meters. Their tags come from fixed lists and from the names in the policy's {@code content},
 * and never from a tenant or anything else that a caller names.
 */
public final class HoldgateMetrics implements MeterBinder {
    private static final String NONE = "none";
    private static final long MAX_SECONDS_LEFT = Duration.ofDays(3650).toSeconds();

    private final Egress egress;
    private final Tags tags;

    /** Measures a controller. */
    public HoldgateMetrics(Egress egress) {
        this(egress, Tags.empty());
    }

    /** Measures a controller, with tags that tell it from others in the same registry. */
    public HoldgateMetrics(Egress egress, Iterable<Tag> tags) {
        this.egress = requireNonNull(egress, "egress");
        this.tags = Tags.of(tags);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        gauge("ready", "1 while acts can be released", gate -> gate.isReady() ? 1 : 0)
                .register(registry);
        gauge(
                        "latched",
                        "1 once a fault has shut the controller",
                        gate -> gate.fault().isPresent() ? 1 : 0)
                .register(registry);
        gauge("in.flight", "Acts that have not ended", gate -> gate.status().acts())
                .register(registry);
        gauge("in.review", "Acts that wait for review", gate -> gate.status().actsInReview())
                .register(registry);
        gauge(
                        "ring.backlog",
                        "Events that wait on the ring",
                        gate -> gate.status().ringBacklog())
                .register(registry);
        bytes("pool.used", "What regions and slots take", Status::poolBytes).register(registry);
        bytes("pool.capacity", "The size of the pool", Status::poolCapacityBytes)
                .register(registry);
        bytes("parked", "What waits as ciphertext", Status::parkedBytes).register(registry);
        gauge(
                        "policy.stale",
                        "Whether the policy file is not the policy in force",
                        gate -> Gate.of(gate).isPolicyStale() ? 1 : 0)
                .register(registry);
        disk("disk.free", "What the log's disk has left", BaseUnits.BYTES, DiskHeadroom::freeBytes)
                .register(registry);
        disk(
                        "disk.time.left",
                        "How long that lasts at the log's recent growth",
                        "seconds",
                        HoldgateMetrics::secondsLeft)
                .register(registry);
        FunctionCounter.builder(
                        "holdgate.events.dropped", egress, gate -> gate.status().droppedEvents())
                .description("Outcomes that these meters have missed")
                .tags(tags)
                .register(registry);
        egress.addListener(new Recorder(registry));
    }

    private Gauge.Builder<Egress> gauge(String name, String description, ToDoubleFunction<Egress> value) {
        return Gauge.builder("holdgate." + name, egress, value)
                .description(description)
                .tags(tags);
    }

    private Gauge.Builder<Egress> bytes(String name, String description, ToDoubleFunction<Status> value) {
        return gauge(name, description, gate -> value.applyAsDouble(gate.status()))
                .baseUnit(BaseUnits.BYTES);
    }

    private Gauge.Builder<Egress> disk(
            String name, String description, String unit, ToDoubleFunction<DiskHeadroom> value) {
        return gauge(
                        name,
                        description,
                        gate -> gate.diskHeadroom().map(value::applyAsDouble).orElse(Double.NaN))
                .baseUnit(unit);
    }

    /** Many registries drop an infinite value, and an alert on a missing one would fire whenever the server is idle. */
    private static double secondsLeft(DiskHeadroom disk) {
        return Math.min(disk.timeLeft().map(Duration::toSeconds).orElse(MAX_SECONDS_LEFT), MAX_SECONDS_LEFT);
    }

    private record Kind(String consequenceClass, String outcome, String code) {
        static Kind of(ActEvent event) {
            String of = event.consequenceClass();
            return switch (event.outcome()) {
                case Outcome.Released _ -> new Kind(of, "released", NONE);
                case Outcome.Denied denied ->
                    new Kind(of, "denied", denied.code().id());
                case Outcome.Pending _ -> new Kind(of, "pending", Code.HUMAN_REVIEW_REQUIRED.id());
                case Outcome.InDoubt _ -> new Kind(of, event.wasCutShort() ? "cut_short" : "in_doubt", NONE);
            };
        }
    }

    /** Only the controller's listener thread calls it. */
    private final class Recorder implements Consumer<ActEvent> {
        private final Map<Kind, Counter> acts = new HashMap<>();
        private final Map<Stage, Timer> stages = new EnumMap<>(Stage.class);
        private final Map<String, Counter> matches = new HashMap<>();
        private final MeterRegistry registry;
        private final Counter delivered;

        Recorder(MeterRegistry registry) {
            this.registry = registry;
            this.delivered = Counter.builder("holdgate.delivered")
                    .description("What was handed to destinations")
                    .baseUnit(BaseUnits.BYTES)
                    .tags(tags)
                    .register(registry);
            for (Stage stage : Stage.values()) {
                stages.put(
                        stage,
                        Timer.builder("holdgate.stage")
                                .description("How long acts took over one part of their way")
                                .tags(tags.and("stage", stage.name().toLowerCase(Locale.ROOT)))
                                .register(registry));
            }
        }

        @Override
        public void accept(ActEvent event) {
            acts.computeIfAbsent(Kind.of(event), this::counter).increment();
            if (!(event.outcome() instanceof Outcome.Pending)) {
                delivered.increment((double) event.deliveredBytes());
                stages.forEach((stage, timer) -> event.time(stage).ifPresent(timer::record));
                event.matches()
                        .forEach((name, count) -> matches.computeIfAbsent(name, this::matchCounter)
                                .increment((double) count));
            }
        }

        private Counter matchCounter(String name) {
            return Counter.builder("holdgate.content.matches")
                    .description("What content rules have redacted or denied")
                    .tags(tags.and("name", name))
                    .register(registry);
        }

        private Counter counter(Kind kind) {
            return Counter.builder("holdgate.acts")
                    .description("Outcomes of acts")
                    .tags(tags.and("class", kind.consequenceClass, "outcome", kind.outcome, "code", kind.code))
                    .register(registry);
        }
    }
}
