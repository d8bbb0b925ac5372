package dev.holdgate.springai;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.chat.ProviderState;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Seals the metadata of a message that the application may not read and its provider may want back, and opens it again. */
record Seals(Egress egress, Intent intent) {
    private static final String BESIDE = "holdgate.sealed.";

    /** A string keeps its key, since applications tell Anthropic's blocks by {@code signature} and {@code data}. */
    void put(Map<String, Object> properties, String key, Object value) {
        seal(value).ifPresent(text -> properties.put(value instanceof String ? key : BESIDE + key, text));
    }

    /** Adds a value that will replace whatever the message shows under its key. */
    void putBeside(Map<String, Object> properties, String key, Object value) {
        seal(value).ifPresent(text -> properties.put(BESIDE + key, text));
    }

    private Optional<String> seal(Object value) {
        return StateFormat.write(value).map(plain -> ProviderState.seal(egress, intent, plain));
    }

    /** What does not open, such as another tenant's, is left out. */
    Map<String, Object> open(Map<String, Object> properties) {
        Map<String, Object> opened = new HashMap<>(properties);
        opened.values().removeIf(Seals::isSealed);
        properties.forEach((key, value) -> openValue(value)
                .ifPresent(state -> opened.put(key.startsWith(BESIDE) ? key.substring(BESIDE.length()) : key, state)));
        return opened;
    }

    Optional<Object> openBeside(Map<String, Object> properties, String key) {
        return openValue(properties.get(BESIDE + key));
    }

    private Optional<Object> openValue(@Nullable Object value) {
        return value instanceof String text
                ? ProviderState.open(egress, intent, text).flatMap(StateFormat::read)
                : Optional.empty();
    }

    static boolean isSealed(Object value) {
        return value instanceof String text && ProviderState.isSealed(text);
    }
}
