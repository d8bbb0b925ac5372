package dev.holdgate.example.chat.transformer;

import java.util.Arrays;

/** Arithmetic on a batch that has one row for each token. */
final class Rows {
    private Rows() {}

    /** Adds to {@code x} in place. */
    static void add(float[][] x, float[][] more) {
        for (int row = 0; row < x.length; row++) {
            for (int i = 0; i < x[row].length; i++) {
                x[row][i] += more[row][i];
            }
        }
    }

    /** Returns each row divided by its root mean square, times the weights. */
    static float[][] rmsNorm(float[][] x, float[] weights, float epsilon) {
        float[][] y = new float[x.length][weights.length];
        for (int row = 0; row < x.length; row++) {
            double squares = 0;
            for (float value : x[row]) {
                squares += (double) value * value;
            }
            float scale = (float) (1 / Math.sqrt(squares / weights.length + epsilon));
            for (int i = 0; i < weights.length; i++) {
                y[row][i] = x[row][i] * scale * weights[i];
            }
        }
        return y;
    }

    static float[][] columns(float[][] x, int from, int count) {
        return Arrays.stream(x)
                .map(row -> Arrays.copyOfRange(row, from, from + count))
                .toArray(float[][]::new);
    }
}
