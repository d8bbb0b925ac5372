package dev.holdgate.internal.tensor;

import dev.holdgate.Custody;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.tensor.FileFormat;
import dev.holdgate.format.tensor.Lineage;
import dev.holdgate.format.tensor.Plan;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The forms of recent tensors, since a server's outputs come in few. Any thread may call: a form is immutable, so a race
 * can only make one twice.
 */
final class Forms {
    private static final int SLOTS = 256;

    private final @Nullable Form[] recent = new Form[SLOTS];

    private final @Nullable Reduced[] reductions = new Reduced[SLOTS];

    /** A reduction's plan and result. The result names the first act that needed it, so use {@link Form#withParent}. */
    record Reduced(Form source, Reduction reduction, Plan plan, Form result) {}

    @SuppressWarnings("ReferenceEquality") // Acts that are alike share their form.
    Reduced reduced(Form source, Reduction reduction, ActId parent) throws Refusal {
        int slot = Math.floorMod(System.identityHashCode(source), SLOTS);
        Reduced known = reductions[slot];
        if (known == null || known.source != source || !known.reduction.equals(reduction)) {
            Plan plan = Plan.of(source.dtype(), source.shape(), reduction);
            Lineage lineage = new Lineage(parent, source.dtype(), source.shape(), reduction);
            known = new Reduced(source, reduction, plan, source.reduced(plan, lineage));
            reductions[slot] = known;
        }
        return known;
    }

    Form of(Tensor tensor, Custody custody, FileFormat format) {
        long[] shape = tensor.shape();
        int slot = Math.floorMod(31 * Arrays.hashCode(shape) + tensor.name().hashCode() + format.hashCode(), SLOTS);
        Form form = recent[slot];
        if (form == null
                || form.custody() != custody
                || form.format() != format
                || form.dtype() != tensor.dtype()
                || !form.name().equals(tensor.name())
                || !isSame(form.shape(), shape)) {
            form = Form.of(tensor, custody, format);
            recent[slot] = form;
        }
        return form;
    }

    private static boolean isSame(List<Long> known, long[] shape) {
        boolean same = known.size() == shape.length;
        for (int i = 0; same && i < shape.length; i++) {
            same = known.get(i) == shape[i];
        }
        return same;
    }
}
