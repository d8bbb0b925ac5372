package dev.holdgate.ped.internal.policy.rule;

import java.util.List;
import java.util.Set;

/** As much of a criterion as can be reasoned about with no act at hand. It finds dead rules, and decides no act. */
public sealed interface Formula {
    Formula TRUE = new All(List.of());
    Formula FALSE = new Any(List.of());

    Formula negated();

    static Formula all(Formula... parts) {
        return new All(List.of(parts));
    }

    static Formula any(Formula... parts) {
        return new Any(List.of(parts));
    }

    record All(List<Formula> parts) implements Formula {
        @Override
        public Formula negated() {
            return new Any(parts.stream().map(Formula::negated).toList());
        }
    }

    record Any(List<Formula> parts) implements Formula {
        @Override
        public Formula negated() {
            return new All(parts.stream().map(Formula::negated).toList());
        }
    }

    /**
     * A field of text is among the values, or else is not.
     *
     * @param label which of {@link Field#LABELS} it is about; empty for any other field
     */
    record Among(Field field, String label, Set<String> values, boolean holds) implements Formula {
        public Among(Field field, Set<String> values, boolean holds) {
            this(field, "", values, holds);
        }

        public boolean readsTheSameAs(Among other) {
            return field == other.field && label.equals(other.label);
        }

        @Override
        public Formula negated() {
            return new Among(field, label, values, !holds);
        }
    }

    /** A whole number is above the bound, or else is not. */
    record Above(Field field, long bound, boolean holds) implements Formula {
        @Override
        public Formula negated() {
            return new Above(field, bound, !holds);
        }
    }

    /** Anything else. All that is known is that two with equal keys agree about any act. */
    record Opaque(Object key, boolean holds) implements Formula {
        @Override
        public Formula negated() {
            return new Opaque(key, !holds);
        }
    }
}
