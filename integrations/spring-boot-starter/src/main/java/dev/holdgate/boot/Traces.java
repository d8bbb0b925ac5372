package dev.holdgate.boot;

import io.micrometer.observation.Observation;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.handler.TracingObservationHandler.TracingContext;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Finds the ID of the trace under way, with Micrometer Tracing. */
final class Traces {
    private final Supplier<Tracer> tracer;

    Traces(BeanFactory beans) {
        tracer = SingletonSupplier.of(() -> beans.getBeanProvider(Tracer.class).getIfUnique(() -> Tracer.NOOP));
    }

    Optional<String> onThisThread() {
        return idOf(tracer.get().currentSpan());
    }

    /** Takes what Reactor's context has as its observation. */
    Optional<String> of(@Nullable Object observation) {
        return observation instanceof Observation current
                        && current.getContextView().<Object>get(TracingContext.class) instanceof TracingContext tracing
                ? idOf(tracing.getSpan())
                : Optional.empty();
    }

    /** A tracer that is turned off gives an empty ID, or zeros. */
    private static Optional<String> idOf(@Nullable Span span) {
        return Optional.ofNullable(span).map(found -> found.context().traceId()).filter(id -> !id.matches("0*"));
    }
}
