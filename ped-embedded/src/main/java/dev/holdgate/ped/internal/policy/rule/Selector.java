package dev.holdgate.ped.internal.policy.rule;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.policy.wording.Words;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Matches one field of an act against alternatives. */
public sealed interface Selector extends Criterion {
    Field field();

    /** Returns what it reads of an act, as {@link Field#of} does. */
    default @Nullable Object valueIn(Descriptor act) {
        return field().of(act);
    }

    @Override
    default boolean reads(Field field) {
        return field == field();
    }

    /** Returns what the selector on a field names: nothing, if it is absent or was invalid. */
    static Set<String> named(List<Selector> selectors, Field field) {
        for (Selector selector : selectors) {
            if (selector instanceof OneOf oneOf && oneOf.field() == field) {
                return oneOf.values();
            }
        }
        return Set.of();
    }

    static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** One that lists names. */
    sealed interface OfText extends Selector {
        Set<String> values();
    }

    /**
     * Matches canonical text exactly. Messages list the values in the set's order.
     *
     * @param byFileName whether a bare name also matches a program of that name in any directory
     */
    record OneOf(Field field, Set<String> values, boolean byFileName) implements OfText {
        @Override
        public Verdict test(Descriptor act) {
            if (field.isForeignTo(act)) {
                return Verdict.MISMATCH;
            }
            return field.of(act) instanceof String value
                    ? Verdict.of(values.contains(value)
                            || (byFileName && field.isProgramOf(act) && values.contains(fileName(value))))
                    : new Verdict.Undecided(field.lack(act));
        }

        @Override
        public String description() {
            return "'" + field.key() + "' is " + Words.anyOf(values);
        }
    }

    /** Matches one label exactly. A rule has one of these for each key of its {@code labels}. */
    record Label(String key, Set<String> values) implements OfText {
        @Override
        public Field field() {
            return Field.LABELS;
        }

        @Override
        public @Nullable String valueIn(Descriptor act) {
            return act.intent().labels().get(key);
        }

        @Override
        public Verdict test(Descriptor act) {
            String value = valueIn(act);
            return value == null
                    ? new Verdict.Undecided("the act has no label '" + key + "'")
                    : Verdict.of(values.contains(value));
        }

        @Override
        public String description() {
            return "the label '" + key + "' is " + Words.anyOf(values);
        }
    }

    /** Matches a shape that has the rank of one of these, and each of its dimensions that is not {@link #ANY}. */
    record Shapes(List<List<Long>> shapes) implements Selector {
        public static final long ANY = -1;
        public static final String ANY_WORD = "any";

        @Override
        public Field field() {
            return Field.SHAPE;
        }

        @Override
        public Verdict test(Descriptor act) {
            if (!(Field.SHAPE.of(act) instanceof List<?> actual)) {
                return new Verdict.Undecided(Field.SHAPE.lack(act));
            }
            for (List<Long> shape : shapes) {
                if (fits(shape, actual)) {
                    return Verdict.MATCH;
                }
            }
            return Verdict.MISMATCH;
        }

        /** Tells whether it matches the act by a shape that spells out the last dimension. */
        boolean pinsRowOf(Descriptor act) {
            return Field.SHAPE.of(act) instanceof List<?> actual
                    && shapes.stream().anyMatch(shape -> shape.getLast() != ANY && fits(shape, actual));
        }

        private static boolean fits(List<Long> shape, List<?> actual) {
            boolean fits = shape.size() == actual.size();
            for (int i = 0; fits && i < shape.size(); i++) {
                fits = shape.get(i) == ANY || shape.get(i).equals(actual.get(i));
            }
            return fits;
        }

        @Override
        public String description() {
            List<String> written = shapes.stream()
                    .map(shape -> shape.toString().replace(Long.toString(ANY), ANY_WORD))
                    .toList();
            return "'shape' is " + Words.anyOf(written);
        }
    }
}
