package dev.holdgate.format.sampling;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static jdk.incubator.vector.VectorOperators.ADD;
import static jdk.incubator.vector.VectorOperators.GE;
import static jdk.incubator.vector.VectorOperators.LSHL;

import dev.holdgate.format.tensor.Parts;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/** {@link Passes} with the Vector API. No vector crosses a call that might not be inlined, since it would be boxed. */
final class WidePasses extends Passes {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
    private static final int LANES = SPECIES.length();

    // Adding these rounds a probability to the unit of a weight's upper part, and what is left to that of its lower.
    private static final float UPPER = 0x1p3f;
    private static final float LOWER = 0x1.8p-17f;

    private final Parts parts;

    /** Takes working space, which its owner wipes. */
    private WidePasses(Parts parts) {
        this.parts = parts;
    }

    static Passes using(Parts parts) {
        return new WidePasses(parts);
    }

    @Override
    void maxima(float[] row, int length, float[] maxima) {
        for (int start = 0; start < length; start += STRIPES) {
            for (int stripe = 0; stripe < STRIPES; stripe += LANES) {
                fromArray(SPECIES, maxima, stripe)
                        .max(fromArray(SPECIES, row, start + stripe))
                        .intoArray(maxima, stripe);
            }
        }
    }

    @Override
    int next(float[] row, int from, int length, float floor) {
        int at = from;
        while (at <= length - LANES
                && !fromArray(SPECIES, row, at).compare(GE, floor).anyTrue()) {
            at += LANES;
        }
        return super.next(row, at, length, floor);
    }

    @Override
    long totalWeight(float[] row, int length, float max, float scale) {
        long total = 0;
        for (int start = 0; start < length; start += STRIPES) {
            weigh(row, start, max, scale, parts);
            total += ((long) sum(parts.upper) << Parts.BITS) + sum(parts.lower);
        }
        return total;
    }

    private static int sum(int[] values) {
        IntVector sums = IntVector.zero(INTS);
        for (int i = 0; i < STRIPES; i += LANES) {
            sums = sums.add(IntVector.fromArray(INTS, values, i));
        }
        return sums.reduceLanes(ADD);
    }

    @Override
    void weigh(float[] row, int start, float max, float scale, Parts into) {
        for (int i = 0; i < STRIPES; i += LANES) {
            // Floats that are not negative are in the same order as their bits, and comparing those is cheaper.
            FloatVector halvings = broadcast(SPECIES, max)
                    .sub(fromArray(SPECIES, row, start + i))
                    .mul(scale)
                    .reinterpretAsInts()
                    .min(Float.floatToRawIntBits(Weights.MAX_HALVINGS))
                    .reinterpretAsFloats();
            FloatVector rounded = broadcast(SPECIES, Weights.ROUNDER).sub(halvings);
            FloatVector x = broadcast(SPECIES, Weights.ROUNDER).sub(rounded).sub(halvings);
            FloatVector probability = broadcast(SPECIES, Weights.C6)
                    .fma(x, broadcast(SPECIES, Weights.C5))
                    .fma(x, broadcast(SPECIES, Weights.C4))
                    .fma(x, broadcast(SPECIES, Weights.C3))
                    .fma(x, broadcast(SPECIES, Weights.C2))
                    .fma(x, broadcast(SPECIES, Weights.C1))
                    .fma(x, broadcast(SPECIES, 1f))
                    .reinterpretAsInts()
                    .add(rounded.reinterpretAsInts().lanewise(LSHL, Weights.FRACTION_BITS))
                    .reinterpretAsFloats();
            FloatVector upper = probability.add(UPPER);
            FloatVector lower = probability.sub(upper.sub(UPPER)).add(LOWER);
            upper.reinterpretAsInts().sub(Float.floatToRawIntBits(UPPER)).intoArray(into.upper, i);
            lower.reinterpretAsInts().sub(Float.floatToRawIntBits(LOWER)).intoArray(into.lower, i);
        }
    }
}
