package dev.holdgate.internal.tensor;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Tensor;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Attributes;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.tensor.FileFormat;
import dev.holdgate.format.tensor.Lineage;
import dev.holdgate.format.tensor.Plan;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that a descriptor says of a tensor apart from its measurement. Acts that are alike share one. */
record Form(
        Custody custody,
        String name,
        DType dtype,
        List<Long> shape,
        long sizeBytes,
        FileFormat format,
        Attributes attributes) {
    static Form of(Tensor tensor, Custody custody, FileFormat format) {
        List<Long> shape = shapeOf(tensor);
        return new Form(
                custody,
                tensor.name(),
                tensor.dtype(),
                shape,
                tensor.sizeBytes(),
                format,
                Attributes.of(attributes(tensor.name(), tensor.dtype(), shape, new Value.Text(format.id()))));
    }

    static Subject unheld(Tensor tensor, Custody custody) {
        return new Subject(
                ConsequenceClass.ACCELERATOR_EGRESS,
                custody,
                tensor.sizeBytes(),
                null,
                attributes(tensor.name(), tensor.dtype(), shapeOf(tensor), Value.UNKNOWN));
    }

    /** Returns the form of what a plan makes of a tensor of this one. */
    Form reduced(Plan plan, Lineage lineage) {
        FileFormat holding = format.holding(plan.parts());
        Map<String, Value> all = new HashMap<>(lineage.attributes());
        all.putAll(attributes(name, plan.values().dtype(), plan.values().shape(), new Value.Text(holding.id())));
        return new Form(
                custody,
                name,
                plan.values().dtype(),
                plan.values().shape(),
                plan.sizeBytes(),
                holding,
                Attributes.of(all));
    }

    /** Returns a copy of a reduced form that names this act as its parent. */
    Form withParent(ActId parent) {
        Attributes own = attributes.with(Lineage.PARENT, new Value.Text(parent.toString()));
        return new Form(custody, name, dtype, shape, sizeBytes, format, own);
    }

    Subject subject(@Nullable Measurement measurement) {
        return new Subject(ConsequenceClass.ACCELERATOR_EGRESS, custody, sizeBytes, measurement, attributes);
    }

    private static Map<String, Value> attributes(String name, DType dtype, List<Long> shape, Value format) {
        return Map.of(
                "dtype",
                new Value.Text(dtype.name()),
                "shape",
                new Value.Wholes(shape),
                "tensor",
                new Value.Text(name),
                "format",
                format);
    }

    private static List<Long> shapeOf(Tensor tensor) {
        return Arrays.stream(tensor.shape()).boxed().toList();
    }
}
