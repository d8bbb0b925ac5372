package dev.holdgate.region.internal.device;

import dev.holdgate.DType;
import dev.holdgate.Decoder;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.data.Owner;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The tensors of one step, whose frameworks keep their memory until this is closed. */
public final class StepTensors implements AutoCloseable {
    private final List<Owner> owners = new ArrayList<>(2);

    private StepTensors() {}

    /** Checks that a step of this many rows stays inside its tensors, and has their memory kept. */
    public static StepTensors retain(Tensor tokens, @Nullable Tensor logits, int rows) {
        if (rows > Decoder.MAX_ROWS) {
            throw new IllegalArgumentException("a step has at most " + Decoder.MAX_ROWS + " rows, not " + rows);
        }
        long[] shape = tokens.shape();
        if ((tokens.dtype() != DType.I32 && tokens.dtype() != DType.I64)
                || !tokens.strides().isDense()
                || shape.length != 1
                || shape[0] < rows) {
            throw new IllegalArgumentException(
                    "the tokens of " + rows + " rows need a dense I32 or I64 tensor of that length, not " + tokens);
        }
        if (logits != null && (logits.shape().length != 2 || logits.shape()[0] < rows)) {
            throw new IllegalArgumentException("the logits of " + rows + " rows cannot be " + logits);
        }
        StepTensors kept = new StepTensors();
        try {
            kept.add(tokens.owner());
            kept.add(logits == null ? null : logits.owner());
            return kept;
        } catch (RuntimeException | Error failure) {
            kept.close();
            throw failure;
        }
    }

    /** Returns whether a task has already ended well. A step waits for none. */
    public static boolean hasSucceeded(Producer.Task task) {
        AtomicBoolean succeeded = new AtomicBoolean();
        var _ = task.completion().thenRun(() -> succeeded.set(true));
        return succeeded.get();
    }

    private void add(@Nullable Owner owner) {
        if (owner != null) {
            owner.retain();
            owners.add(owner);
        }
    }

    /** Returns whether closing may run a framework's deleter, which may block. */
    public boolean isOwned() {
        return !owners.isEmpty();
    }

    @Override
    public void close() {
        owners.forEach(Owner::release);
    }
}
