package dev.holdgate.format.sampling;

/** The loops over a whole row, whose length is a multiple of {@link #STRIPES}. {@link WidePasses} gives the same results. */
sealed class Passes permits WidePasses {
    /** A stripe is every 256th logit. */
    static final int STRIPES = 256;

    /** Raises each stripe's entry to its greatest logit, or makes it NaN if one is. */
    void maxima(float[] row, int length, float[] maxima) {
        for (int start = 0; start < length; start += STRIPES) {
            for (int stripe = 0; stripe < STRIPES; stripe++) {
                maxima[stripe] = Math.max(maxima[stripe], row[start + stripe]);
            }
        }
    }

    /** Returns the first place from {@code from} whose logit is at least the floor, or the length. */
    int next(float[] row, int from, int length, float floor) {
        int at = from;
        while (at < length && row[at] < floor) {
            at++;
        }
        return at;
    }

    long totalWeight(float[] row, int length, float max, float scale) {
        long total = 0;
        for (int i = 0; i < length; i++) {
            total += Weights.of(row[i], max, scale);
        }
        return total;
    }

    /** Writes the weights of the {@link #STRIPES} logits from {@code start}, each as an upper and a lower part. */
    void weigh(float[] row, int start, float max, float scale, Parts into) {
        for (int i = 0; i < STRIPES; i++) {
            long weight = Weights.of(row[start + i], max, scale);
            into.upper[i] = (int) (weight >>> Parts.BITS);
            into.lower[i] = (int) weight & ((1 << Parts.BITS) - 1);
        }
    }

    /** Weights in two parts, since few processors convert a vector of floats to longs. The lower may be negative. */
    static final class Parts {
        static final int BITS = Weights.BITS / 2;

        final int[] upper = new int[STRIPES];
        final int[] lower = new int[STRIPES];

        long weight(int index) {
            return ((long) upper[index] << BITS) + lower[index];
        }
    }
}
