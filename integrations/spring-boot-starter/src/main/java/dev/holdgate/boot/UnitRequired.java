package dev.holdgate.boot;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.util.unit.DataSize;

/** Refuses a {@code holdgate.*} time or size that has no unit, which Spring Boot would read as milliseconds or bytes. */
final class UnitRequired extends AbstractBindHandler {
    private static final ConfigurationPropertyName OURS = ConfigurationPropertyName.of("holdgate");

    UnitRequired(BindHandler parent) {
        super(parent);
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        if (OURS.isAncestorOf(name) && (result instanceof Duration || result instanceof DataSize)) {
            // It is bound once more as text, so that placeholders are resolved.
            if (context.getBinder()
                    .bind(name, Bindable.of(String.class))
                    .orElseGet(() -> "")
                    .strip()
                    .matches("[+-]?[0-9]+")) {
                throw new IllegalArgumentException(name + " has no unit. Give it one, as in "
                        + (result instanceof Duration ? "30s" : "512MB") + ".");
            }
        }
        return super.onSuccess(name, target, context, result);
    }
}
