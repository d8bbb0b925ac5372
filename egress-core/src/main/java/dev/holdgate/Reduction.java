package dev.holdgate;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * A way to release less of a floating-point tensor. Each factory makes one step, and {@link #and} combines them.
 * Instances are immutable, and equal if they have the same steps.
 *
 * <p>However they were combined, the steps run in one order: {@link #firstN(long)}, then one rounding for {@link
 * #cast(DType)} and {@link #mantissaBits(int)} together, then {@link #topK(int)}. Ranking comes last so that the
 * indices say nothing that the rounded values do not.
 *
 * <p>Rounding is to nearest, ties to even. Finite values stay finite, and every NaN becomes its type's one quiet NaN.
 *
 * <p>The CPU and the GPU give the same bits.
 *
 * <p>A result whose values move needs a region of its own. In a full pool it is written over its source instead, which
 * is slower on a GPU. That fails with EF-080 only if the result is larger than its source, has wider values, or has
 * more than 4 MiB of indices and scales.
 */
// On a class, topK(5).mantissaBits(7) would compile, and drop the first step.
public sealed interface Reduction permits ReductionSteps {
    /** The largest k of {@link #topK(int)}. */
    int MAX_TOP_K = 1024;

    /** The types that {@link #cast(DType)} takes, the least precise first. */
    List<DType> CASTS = List.of(DType.I8, DType.BF16, DType.F16);

    /** Keeps the first n values along the last dimension, or all if there are no more. */
    static Reduction firstN(long n) {
        return ReductionSteps.ofFirstN(n);
    }

    /** Returns how many leading values it keeps. */
    OptionalLong firstN();

    /**
     * Converts to one of {@link #CASTS}. I8 comes with an F32 scale for each run along the last dimension: the least
     * power of two that brings the run's finite values within ±127. Infinities become ±127, and NaN becomes -128.
     */
    static Reduction cast(DType dtype) {
        return ReductionSteps.ofCast(dtype);
    }

    /** Returns the type that it converts to. */
    Optional<DType> cast();

    /** Rounds to this many bits of the fraction, and keeps the type. */
    static Reduction mantissaBits(int bits) {
        return ReductionSteps.ofMantissaBits(bits);
    }

    /** Returns how many bits of the fraction it keeps. */
    OptionalInt mantissaBits();

    /**
     * Keeps the k greatest values along the last dimension, the greatest first, with their I32 indices. NaN ranks last.
     * Of equal values, as -0 and +0 are, the one with the lower index comes first.
     */
    static Reduction topK(int k) {
        return ReductionSteps.ofTopK(k);
    }

    /** Returns how many of the greatest values it keeps. */
    OptionalInt topK();

    /** Returns the reduction that has the steps of both, and the stricter where both have one. */
    Reduction and(Reduction other);
}
