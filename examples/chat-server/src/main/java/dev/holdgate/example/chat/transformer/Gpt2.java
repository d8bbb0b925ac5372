package dev.holdgate.example.chat.transformer;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The GPT-2 architecture. */
final class Gpt2 implements Model {
    private final class LayerNorm {
        final float[] scale, shift;

        LayerNorm(Weights weights, String name) throws IOException {
            scale = weights.values(name + ".weight");
            shift = weights.values(name + ".bias");
        }

        float[][] apply(float[][] x) {
            float[][] centred = Rows.columns(x, 0, scale.length);
            for (float[] row : centred) {
                double sum = 0;
                for (float value : row) {
                    sum += value;
                }
                for (int i = 0; i < row.length; i++) {
                    row[i] -= (float) (sum / row.length);
                }
            }
            float[][] y = Rows.rmsNorm(centred, scale, config.epsilon());
            Rows.add(y, Collections.nCopies(y.length, shift).toArray(float[][]::new));
            return y;
        }
    }

    private record Layer(
            LayerNorm attentionNorm, Linear qkv, Linear output, LayerNorm feedNorm, Linear up, Linear down) {}

    private final Config config;
    private final Linear embeddings;
    private final Linear positions;
    private final List<Layer> layers = new ArrayList<>();
    private final LayerNorm lastNorm;
    private final Linear head;

    Gpt2(Config config, Weights weights) throws IOException {
        this.config = config;
        embeddings = weights.linear("wte");
        positions = weights.linear("wpe");
        for (int i = 0; i < config.layers(); i++) {
            String name = "h." + i;
            layers.add(new Layer(
                    new LayerNorm(weights, name + ".ln_1"),
                    weights.transposed(name + ".attn.c_attn"),
                    weights.transposed(name + ".attn.c_proj"),
                    new LayerNorm(weights, name + ".ln_2"),
                    weights.transposed(name + ".mlp.c_fc"),
                    weights.transposed(name + ".mlp.c_proj")));
        }
        lastNorm = new LayerNorm(weights, "ln_f");
        head = weights.head(embeddings);
    }

    @Override
    public Config config() {
        return config;
    }

    @Override
    public float[][] forward(List<Input> batch) {
        float[][] x = batch.stream().map(input -> embeddings.row(input.token())).toArray(float[][]::new);
        Rows.add(x, batch.stream().map(input -> positions.row(input.position())).toArray(float[][]::new));
        int width = x[0].length;
        for (int i = 0; i < layers.size(); i++) {
            Layer layer = layers.get(i);
            float[][] qkv = layer.qkv.apply(layer.attentionNorm.apply(x));
            float[][] keys = Rows.columns(qkv, width, width);
            float[][] values = Rows.columns(qkv, 2 * width, width);
            Rows.add(x, layer.output.apply(KvCache.attend(i, batch, Rows.columns(qkv, 0, width), keys, values)));
            Rows.add(x, layer.down.apply(gelu(layer.up.apply(layer.feedNorm.apply(x)))));
        }
        return x;
    }

    @Override
    public float[][] logits(float[][] hidden) {
        return head.apply(lastNorm.apply(hidden));
    }

    private static float[][] gelu(float[][] x) {
        Arrays.stream(x).parallel().forEach(row -> {
            for (int i = 0; i < row.length; i++) {
                double v = row[i];
                row[i] = (float) (v / 2 * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (v + 0.044715 * v * v * v))));
            }
        });
        return x;
    }
}
