package dev.holdgate.testing;

import java.util.random.RandomGenerator;

/** Kinds of rows of logits, which between them take every path through a sampler. */
public enum LogitRows {
    PEAKED,
    FLAT,
    /** So close together that all fall in one bin. */
    NARROW,
    TIED,
    /** Both zeros, and nothing else. */
    EQUAL,
    RISING,
    /** The best values all lie where a few of a kernel's threads read. */
    STRIPED,
    HALF_MASKED,
    MOSTLY_MASKED,
    /** Differences that overflow, and subnormal values. */
    EXTREME;

    private static final float[] EXTREMES = {Float.MAX_VALUE, -Float.MAX_VALUE, Float.MIN_VALUE, 6e-8f, -65504, 1e30f};

    /** Returns a row with at least one token that is not masked. */
    public float[] make(RandomGenerator random, int columns) {
        float[] row = new float[columns];
        for (int token = 0; token < columns; token++) {
            row[token] = logit(random, token, columns);
        }
        int kept = random.nextInt(columns);
        row[kept] = Float.isFinite(row[kept]) ? row[kept] : 1;
        return row;
    }

    private float logit(RandomGenerator random, int token, int columns) {
        float normal = (float) random.nextGaussian();
        return switch (this) {
            case PEAKED -> 6 * normal;
            case FLAT -> normal;
            case NARROW -> 5 + normal / 10_000;
            case TIED -> Math.round(normal);
            case EQUAL -> normal < 0 ? -0f : 0f;
            case RISING -> 3f * token / columns;
            case STRIPED -> normal / 100 - token % 1024 / 64f;
            case HALF_MASKED -> random.nextBoolean() ? normal : Float.NEGATIVE_INFINITY;
            case MOSTLY_MASKED -> random.nextInt(columns) < 3 ? normal : Float.NEGATIVE_INFINITY;
            case EXTREME -> EXTREMES[random.nextInt(EXTREMES.length)] * random.nextFloat();
        };
    }
}
