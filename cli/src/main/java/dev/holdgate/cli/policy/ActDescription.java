package dev.holdgate.cli.policy;

import dev.holdgate.Refusal;
import dev.holdgate.data.Labels;
import dev.holdgate.data.Names;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.rule.ActWords;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.wording.Spelling;
import dev.holdgate.ped.internal.policy.wording.Words;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An act as someone writes it down: values for the fields of {@code act.*}, each read by its type. What cannot be such
 * a value is an {@link IllegalArgumentException} with a message for the writer.
 */
public final class ActDescription {
    static final ActDescription EMPTY = new ActDescription(new EnumMap<>(Field.class), null);
    static final String ARGS = "args";
    static final List<String> KEYS = Stream.of(Field.values()).map(Field::key).toList();

    private static final String LABEL = Field.labelKey("");
    private static final Pattern WHOLE = Pattern.compile("0|[1-9][0-9]{0,17}");

    private final Map<Field, Object> values;

    private final @Nullable Json arguments;

    private ActDescription(Map<Field, Object> values, @Nullable Json arguments) {
        this.values = values;
        this.arguments = arguments;
    }

    /** Reads words such as {@code tenant=acme} and {@code shape=8,384}. */
    public static ActDescription parse(List<String> words) {
        ActDescription act = EMPTY;
        for (String word : words) {
            int equals = word.indexOf('=');
            if (equals < 0) {
                throw new IllegalArgumentException(Words.quote(word) + " is not FIELD=VALUE, such as tenant=acme");
            }
            if (word.startsWith(ARGS + "=")) {
                act = act.taking(word.substring(equals + 1));
                continue;
            }
            String key = word.substring(0, equals).replaceFirst("^act\\.", "");
            if (key.startsWith(LABEL)) {
                if (act.labels().containsKey(key.substring(LABEL.length()))) {
                    throw new IllegalArgumentException("'" + key + "' is given twice");
                }
                act = act.withLabel(key.substring(LABEL.length()), word.substring(equals + 1));
                continue;
            }
            Field field = field(key);
            if (act.values.containsKey(field)) {
                throw new IllegalArgumentException("'" + field.key() + "' is given twice");
            }
            act = act.with(field, word.substring(equals + 1));
        }
        return act;
    }

    static Field field(String key) {
        return Stream.of(Field.values())
                .filter(field -> field.key().equals(key))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "an act has no field " + Words.quote(key) + "; " + Spelling.hint(key, KEYS)));
    }

    ActDescription with(Field field, List<String> names) {
        return put(field, texts(field, names));
    }

    ActDescription with(Field field, String text) {
        if (ActWords.DECLARED.contains(field)) {
            throw new IllegalArgumentException(
                    "'" + field.key() + "' comes from the policy; choose a destination that has it with 'to'");
        }
        return put(
                field,
                switch (field.type()) {
                    case TEXT -> text(field, text);
                    case TEXTS -> texts(field, split(text));
                    case TEXT_MAP ->
                        throw new IllegalArgumentException("give each label by itself, as in labels.tier=free");
                    case WHOLE -> whole(field, text);
                    case WHOLES ->
                        split(text).stream().map(number -> whole(field, number)).toList();
                });
    }

    ActDescription withLabel(String key, String value) {
        Map<Object, Object> labels = new HashMap<>(labels());
        labels.put(Labels.key(key), Names.name("label '" + key + "'", value));
        return put(Field.LABELS, labels);
    }

    private Map<?, ?> labels() {
        return (Map<?, ?>) values.getOrDefault(Field.LABELS, Map.of());
    }

    private ActDescription put(Field field, Object value) {
        Map<Field, Object> next = new EnumMap<>(values);
        next.put(field, value);
        return new ActDescription(next, arguments);
    }

    ActDescription without(Collection<Field> fields) {
        Map<Field, Object> next = new EnumMap<>(values);
        fields.forEach(next::remove);
        return new ActDescription(next, arguments);
    }

    ActDescription taking(String json) {
        try {
            return new ActDescription(values, Json.parse(json).requireObject());
        } catch (Refusal malformed) {
            throw new IllegalArgumentException(
                    "in 'args', " + malformed.denied().reason(), malformed);
        }
    }

    /** Returns the descriptor that such an act would have under this policy. */
    public Descriptor under(Policy policy) {
        Json call = ActDefaults.arguments(values, arguments, policy);
        return DescribedAct.build(ActDefaults.complete(values, call, policy), call, policy);
    }

    private static String text(Field field, String text) {
        List<String> known = field.fixedValues();
        if (!known.isEmpty() && !known.contains(text)) {
            throw new IllegalArgumentException(
                    "unknown " + field.key() + " " + Words.quote(text) + "; " + Spelling.hint(text, known));
        }
        return Names.name(field.key(), text);
    }

    private static long whole(Field field, String text) {
        if (!WHOLE.matcher(text).matches()) {
            throw new IllegalArgumentException(
                    "'" + field.key() + "' takes whole numbers in plain digits, not " + Words.quote(text));
        }
        return Long.parseLong(text);
    }

    /** Every list but the chain of agents is a set. */
    private static List<String> texts(Field field, List<String> names) {
        List<String> canonical = Names.names(field.key(), names);
        return field == Field.AGENTS ? canonical : Names.sorted(field.key(), canonical);
    }

    private static List<String> split(String text) {
        String bare = text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text;
        return bare.isBlank()
                ? List.of()
                : Stream.of(bare.split(",", -1)).map(String::strip).toList();
    }
}
