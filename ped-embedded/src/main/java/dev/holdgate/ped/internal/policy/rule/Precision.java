package dev.holdgate.ped.internal.policy.rule;

import dev.holdgate.Code;
import dev.holdgate.DType;
import dev.holdgate.Reduction;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.authority.Scope;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.tensor.Lineage;
import dev.holdgate.spi.term.Requirement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How much of a tensor an allow lets out.
 *
 * @param limits the reduction that would bring any tensor within them
 * @param reduces whether a tensor that exceeds them is reduced, rather than denied
 * @param maxMantissaBits that of the limits, or {@link Scope#ANY_PRECISION}
 */
public record Precision(Reduction limits, boolean reduces, int maxMantissaBits) {
    public Precision(Reduction limits, boolean reduces) {
        this(limits, reduces, limits.mantissaBits().orElse(Scope.ANY_PRECISION));
    }

    /** One of the limits. */
    enum Limit {
        MANTISSA_BITS,
        CAST,
        TOP_K,
        FIRST_N
    }

    /** Returns a limit that the act is not known to be within, or null. */
    @Nullable
    Limit exceededBy(Descriptor act) {
        Measurement found = act.subject().measurement();
        if (maxMantissaBits != Scope.ANY_PRECISION
                && (found == null || !found.hasPrecision() || found.mantissaBits() > maxMantissaBits)) {
            return Limit.MANTISSA_BITS;
        }
        if (limits.cast().isPresent() && !isAsCoarse(act, limits.cast().get())) {
            return Limit.CAST;
        }
        if (limits.topK().isPresent() && width(act) > limits.topK().getAsInt()) {
            return Limit.TOP_K;
        }
        return limits.firstN().isPresent() && reach(act) > limits.firstN().getAsLong() ? Limit.FIRST_N : null;
    }

    /** Says so if the act's rows are so short that a limit on a row would let all of its many values out. */
    Requirement.@Nullable Unmet unboundBy(Descriptor act) {
        long limit = Math.min(
                limits.topK().orElse(Integer.MAX_VALUE), limits.firstN().orElse(Long.MAX_VALUE));
        if ((limits.topK().isEmpty() && limits.firstN().isEmpty()) || !(Field.SHAPE.of(act) instanceof List<?> shape)) {
            return null;
        }
        long row = last(shape);
        long values = shape.stream().mapToLong(Long.class::cast).reduce(1, (product, each) -> product * each);
        if (row > limit
                || values <= limit
                || Lineage.of(act.subject())
                        .filter(made -> last(made.shape()) > row)
                        .isPresent()) {
            return null;
        }
        return new Requirement.Unmet(
                Code.PRECISION_MISMATCH,
                "the rule's 'precision' keeps %d values of a row, but the shape %s has rows of %d, so every value would leave"
                        .formatted(limit, shape, row),
                "Put the values to choose among in the last dimension, or give the rule a 'shape' that ends in %d to let them all out."
                        .formatted(row));
    }

    /** The floating-point types of 8 bits are coarser than those of 16, but have a range that I8 has not. */
    private static boolean isAsCoarse(Descriptor act, DType cast) {
        if (!(Field.DTYPE.of(act) instanceof String name)) {
            return false;
        }
        DType dtype = DType.valueOf(name);
        int place = Reduction.CASTS.indexOf(dtype);
        return place < 0 ? dtype.bits() < cast.bits() : place <= Reduction.CASTS.indexOf(cast);
    }

    /** Returns how many values the act has along its last dimension, or the most that it could if that is unknown. */
    static long width(Descriptor act) {
        return Field.SHAPE.of(act) instanceof List<?> shape ? last(shape) : Long.MAX_VALUE;
    }

    /** Returns how many leading values the act draws on. The greatest few come from anywhere among them. */
    static long reach(Descriptor act) {
        return Lineage.of(act.subject())
                .map(made ->
                        Math.min(last(made.shape()), made.reduction().firstN().orElse(Long.MAX_VALUE)))
                .orElseGet(() -> width(act));
    }

    private static long last(List<?> shape) {
        return shape.isEmpty() ? 1 : (Long) shape.getLast();
    }
}
