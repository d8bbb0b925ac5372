package dev.holdgate.example.chat.transformer;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import java.util.Arrays;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * A matrix product plus a bias. The weights lie in panels, each for two vectors' worth of outputs. A panel stays in the
 * processor's cache while every row of the batch uses it, so a step reads each weight from memory once.
 */
final class Linear {
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    private static final int LANES = FLOATS.length();
    private static final int PANEL = 2 * LANES;

    private final int inputs;
    private final int outputs;
    private final float[][] panels;
    private final float[] bias;

    Linear(float[] weights, boolean transposed, float[] bias) {
        outputs = bias.length;
        inputs = weights.length / outputs;
        panels = new float[Math.ceilDiv(outputs, PANEL)][inputs * PANEL];
        this.bias = Arrays.copyOf(bias, panels.length * PANEL);
        for (int out = 0; out < outputs; out++) {
            float[] panel = panels[out / PANEL];
            for (int in = 0; in < inputs; in++) {
                panel[in * PANEL + out % PANEL] = weights[transposed ? in * outputs + out : out * inputs + in];
            }
        }
    }

    /** Returns one output's weights, which in a table of embeddings are one token's. */
    float[] row(int output) {
        float[] row = new float[inputs];
        for (int in = 0; in < inputs; in++) {
            row[in] = panels[output / PANEL][in * PANEL + output % PANEL];
        }
        return row;
    }

    float[][] apply(float[][] x) {
        float[][] y = new float[x.length][bias.length];
        IntStream.range(0, panels.length).parallel().forEach(panel -> {
            for (int row = 0; row < x.length; row += 4) {
                fourRows(panel, x, y, row);
            }
        });
        if (outputs < bias.length) {
            Arrays.setAll(y, row -> Arrays.copyOf(y[row], outputs));
        }
        return y;
    }

    /** Keeps eight sums in registers. Where fewer than four rows are left, it works out the last one again. */
    private void fourRows(int panel, float[][] x, float[][] y, int a) {
        int b = Math.min(a + 1, x.length - 1);
        int c = Math.min(a + 2, x.length - 1);
        int d = Math.min(a + 3, x.length - 1);
        float[] xa = x[a], xb = x[b], xc = x[c], xd = x[d], weights = panels[panel];
        int at = panel * PANEL;
        FloatVector a0 = fromArray(FLOATS, bias, at), b0 = a0, c0 = a0, d0 = a0;
        FloatVector a1 = fromArray(FLOATS, bias, at + LANES), b1 = a1, c1 = a1, d1 = a1;
        // With one counter the JIT unrolls this loop and runs out of registers, which costs a third of the speed.
        for (int in = 0, w = 0; w < weights.length; in++, w += PANEL) {
            FloatVector w0 = fromArray(FLOATS, weights, w);
            FloatVector w1 = fromArray(FLOATS, weights, w + LANES);
            FloatVector value = broadcast(FLOATS, xa[in]);
            a0 = value.fma(w0, a0);
            a1 = value.fma(w1, a1);
            value = broadcast(FLOATS, xb[in]);
            b0 = value.fma(w0, b0);
            b1 = value.fma(w1, b1);
            value = broadcast(FLOATS, xc[in]);
            c0 = value.fma(w0, c0);
            c1 = value.fma(w1, c1);
            value = broadcast(FLOATS, xd[in]);
            d0 = value.fma(w0, d0);
            d1 = value.fma(w1, d1);
        }
        a0.intoArray(y[a], at);
        a1.intoArray(y[a], at + LANES);
        b0.intoArray(y[b], at);
        b1.intoArray(y[b], at + LANES);
        c0.intoArray(y[c], at);
        c1.intoArray(y[c], at + LANES);
        d0.intoArray(y[d], at);
        d1.intoArray(y[d], at + LANES);
    }
}
