package dev.holdgate.djl;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import dev.holdgate.Batch;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import dev.holdgate.region.ManagedTensor;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Holds an {@link NDArray} of DJL's PyTorch engine from where it lies, on the CPU or a GPU. A view, such as a transpose
 * or a decoder's last position, needs no copy first. The array's name, if it has one, is the tensor's.
 *
 * <p>Once a call returns, the array and its manager may be closed, and the same thread may overwrite the array. Until
 * then no other thread may do either. On a GPU, call from the thread that computed the array: the snapshot is queued on
 * that thread's current PyTorch stream.
 */
public final class GovernedArrays {
    private GovernedArrays() {}

    /**
     * Holds an array, as {@link Egress#hold(Tensor, Intent)} does.
     *
     * @throws IllegalArgumentException also if the array is closed, of another engine, on neither the CPU nor CUDA, not
     *     dense, of a type that has no {@code DType}, or a conjugated or negated view
     * @throws IllegalStateException if libtorch is older than 2.7, or the array's CUDA stream cannot be known
     */
    public static Held hold(Egress egress, NDArray array, Intent intent) {
        return hold(egress, array, intent, UnaryOperator.identity());
    }

    /**
     * Does as {@link #hold(Egress, NDArray, Intent)}, with the tensor's options.
     *
     * @param options for example {@code tensor -> tensor.reduced(Reduction.topK(5))}
     */
    public static Held hold(Egress egress, NDArray array, Intent intent, UnaryOperator<Tensor> options) {
        return with(
                array, tensor -> egress.hold(requireNonNull(options.apply(tensor), "the result of options"), intent));
    }

    /**
     * Holds a {@code [batch, ...]} array as an act for each of the rows, as {@link Egress#hold(Tensor, List)} does. It
     * refuses what {@link #hold(Egress, NDArray, Intent)} does.
     */
    public static Batch hold(Egress egress, NDArray array, List<Rows> rows) {
        return with(array, tensor -> egress.hold(tensor, rows));
    }

    /** The tensor is lent only for the call, since closing an array that was made from Java data can free its memory. */
    static <T> T with(NDArray array, Function<Tensor, T> hold) {
        try (ManagedTensor borrowed = Libtorch.of(array).borrow(array)) {
            String name = array.getName();
            return hold.apply(
                    name == null || name.isEmpty()
                            ? borrowed.tensor()
                            : borrowed.tensor().named(name));
        }
    }
}
