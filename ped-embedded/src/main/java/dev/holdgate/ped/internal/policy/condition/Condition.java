package dev.holdgate.ped.internal.policy.condition;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelVariableResolver;
import dev.cel.runtime.Program;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Value;
import dev.holdgate.ped.internal.policy.rule.Criterion;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.rule.Verdict;
import dev.holdgate.ped.internal.policy.wording.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A compiled {@code when}. Any thread may call. */
final class Condition implements Criterion {
    private static final int MAX_SHOWN_CHARS = 200;
    private static final int REMEMBERED_VERDICTS = 64;

    private final String description;
    private final Program program;

    /** For the classes of act that spell some literal of it otherwise. */
    private final Map<ConsequenceClass, Program> respelt;

    /** For MCP's methods that have no tool. It is null unless the condition reads one. */
    private final @Nullable Program withoutTool;

    private final List<Field> mentioned;
    private final TableNames tables;
    private final ConditionParts parts;

    /** A server's acts are much alike. An entry is immutable, so a race can only work one out twice. */
    private final @Nullable Remembered[] recent = new Remembered[REMEMBERED_VERDICTS];

    /** What a program gives for these values of the mentioned fields, without reading {@code args}. */
    private record Remembered(Program program, List<@Nullable Object> values, Verdict verdict) {}

    Condition(
            String source,
            Program program,
            Map<ConsequenceClass, Program> respelt,
            @Nullable Program withoutTool,
            List<Field> mentioned,
            TableNames tables,
            ConditionParts parts) {
        this.description =
                "'when' (" + Words.visible(source.strip().replaceAll("\\s+", " "), MAX_SHOWN_CHARS) + ") is true";
        this.program = program;
        this.respelt = respelt;
        this.withoutTool = withoutTool;
        this.mentioned = mentioned;
        this.tables = tables;
        this.parts = parts;
    }

    ConditionParts parts() {
        return parts;
    }

    @Override
    public Verdict test(Descriptor act) {
        List<@Nullable Object> values = new ArrayList<>(mentioned.size());
        for (int i = 0; i < mentioned.size(); i++) {
            values.add(mentioned.get(i).of(act));
            // An unknown value is neither there nor absent, so even has() has no answer for it.
            if (values.get(i) instanceof Value.Unknown) {
                return new Verdict.Undecided(mentioned.get(i).lack(act));
            }
        }
        Verdict verdict = run(respelt.getOrDefault(act.subject().consequence(), program), act, values);
        return verdict instanceof Verdict.Undecided && withoutTool != null && Field.TOOL.isForeignTo(act)
                ? run(withoutTool, act, values)
                : verdict;
    }

    @SuppressWarnings("ReferenceEquality") // Comparing programs by value would walk them.
    private Verdict run(Program own, Descriptor act, List<@Nullable Object> values) {
        int slot = Math.floorMod(values.hashCode(), REMEMBERED_VERDICTS);
        Remembered known = recent[slot];
        if (known != null && known.program == own && known.values.equals(values)) {
            return known.verdict;
        }
        Variables variables = new Variables(act);
        try {
            if (!(Cost.counting(() -> own.eval(variables)) instanceof Boolean result)) {
                return new Verdict.Undecided("its result is neither true nor false");
            }
            if (!variables.gaveArgs) {
                recent[slot] = new Remembered(own, values, Verdict.of(result));
            }
            return Verdict.of(result);
        } catch (CelEvaluationException failure) {
            return new Verdict.Undecided(cause(failure, act));
        }
    }

    private final class Variables implements CelVariableResolver {
        private final Descriptor act;
        private boolean gaveArgs;

        Variables(Descriptor act) {
            this.act = act;
        }

        @Override
        public Optional<Object> find(String name) {
            gaveArgs |= name.equals(ArgsValue.NAME);
            return switch (name) {
                case ActValue.NAME -> Optional.of(new ActValue(act, mentioned));
                case ArgsValue.NAME -> Optional.of(tables.args(act));
                default -> Optional.empty();
            };
        }
    }

    /** CEL's own message may quote the values that it was working on, so only its code is used. */
    private String cause(CelEvaluationException failure, Descriptor act) {
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof UndecidedException) {
                return String.valueOf(cause.getMessage());
            }
        }
        return switch (failure.getErrorCode()) {
            case ATTRIBUTE_NOT_FOUND -> {
                String absent = mentioned.stream()
                        .filter(field -> field.of(act) == null)
                        .map(field -> field.lack(act))
                        .collect(joining(" and "));
                yield absent.isEmpty() ? "a key that it reads is absent" : absent;
            }
            case OVERLOAD_NOT_FOUND -> "a value has a type that it does not expect";
            case INDEX_OUT_OF_BOUNDS -> "an index is out of bounds";
            case DIVIDE_BY_ZERO -> "it divides by zero";
            case NUMERIC_OVERFLOW -> "a number overflows";
            case BAD_FORMAT -> "a value cannot be converted";
            case ITERATION_BUDGET_EXCEEDED -> "it loops more than " + ConditionCompiler.MAX_ITERATIONS + " times";
            default -> "it fails with " + failure.getErrorCode();
        };
    }

    @Override
    public boolean reads(Field field) {
        return mentioned.contains(field);
    }

    @Override
    public String description() {
        return description;
    }
}
