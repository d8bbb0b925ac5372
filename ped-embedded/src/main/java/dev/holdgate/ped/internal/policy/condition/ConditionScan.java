package dev.holdgate.ped.internal.policy.condition;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.navigation.CelNavigableExpr;
import dev.holdgate.format.pattern.PastedPatterns;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.wording.Spelling;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.ped.internal.policy.yaml.Item;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Walks a parsed condition to find the fields that it mentions, and to report whatever would leave its cost open. */
final class ConditionScan {
    private static final String BACKSPACE = "this pattern holds a backspace, which is what \\b means in CEL's quotes;"
            + " for the edge of a word, use a raw string, such as r'\\bword\\b'";

    private final CelAbstractSyntaxTree parsed;
    private final Item item;
    private final Patterns patterns;
    private final Set<Field> mentioned = EnumSet.noneOf(Field.class);
    private boolean sound = true;

    private ConditionScan(CelAbstractSyntaxTree parsed, Item item, Patterns patterns) {
        this.parsed = parsed;
        this.item = item;
        this.patterns = patterns;
    }

    /** Returns nothing if a problem was reported. */
    static Optional<List<Field>> fieldsOf(CelAbstractSyntaxTree parsed, Item item, Patterns patterns) {
        ConditionScan scan = new ConditionScan(parsed, item, patterns);
        CelNavigableAst.fromAst(parsed).getRoot().allNodes().forEach(scan::visit);
        return scan.sound ? Optional.of(List.copyOf(scan.mentioned)) : Optional.empty();
    }

    private void visit(CelNavigableExpr node) {
        switch (node.getKind()) {
            case IDENT -> variable(node);
            case CALL -> call(node);
            case COMPREHENSION -> loop(node);
            default -> {}
        }
    }

    private void variable(CelNavigableExpr node) {
        String name = node.expr().ident().name();
        if (name.startsWith(".")) {
            // CEL reads it as the variable, but nothing that looks for the variable by name would find it.
            report(node, "write " + Words.quote(name.substring(1)) + " without the dot before it");
        } else if (name.equals(ActValue.NAME)) {
            node.parent()
                    .filter(parent -> parent.getKind() == Kind.SELECT)
                    .ifPresentOrElse(
                            parent -> field(node, parent.expr().select().field()),
                            () -> report(node, "'act' must be followed by a field, as in act.model"));
        }
    }

    private void field(CelNavigableExpr act, String key) {
        Field field = ActValue.FIELDS.get(key);
        if (field == null) {
            report(act, "'act' has no field " + Words.quote(key) + "; " + Spelling.hint(key, ActValue.FIELDS.keySet()));
        } else {
            mentioned.add(field);
        }
    }

    private void call(CelNavigableExpr node) {
        CelExpr.CelCall call = node.expr().call();
        if (call.function().equals("map")) {
            report(node, "map() is not available; use all(), exists(), exists_one() or filter()");
        } else if (call.function().equals("matches") && !call.args().isEmpty()) {
            CelExpr pattern = call.args().getLast();
            if (pattern.getKind() == Kind.CONSTANT && pattern.constant().getKind() == CelConstant.Kind.STRING_VALUE) {
                String source = pattern.constant().stringValue();
                PastedPatterns.fault(source, true)
                        .map(fault -> "this pattern cannot be used: " + fault + ", in a raw string such as r'...'")
                        .or(() -> source.contains("\b") ? Optional.of(BACKSPACE) : patterns.add(source))
                        .ifPresent(problem -> report(node, problem));
            } else {
                report(node, "the pattern of matches() must be written out in quotes");
            }
        }
    }

    /** Loops within loops, like chains of {@code map}, can double a string at every level. */
    private void loop(CelNavigableExpr node) {
        CelNavigableExpr.fromExpr(node.expr().comprehension().loopStep())
                .allNodes()
                .filter(inner -> inner.getKind() == Kind.COMPREHENSION)
                .findFirst()
                .ifPresent(inner -> report(inner, "a condition may not have one loop inside another"));
    }

    private void report(CelNavigableExpr node, String message) {
        sound = false;
        item.report(parsed.getSource().getPositionsMap().getOrDefault(node.id(), 0), message);
    }
}
