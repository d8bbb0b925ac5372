package dev.holdgate.springai;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes a provider's state as the text that is sealed: the JSON {@code [1, VALUE]}, where 1 is the version. Strings, numbers,
 * booleans, null and maps are themselves. The rest is {@code ["bytes", BASE64]}, {@code ["list", [VALUE...]]} or {@code
 * ["object", CLASS, FIELDS]}.
 */
final class StateFormat {
    private static final int VERSION = 1;
    private static final int MAX_DEPTH = 16;

    private StateFormat() {}

    /** Returns nothing for a value that could not be rebuilt. */
    static Optional<String> write(Object value) {
        try {
            return Optional.of(JsonMapper.shared().writeValueAsString(Arrays.asList(VERSION, tagged(value, 0))));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /** Reads only what has been unsealed, since it names classes. Returns nothing if one of those is gone or has changed. */
    static Optional<Object> read(String text) {
        if (!text.startsWith("[" + VERSION + ",")) {
            return Optional.empty();
        }
        try {
            return Optional.ofNullable(
                    untagged(JsonMapper.shared().readValue(text, List.class).getLast()));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private static @Nullable Object tagged(@Nullable Object value, int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException("the state is nested too deeply");
        }
        return switch (value) {
            case null -> null;
            case String _, Number _, Boolean _ -> value;
            case byte[] bytes -> List.of("bytes", Base64.getEncoder().encodeToString(bytes));
            case List<?> items -> {
                List<@Nullable Object> all = new ArrayList<>();
                items.forEach(item -> all.add(tagged(item, depth + 1)));
                yield List.of("list", all);
            }
            case Map<?, ?> members -> {
                Map<String, @Nullable Object> all = new LinkedHashMap<>();
                members.forEach((key, member) -> all.put(String.valueOf(key), tagged(member, depth + 1)));
                yield all;
            }
            default -> Arrays.asList("object", value.getClass().getName(), tagged(fieldsOf(value), depth));
        };
    }

    private static Map<String, @Nullable Object> fieldsOf(Object value) {
        return Fields.read(value, Object.class)
                .filter(fields ->
                        Fields.constructor(value.getClass(), fields, Map.of()).isPresent())
                .orElseThrow(
                        () -> new IllegalArgumentException("no constructor takes the fields of " + value.getClass()));
    }

    private static @Nullable Object untagged(@Nullable Object value) {
        if (value instanceof Map<?, ?> members) {
            return untaggedMembers(members);
        }
        if (!(value instanceof List<?> tagged)) {
            return value;
        }
        return switch (tagged.getLast()) {
            case String base64 -> Base64.getDecoder().decode(base64);
            case List<?> items -> {
                List<@Nullable Object> all = new ArrayList<>();
                items.forEach(item -> all.add(untagged(item)));
                yield all;
            }
            default ->
                Fields.load((String) tagged.get(1))
                        .flatMap(
                                type -> Fields.construct(type, untaggedMembers((Map<?, ?>) tagged.getLast()), Map.of()))
                        .orElseThrow(() -> new IllegalArgumentException("cannot rebuild a " + tagged.get(1)));
        };
    }

    private static Map<String, @Nullable Object> untaggedMembers(Map<?, ?> members) {
        Map<String, @Nullable Object> all = new LinkedHashMap<>();
        members.forEach((key, member) -> all.put((String) key, untagged(member)));
        return all;
    }
}
