package dev.holdgate.cli.policy;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.rule.ValueKind;
import dev.holdgate.ped.internal.policy.wording.Spelling;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.ped.Declaration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fills in what every real act of a class has, and refuses what none could have. Otherwise a test could pass by a
 * denial for a missing value, which would never happen in service.
 */
final class ActDefaults {
    /** The most that a stream may release, unless the host says otherwise. */
    private static final long STREAM_BYTES = 1L << 30;

    private static final Set<String> TAKE_FILES = Set.of(Declaration.DIRECTORY, Declaration.STDOUT);

    private ActDefaults() {}

    static Map<Field, Object> complete(Map<Field, Object> given, @Nullable Json arguments, Policy policy) {
        Map<Field, Object> act = new EnumMap<>(given);
        if (act.get(Field.SERVER) instanceof String server) {
            act.putIfAbsent(Field.TO, server);
        }
        Declaration destination = policy.destinations().get(required(act, Field.TO, "every act names a destination"));
        act.putIfAbsent(Field.CUSTODY, Custody.HOST.id());
        ConsequenceClass kind = classOf(act, policy);
        requireFieldsOf(kind, act, policy);
        if (arguments != null) {
            if (act.containsKey(Field.LOGPROBS)) {
                throw new IllegalArgumentException("only a generation has 'logprobs', and this act is a call");
            }
            act.putIfAbsent(Field.BYTES, (long) arguments.utf8().length);
            act.putIfAbsent(
                    Field.ADDRESS,
                    destination == null || destination.address() == null ? Call.HERE : destination.address());
            if (kind.equals(ConsequenceClass.MCP_CALL)) {
                act.putIfAbsent(Field.VERB, Field.TOOL_CALL);
                if (act.containsKey(Field.TOOL) && !Field.TOOL_CALL.equals(act.get(Field.VERB))) {
                    throw new IllegalArgumentException("only " + Field.TOOL_CALL + " has a 'tool'");
                }
            } else if (kind.equals(ConsequenceClass.SHELL_EXEC)) {
                act.putIfAbsent(Field.VERB, "start");
            }
            act.replaceAll((field, value) -> canonical("act." + field.key(), value, kind));
        } else if (kind.equals(ConsequenceClass.ACCELERATOR_EGRESS)) {
            tensor(act, destination == null || TAKE_FILES.contains(destination.type()));
        } else {
            act.putIfAbsent(Field.FORMAT, "text");
            act.putIfAbsent(Field.BYTES, STREAM_BYTES);
        }
        return act;
    }

    /** Returns the arguments of a call, and null for a tensor or a stream. An export is a call if it has a call's fields. */
    static @Nullable Json arguments(Map<Field, Object> act, @Nullable Json given, Policy policy) {
        if (!act.containsKey(Field.CLASS)) {
            return given;
        }
        ConsequenceClass kind = classOf(act, policy);
        if (kind.equals(ConsequenceClass.ACCELERATOR_EGRESS) && given != null) {
            throw new IllegalArgumentException("a tensor has no 'args'");
        }
        boolean stream = kind.equals(ConsequenceClass.DATA_EXPORT)
                && !act.containsKey(Field.VERB)
                && !act.containsKey(Field.ADDRESS);
        if (given == null) {
            return stream || kind.equals(ConsequenceClass.ACCELERATOR_EGRESS) ? null : Json.EMPTY;
        }
        try {
            return Json.of(canonical(ActDescription.ARGS, given.value(), kind));
        } catch (Refusal malformed) {
            throw new IllegalArgumentException(
                    "in 'args', " + malformed.denied().reason(), malformed);
        }
    }

    /** Spells a value, and all that is in it, as a real act would have it. */
    private static Object canonical(String subject, Object value, ConsequenceClass kind) {
        if (value instanceof Map<?, ?> members) {
            Map<Object, Object> canonical = new HashMap<>();
            members.forEach((key, member) -> canonical.put(
                    canonical(subject + ValueKind.ITEMS, key, kind), canonical(subject + "." + key, member, kind)));
            return canonical;
        }
        if (value instanceof List<?> items) {
            return items.stream()
                    .map(item -> canonical(subject + ValueKind.ITEMS, item, kind))
                    .toList();
        }
        ValueKind form = ValueKind.of(subject, kind);
        return form != null && value instanceof String text ? form.whole(text, kind) : value;
    }

    private static ConsequenceClass classOf(Map<Field, Object> act, Policy policy) {
        String name = required(act, Field.CLASS, "a tensor's is ACCELERATOR_EGRESS");
        List<String> known = policy.vocabulary().valuesOf(Field.CLASS);
        if (!known.contains(name)) {
            throw new IllegalArgumentException(
                    "unknown class " + Words.quote(name) + "; " + Spelling.hint(name, known));
        }
        return ConsequenceClass.of(name);
    }

    private static void tensor(Map<Field, Object> act, boolean asFile) {
        DType dtype = DType.valueOf(required(act, Field.DTYPE, "every tensor has one"));
        act.putIfAbsent(Field.TENSOR, "output");
        act.putIfAbsent(Field.FORMAT, asFile ? "safetensors" : "raw");
        if (!act.containsKey(Field.SHAPE)) {
            if (!(act.get(Field.BYTES) instanceof Long bytes)) {
                throw new IllegalArgumentException("'shape' is missing; a tensor needs that or 'bytes'");
            }
            act.put(Field.SHAPE, List.of(bytes * Byte.SIZE / dtype.bits()));
        }
        List<?> shape = (List<?>) act.getOrDefault(Field.SHAPE, List.of());
        long size = dtype.sizeBytes(shape.stream().mapToLong(Long.class::cast).toArray());
        if (act.putIfAbsent(Field.BYTES, size) instanceof Long stated && stated != size) {
            throw new IllegalArgumentException("%s%s has %d bytes, not %d".formatted(dtype, shape, size, stated));
        }
        int width = dtype.fractionBits();
        if (act.get(Field.MANTISSA_BITS) instanceof Long bits && (width == 0 || bits > width)) {
            throw new IllegalArgumentException(
                    width == 0
                            ? "'mantissa_bits' is not measured for " + dtype
                            : "%s has %d mantissa bits, not %d".formatted(dtype, width, bits));
        }
        if (width > 0) {
            act.putIfAbsent(Field.MANTISSA_BITS, (long) width);
        }
    }

    private static void requireFieldsOf(ConsequenceClass kind, Map<Field, Object> act, Policy policy) {
        for (Field field : act.keySet()) {
            if (!field.appliesTo(kind)) {
                throw new IllegalArgumentException(
                        field.appliesTo(ConsequenceClass.ACCELERATOR_EGRESS)
                                ? "only a tensor has '" + field.key() + "', and a tensor's class is ACCELERATOR_EGRESS"
                                : "only an act whose class is in "
                                        + policy.vocabulary().classesWith(field) + " has '" + field.key() + "'");
            }
        }
    }

    private static String required(Map<Field, Object> act, Field field, String why) {
        if (act.get(field) instanceof String value) {
            return value;
        }
        throw new IllegalArgumentException("'" + field.key() + "' is missing; " + why);
    }
}
