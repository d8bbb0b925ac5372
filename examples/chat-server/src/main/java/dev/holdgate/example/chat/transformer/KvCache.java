package dev.holdgate.example.chat.transformer;

import java.util.List;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** One sequence's keys and values, by layer and position, and attention over them. It grows with the sequence. */
public final class KvCache {
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;

    private final Config config;
    private final float[][][] keys;
    private final float[][][] values;

    public KvCache(Config config, int positions) {
        this.config = config;
        keys = new float[config.layers()][positions][];
        values = new float[config.layers()][positions][];
    }

    /** Keeps each input's key and value, and returns what its query finds at its own position and the earlier ones. */
    static float[][] attend(int layer, List<Model.Input> batch, float[][] queries, float[][] keys, float[][] values) {
        for (int row = 0; row < batch.size(); row++) {
            Model.Input input = batch.get(row);
            input.cache().keys[layer][input.position()] = keys[row];
            input.cache().values[layer][input.position()] = values[row];
        }
        int heads = batch.getFirst().cache().config.heads();
        float[][] found = new float[batch.size()][queries[0].length];
        IntStream.range(0, batch.size() * heads).parallel().forEach(task -> {
            int row = task / heads;
            Model.Input input = batch.get(row);
            input.cache().attend(layer, task % heads, input.position() + 1, queries[row], found[row]);
        });
        return found;
    }

    private void attend(int layer, int head, int positions, float[] query, float[] found) {
        int size = config.headSize();
        int at = head * size;
        int cachedAt = head / (config.heads() / config.kvHeads()) * size;
        float scale = (float) (1 / Math.sqrt(size));
        float[] scores = new float[positions];
        float highest = Float.NEGATIVE_INFINITY;
        for (int position = 0; position < positions; position++) {
            scores[position] = scale * dot(query, at, keys[layer][position], cachedAt, size);
            highest = Math.max(highest, scores[position]);
        }
        double total = 0;
        for (int position = 0; position < positions; position++) {
            scores[position] = (float) Math.exp(scores[position] - highest);
            total += scores[position];
        }
        for (int position = 0; position < positions; position++) {
            addScaled(found, at, values[layer][position], cachedAt, size, (float) (scores[position] / total));
        }
    }

    private static float dot(float[] a, int aAt, float[] b, int bAt, int size) {
        FloatVector sums = FloatVector.zero(FLOATS);
        int i = 0;
        for (; i < FLOATS.loopBound(size); i += FLOATS.length()) {
            sums = FloatVector.fromArray(FLOATS, a, aAt + i).fma(FloatVector.fromArray(FLOATS, b, bAt + i), sums);
        }
        float sum = sums.reduceLanes(VectorOperators.ADD);
        for (; i < size; i++) {
            sum += a[aAt + i] * b[bAt + i];
        }
        return sum;
    }

    private static void addScaled(float[] sum, int sumAt, float[] x, int xAt, int size, float factor) {
        int i = 0;
        for (; i < FLOATS.loopBound(size); i += FLOATS.length()) {
            FloatVector.fromArray(FLOATS, x, xAt + i)
                    .mul(factor)
                    .add(FloatVector.fromArray(FLOATS, sum, sumAt + i))
                    .intoArray(sum, sumAt + i);
        }
        for (; i < size; i++) {
            sum[sumAt + i] += x[xAt + i] * factor;
        }
    }
}
