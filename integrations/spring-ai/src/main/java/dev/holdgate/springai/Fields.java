package dev.holdgate.springai;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes apart and rebuilds the providers' value classes, which are not public, by the names of their fields. */
final class Fields {
    private Fields() {}

    /** Returns the fields that an object has beyond those of a base class, or nothing if one cannot be read. */
    static Optional<Map<String, @Nullable Object>> read(Object object, Class<?> base) {
        Map<String, @Nullable Object> values = new HashMap<>();
        for (Class<?> type = object.getClass(); type != base; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    try {
                        var _ = field.trySetAccessible();
                        values.put(field.getName(), field.get(object));
                    } catch (IllegalAccessException _) {
                        return Optional.empty();
                    }
                }
            }
        }
        return Optional.of(values);
    }

    /** Finds the constructor whose parameters are named for all these fields, and for nothing but them and the others. */
    static Optional<Constructor<?>> constructor(Class<?> type, Map<String, ?> fields, Map<String, ?> others) {
        return Stream.of(type.getDeclaredConstructors())
                .filter(constructor -> names(constructor).containsAll(fields.keySet())
                        && names(constructor).stream()
                                .allMatch(name -> fields.containsKey(name) || others.containsKey(name))
                        && constructor.trySetAccessible())
                .reduce((one, other) -> one.getParameterCount() < other.getParameterCount() ? other : one);
    }

    /** Returns nothing if the class has no such {@link #constructor}, or has changed since the fields were read. */
    static Optional<Object> construct(Class<?> type, Map<String, ?> fields, Map<String, ?> others) {
        return constructor(type, fields, others).flatMap(constructor -> {
            try {
                return Optional.of(constructor.newInstance(names(constructor).stream()
                        .map(name -> fields.containsKey(name) ? fields.get(name) : others.get(name))
                        .toArray()));
            } catch (ReflectiveOperationException | IllegalArgumentException _) {
                return Optional.empty();
            }
        });
    }

    private static List<String> names(Constructor<?> constructor) {
        return Stream.of(constructor.getParameters()).map(Parameter::getName).toList();
    }

    /** The name must be one that Holdgate sealed. */
    static Optional<Class<?>> load(String name) {
        try {
            return Optional.of(Class.forName(name, false, Fields.class.getClassLoader()));
        } catch (ClassNotFoundException _) {
            return Optional.empty();
        }
    }
}
