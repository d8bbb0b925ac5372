package dev.holdgate.format.sampling;

/**
 * Probabilities as whole numbers, whose sum is the same in any order. The likeliest token weighs 2<sup>40</sup>. Each step
 * is one IEEE operation, so every processor gives the same bits. {@code weights.cuh} is its twin.
 */
final class Weights {
    static final int BITS = 40;

    /** A token that is this many halvings less likely than the best weighs nothing. */
    static final float MAX_HALVINGS = 42;

    /** Adding this rounds to a whole number, which is then in the sum's lowest bits. */
    static final float ROUNDER = 0x1.8p23f;

    // The Taylor series of 2 to the x, which is within 2e-7 from -1/2 to 1/2.
    static final float C1 = 0x1.62e430p-1f;
    static final float C2 = 0x1.ebfbe0p-3f;
    static final float C3 = 0x1.c6b08ep-5f;
    static final float C4 = 0x1.3b2ab6p-7f;
    static final float C5 = 0x1.5d87fep-10f;
    static final float C6 = 0x1.430912p-13f;

    static final int FRACTION_BITS = 23;

    private static final float LOG2_E = 0x1.715476p0f;
    private static final int LOG_BITS = 30;

    private Weights() {}

    /** Returns the halvings of probability for each unit of logit, at a temperature above 0. */
    static float scale(float temperature) {
        return Math.min(LOG2_E / temperature, Float.MAX_VALUE);
    }

    static float halvings(float logit, float max, float scale) {
        float halvings = (max - logit) * scale;
        return halvings < MAX_HALVINGS ? halvings : MAX_HALVINGS;
    }

    static long of(float logit, float max, float scale) {
        float halvings = halvings(logit, max, scale);
        float rounded = ROUNDER - halvings;
        float x = (ROUNDER - rounded) - halvings;
        float power = Math.fma(Math.fma(Math.fma(C6, x, C5), x, C4), x, C3);
        power = Math.fma(Math.fma(Math.fma(power, x, C2), x, C1), x, 1f);
        int exponent = (Float.floatToRawIntBits(rounded) + BITS) << FRACTION_BITS;
        return (long) Math.rint(Float.intBitsToFloat(Float.floatToRawIntBits(power) + exponent));
    }

    /** Returns the natural logarithm of a row's total weight over that of its best token. Each squaring gives one bit. */
    static float log(long total) {
        int zeros = Long.numberOfLeadingZeros(total);
        long log2 = Long.SIZE - 1L - zeros - BITS;
        long significand = total << zeros >>> Integer.SIZE;
        for (int bit = 0; bit < LOG_BITS; bit++) {
            long square = significand * significand;
            long carry = square >>> (Long.SIZE - 1);
            log2 = 2 * log2 + carry;
            significand = square >>> (Integer.SIZE - 1 + carry);
        }
        return (float) log2 * (C1 / (1 << LOG_BITS));
    }

    /** Returns a share of a weight, rounded down. The share is an unsigned fraction of 2<sup>64</sup>. */
    static long share(long weight, long fraction) {
        return Math.unsignedMultiplyHigh(weight, fraction);
    }
}
