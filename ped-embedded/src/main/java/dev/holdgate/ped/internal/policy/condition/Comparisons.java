package dev.holdgate.ped.internal.policy.condition;

import dev.cel.common.Operator;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.ast.CelMutableExpr;
import dev.cel.common.navigation.CelNavigableMutableExpr;
import dev.holdgate.ped.internal.policy.rule.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds each place where a condition compares a value of the act with text that is written out. */
final class Comparisons {
    enum Relation {
        EQUAL,
        UNEQUAL,
        START,
        PART,
        PATTERN
    }

    /**
     * One such place.
     *
     * @param subject the act's value, as {@link ValueKind#of} takes it
     * @param literal a string, or the selection of a key
     * @param operand what gives the act's value
     * @param site the whole comparison
     */
    record Comparison(
            String subject, Relation relation, CelMutableExpr literal, CelMutableExpr operand, CelMutableExpr site) {
        String text() {
            return literal.getKind() == Kind.SELECT
                    ? literal.select().field()
                    : literal.constant().stringValue();
        }

        boolean isWhole() {
            return relation == Relation.EQUAL || relation == Relation.UNEQUAL;
        }

        void replace(String text) {
            if (literal.getKind() == Kind.SELECT) {
                literal.select().setField(text);
            } else {
                literal.setConstant(CelConstant.ofValue(text));
            }
        }
    }

    private final CelNavigableMutableExpr node;
    private final List<Comparison> found;

    private Comparisons(CelNavigableMutableExpr node, List<Comparison> found) {
        this.node = node;
        this.found = found;
    }

    static List<Comparison> in(CelMutableExpr condition) {
        List<Comparison> found = new ArrayList<>();
        CelNavigableMutableExpr.fromExpr(condition).allNodes().forEach(node -> new Comparisons(node, found).visit());
        return found;
    }

    private void visit() {
        CelMutableExpr expression = node.expr();
        if (expression.getKind() == Kind.CALL) {
            call(expression.call());
        } else if (expression.getKind() == Kind.SELECT) {
            CelMutableExpr map = expression.select().operand();
            String subject = subject(map);
            if (subject != null && subject.startsWith(ArgsValue.NAME + ".")) {
                found.add(new Comparison(subject + ValueKind.ITEMS, Relation.EQUAL, expression, map, expression));
            }
        }
    }

    private void call(CelMutableExpr.CelMutableCall call) {
        List<CelMutableExpr> operands = new ArrayList<>(call.args());
        call.target().ifPresent(operands::addFirst);
        if (operands.size() != 2) {
            return;
        }
        CelMutableExpr left = operands.getFirst();
        CelMutableExpr right = operands.getLast();
        switch (Operator.findReverse(call.function()).orElse(null)) {
            case EQUALS -> equal(left, right, Relation.EQUAL);
            case NOT_EQUALS -> equal(left, right, Relation.UNEQUAL);
            case IN -> among(left, right);
            case INDEX -> among(right, left);
            case null, default -> {
                switch (call.function()) {
                    case "startsWith" -> add(left, "", Relation.START, right);
                    case "endsWith", "contains" -> add(left, "", Relation.PART, right);
                    case "matches" -> add(left, "", Relation.PATTERN, right);
                    default -> {}
                }
            }
        }
    }

    private void equal(CelMutableExpr left, CelMutableExpr right, Relation relation) {
        List<CelMutableExpr> lefts = items(left);
        List<CelMutableExpr> rights = items(right);
        for (int i = 0; i < Math.min(lefts.size(), rights.size()); i++) {
            equal(lefts.get(i), rights.get(i), relation);
        }
        add(left, "", relation, right);
        add(right, "", relation, left);
        rights.forEach(item -> add(left, ValueKind.ITEMS, relation, item));
        lefts.forEach(item -> add(right, ValueKind.ITEMS, relation, item));
    }

    private void among(CelMutableExpr one, CelMutableExpr many) {
        items(many).forEach(item -> equal(one, item, Relation.EQUAL));
        add(many, ValueKind.ITEMS, Relation.EQUAL, one);
    }

    private void add(CelMutableExpr operand, String suffix, Relation relation, CelMutableExpr other) {
        for (CelMutableExpr value : alternatives(operand)) {
            String subject = subject(value);
            for (CelMutableExpr literal : alternatives(other)) {
                if (subject != null && isText(literal)) {
                    found.add(new Comparison(subject + suffix, relation, literal, operand, node.expr()));
                }
            }
        }
    }

    /** The variable of a loop over a list that is written out stands for each of its items. */
    private List<CelMutableExpr> alternatives(CelMutableExpr expression) {
        return range(expression)
                .map(Comparisons::items)
                .filter(items -> !items.isEmpty())
                .orElse(List.of(expression));
    }

    private @Nullable String subject(CelMutableExpr expression) {
        return switch (expression.getKind()) {
            case IDENT -> {
                Optional<CelMutableExpr> range = range(expression);
                yield range.isEmpty() ? expression.ident().name() : within(range.get(), ValueKind.ITEMS);
            }
            case SELECT ->
                within(expression.select().operand(), "." + expression.select().field());
            case COMPREHENSION -> subject(expression.comprehension().iterRange());
            case CALL -> {
                List<CelMutableExpr> args = expression.call().args();
                String function = expression.call().function();
                if (function.equals(Operator.INDEX.getFunction())) {
                    CelMutableExpr key = args.getLast();
                    yield within(
                            args.getFirst(), isText(key) ? "." + key.constant().stringValue() : ValueKind.ITEMS);
                }
                yield args.size() == 1 && List.of("string", "dyn").contains(function) ? subject(args.getFirst()) : null;
            }
            default -> null;
        };
    }

    private @Nullable String within(CelMutableExpr whole, String step) {
        String subject = subject(whole);
        return subject == null ? null : subject + step;
    }

    /** Returns what a loop runs over, if this is its variable, within its step. Loops do not nest. */
    private Optional<CelMutableExpr> range(CelMutableExpr variable) {
        if (variable.getKind() != Kind.IDENT) {
            return Optional.empty();
        }
        for (var outer = node.parent(); outer.isPresent(); outer = outer.get().parent()) {
            if (outer.get().getKind() == Kind.COMPREHENSION) {
                CelMutableExpr.CelMutableComprehension loop = outer.get().expr().comprehension();
                if (loop.iterVar().equals(variable.ident().name())
                        && CelNavigableMutableExpr.fromExpr(loop.loopStep())
                                .allNodes()
                                .anyMatch(inner -> inner.id() == variable.id())) {
                    return Optional.of(loop.iterRange());
                }
            }
        }
        return Optional.empty();
    }

    /** Returns the items of a list, or the keys of a map, that is written out. */
    private static List<CelMutableExpr> items(CelMutableExpr expression) {
        return switch (expression.getKind()) {
            case LIST -> expression.list().elements();
            case MAP ->
                expression.map().entries().stream()
                        .map(CelMutableExpr.CelMutableMap.Entry::key)
                        .toList();
            default -> List.of();
        };
    }

    private static boolean isText(CelMutableExpr expression) {
        return expression.getKind() == Kind.CONSTANT
                && expression.constant().getKind() == CelConstant.Kind.STRING_VALUE;
    }
}
