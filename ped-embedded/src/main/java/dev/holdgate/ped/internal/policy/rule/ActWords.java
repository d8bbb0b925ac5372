package dev.holdgate.ped.internal.policy.rule;

import static java.util.stream.Collectors.joining;

import dev.holdgate.format.act.Descriptor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Writes an act's fields out, for a person to read. */
public final class ActWords {
    /** The fields that come from the policy's declaration of the destination. */
    public static final List<Field> DECLARED = List.of(Field.JURISDICTION, Field.DESTINATION_TYPE);

    private static final Pattern SAFE_IN_A_SHELL = Pattern.compile("[\\w.,/:@+-]*");

    private ActWords() {}

    /** Returns the fields that an act has, as text, in their order. */
    public static Map<String, String> fields(Descriptor act) {
        Map<String, String> fields = new LinkedHashMap<>();
        for (Field field : Field.values()) {
            Object value = field.of(act);
            if (field == Field.LABELS) {
                act.intent().labels().forEach((key, label) -> fields.put(Field.labelKey(key), label));
            } else if (value != null) {
                fields.put(
                        field.key(),
                        value instanceof List<?> list
                                ? list.stream().map(String::valueOf).collect(joining(","))
                                : value.toString());
            }
        }
        return fields;
    }

    /** Returns the arguments of {@code holdgate policy explain} for an act, quoted for a shell. */
    public static String words(Descriptor act) {
        Map<String, String> fields = fields(act);
        DECLARED.forEach(field -> fields.remove(field.key()));
        return fields.entrySet().stream()
                .map(each -> each.getKey() + "=" + quoted(each.getValue()))
                .collect(joining(" "));
    }

    private static String quoted(String text) {
        return SAFE_IN_A_SHELL.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
