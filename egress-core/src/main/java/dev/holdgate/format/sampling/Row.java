package dev.holdgate.format.sampling;

import static dev.holdgate.format.sampling.Passes.STRIPES;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A copy of one row of logits, and its leaders: its likeliest tokens, in order. */
final class Row {
    static final int MAX_LEADERS = STRIPES;

    final Passes.Parts parts = new Passes.Parts();
    private final Passes passes;
    private final float[] maxima = new float[STRIPES];

    /** Ranks, the best last. */
    private final long[] candidates = new long[4 * MAX_LEADERS];

    private float[] values = new float[0];
    private short[] halves = new short[0];
    private int length;
    private int longest;
    private int found;
    private int leaders;
    private float max;
    private float totalScale;
    private long total;

    Row(boolean vectors) {
        this.passes = vectors ? WidePasses.using(parts) : new Passes();
    }

    /** Reads a row, and returns whether it has a token to choose, and neither NaN nor plus infinity. */
    boolean read(Logits logits, MemorySegment memory, int row) {
        length = Math.ceilDiv(logits.columns(), STRIPES) * STRIPES;
        if (length > values.length) {
            wipe();
            halves = new short[length];
            values = new float[length];
        }
        longest = Math.max(longest, length);
        logits.read(memory, row, values, halves);
        Arrays.fill(values, logits.columns(), length, Float.NEGATIVE_INFINITY);
        Arrays.fill(maxima, Float.NEGATIVE_INFINITY);
        passes.maxima(values, length, maxima);
        float greatest = Float.NEGATIVE_INFINITY;
        for (float each : maxima) {
            greatest = Math.max(greatest, each);
        }
        max = greatest + 0f;
        totalScale = 0;
        return Float.isFinite(max);
    }

    /** Finds up to {@link #MAX_LEADERS} tokens that are not masked. At least n logits reach the nth greatest maximum. */
    void findLeaders(int count) {
        float floor = max;
        if (count > 1) {
            Arrays.sort(maxima);
            floor = Math.max(maxima[STRIPES - count], -Float.MAX_VALUE);
        }
        found = 0;
        for (int at = passes.next(values, 0, length, floor);
                at < length;
                at = passes.next(values, at + 1, length, floor)) {
            candidates[found++] = rank(at);
            if (found == candidates.length) {
                Arrays.sort(candidates);
                System.arraycopy(candidates, found - count, candidates, 0, count);
                found = count;
                floor = Math.nextUp(Rank.logit(candidates[0])); // A later token loses a tie.
            }
        }
        Arrays.sort(candidates, 0, found);
        leaders = Math.min(found, count);
    }

    int leaders() {
        return leaders;
    }

    long leader(int place) {
        return candidates[found - 1 - place];
    }

    /** Returns its length, with the masked logits that pad it. */
    int length() {
        return length;
    }

    long rank(int token) {
        return Rank.of(values[token], token);
    }

    float max() {
        return max;
    }

    float halvings(int token, float scale) {
        return Weights.halvings(values[token], max, scale);
    }

    long weight(long rank, float scale) {
        return Weights.of(Rank.logit(rank), max, scale);
    }

    /** Leaves the weights of the next {@link Passes#STRIPES} tokens in {@link #parts}. */
    void weigh(int start, float scale) {
        passes.weigh(values, start, max, scale, parts);
    }

    long totalWeight(float scale) {
        if (scale != totalScale) {
            total = passes.totalWeight(values, length, max, scale);
            totalScale = scale;
        }
        return total;
    }

    void wipe() {
        Arrays.fill(values, 0, longest, 0);
        Arrays.fill(halves, 0, longest, (short) 0);
        Arrays.fill(maxima, 0);
        Arrays.fill(candidates, 0);
        Arrays.fill(parts.upper, 0);
        Arrays.fill(parts.lower, 0);
        longest = 0;
        max = 0;
        total = 0;
    }
}
