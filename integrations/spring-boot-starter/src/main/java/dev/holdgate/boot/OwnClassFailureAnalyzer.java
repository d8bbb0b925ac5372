package dev.holdgate.boot;

import static java.util.stream.Collectors.joining;

import dev.holdgate.chat.GovernedByDefault;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.UnsatisfiedDependencyException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Says what to change where a governed bean is injected by a class that cannot be extended. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class OwnClassFailureAnalyzer extends AbstractFailureAnalyzer<BeanNotOfRequiredTypeException> {
    @Override
    protected @Nullable FailureAnalysis analyze(Throwable failure, BeanNotOfRequiredTypeException cause) {
        Class<?> required = cause.getRequiredType();
        if (!GovernedByDefault.class.isAssignableFrom(cause.getActualType())) {
            return null;
        }
        String interfaces = Stream.of(cause.getActualType().getInterfaces())
                .filter(type -> type.isAssignableFrom(required))
                .map(Class::getName)
                .collect(joining(" or "));
        UnsatisfiedDependencyException needing = findCause(failure, UnsatisfiedDependencyException.class);
        return new FailureAnalysis(
                "Holdgate governs the bean '" + cause.getBeanName() + "', so it cannot be injected as "
                        + required.getName() + ", which is final or has a final method."
                        + (needing == null ? "" : " The bean '" + needing.getBeanName() + "' needs it."),
                "Inject it as " + interfaces + ". To leave it ungoverned instead, set holdgate.ungoverned.beans="
                        + cause.getBeanName() + ".",
                cause);
    }
}
