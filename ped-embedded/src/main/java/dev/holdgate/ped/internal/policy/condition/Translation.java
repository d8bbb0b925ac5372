package dev.holdgate.ped.internal.policy.condition;

import dev.cel.common.Operator;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.rule.Formula;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a well-typed expression into a {@link Formula}: its logic, and its comparisons of a field with literals. */
final class Translation {
    private final Function<CelExpr, String> text;

    Translation(Function<CelExpr, String> text) {
        this.text = text;
    }

    Formula of(CelExpr expression) {
        if (is(expression, CelConstant.Kind.BOOLEAN_VALUE)) {
            return expression.constant().booleanValue() ? Formula.TRUE : Formula.FALSE;
        }
        Formula known = expression.getKind() == Kind.CALL ? call(expression.call()) : null;
        return known != null ? known : new Formula.Opaque(text.apply(expression), true);
    }

    private @Nullable Formula call(CelExpr.CelCall call) {
        List<CelExpr> args = call.args();
        return switch (Operator.findReverse(call.function()).orElse(null)) {
            case LOGICAL_AND -> new Formula.All(args.stream().map(this::of).toList());
            case LOGICAL_OR -> new Formula.Any(args.stream().map(this::of).toList());
            case LOGICAL_NOT -> of(args.getFirst()).negated();
            case EQUALS -> equal(args.get(0), args.get(1));
            case NOT_EQUALS -> negated(equal(args.get(0), args.get(1)));
            case GREATER -> greater(args.get(0), args.get(1));
            case LESS -> greater(args.get(1), args.get(0));
            case LESS_EQUALS -> negated(greater(args.get(0), args.get(1)));
            case GREATER_EQUALS -> negated(greater(args.get(1), args.get(0)));
            case IN ->
                args.get(1).getKind() == Kind.LIST
                        ? among(args.get(0), args.get(1).list().elements())
                        : null;
            case null, default -> null;
        };
    }

    private static @Nullable Formula equal(CelExpr left, CelExpr right) {
        Formula above = greater(left, right);
        Formula below = greater(right, left);
        if (above != null && below != null) {
            return Formula.any(above, below).negated();
        }
        return field(left) != null || label(left) != null ? among(left, List.of(right)) : among(right, List.of(left));
    }

    private static @Nullable Formula greater(CelExpr left, CelExpr right) {
        Field high = field(left);
        if (high != null && isBound(right)) {
            return new Formula.Above(high, right.constant().int64Value(), true);
        }
        Field low = field(right);
        if (low != null && isBound(left)) {
            return new Formula.Above(low, left.constant().int64Value() - 1, false);
        }
        return null;
    }

    private static @Nullable Formula among(CelExpr subject, List<CelExpr> literals) {
        String label = label(subject);
        Field field = label == null ? field(subject) : Field.LABELS;
        if (field == null || !literals.stream().allMatch(literal -> is(literal, CelConstant.Kind.STRING_VALUE))) {
            return null;
        }
        Set<String> values = new LinkedHashSet<>();
        literals.forEach(literal -> values.add(literal.constant().stringValue()));
        return new Formula.Among(field, label == null ? "" : label, values, true);
    }

    /** Returns the key in {@code act.labels.tier} or {@code act.labels["tier"]}. */
    private static @Nullable String label(CelExpr expression) {
        if (expression.getKind() == Kind.SELECT && !expression.select().testOnly()) {
            return field(expression.select().operand()) == Field.LABELS
                    ? expression.select().field()
                    : null;
        }
        if (expression.getKind() != Kind.CALL || !expression.call().function().equals(Operator.INDEX.getFunction())) {
            return null;
        }
        List<CelExpr> args = expression.call().args();
        return field(args.getFirst()) == Field.LABELS && is(args.getLast(), CelConstant.Kind.STRING_VALUE)
                ? args.getLast().constant().stringValue()
                : null;
    }

    private static @Nullable Field field(CelExpr expression) {
        if (expression.getKind() != Kind.SELECT || expression.select().testOnly()) {
            return null;
        }
        CelExpr operand = expression.select().operand();
        return operand.getKind() == Kind.IDENT && operand.ident().name().equals(ActValue.NAME)
                ? ActValue.FIELDS.get(expression.select().field())
                : null;
    }

    /** Leaves room to count one down. */
    private static boolean isBound(CelExpr expression) {
        return is(expression, CelConstant.Kind.INT64_VALUE)
                && expression.constant().int64Value() != Long.MIN_VALUE;
    }

    private static boolean is(CelExpr expression, CelConstant.Kind kind) {
        return expression.getKind() == Kind.CONSTANT && expression.constant().getKind() == kind;
    }

    private static @Nullable Formula negated(@Nullable Formula formula) {
        return formula == null ? null : formula.negated();
    }
}
