package dev.holdgate.example.logits;

import dev.holdgate.Tensor;
import java.util.Random;

/** Stands for a model whose output is a row of logits for each request. */
interface Model extends AutoCloseable {
    int REQUESTS = 2;
    int VOCABULARY = 32_000;

    /** Starts writing the batch. The tensor says where, and what to wait for. */
    Tensor forward();

    /** Returns where its next step would read each request's token. */
    Tensor nextTokens();

    @Override
    void close();

    /** Makes up logits, the same ones every time. */
    static float[] logits() {
        Random random = new Random(1);
        float[] logits = new float[REQUESTS * VOCABULARY];
        for (int i = 0; i < logits.length; i++) {
            logits[i] = (float) (3 * random.nextGaussian());
        }
        return logits;
    }
}
