package dev.holdgate.example.chat.transformer;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The Llama architecture, which SmolLM2 has: rotary positions, grouped keys and values, and a gated feed-forward layer. */
final class Llama implements Model {
    private static final class Layer {
        final float[] attentionNorm, feedNorm;
        final Linear query, key, value, output, gate, up, down;

        Layer(Weights weights, String name) throws IOException {
            attentionNorm = weights.values(name + ".input_layernorm.weight");
            query = weights.linear(name + ".self_attn.q_proj");
            key = weights.linear(name + ".self_attn.k_proj");
            value = weights.linear(name + ".self_attn.v_proj");
            output = weights.linear(name + ".self_attn.o_proj");
            feedNorm = weights.values(name + ".post_attention_layernorm.weight");
            gate = weights.linear(name + ".mlp.gate_proj");
            up = weights.linear(name + ".mlp.up_proj");
            down = weights.linear(name + ".mlp.down_proj");
        }
    }

    private final Config config;
    private final Linear embeddings;
    private final List<Layer> layers = new ArrayList<>();
    private final float[] lastNorm;
    private final Linear head;

    Llama(Config config, Weights weights) throws IOException {
        this.config = config;
        embeddings = weights.linear("embed_tokens");
        for (int i = 0; i < config.layers(); i++) {
            layers.add(new Layer(weights, "layers." + i));
        }
        lastNorm = weights.values("norm.weight");
        head = weights.head(embeddings);
    }

    @Override
    public Config config() {
        return config;
    }

    @Override
    public float[][] forward(List<Input> batch) {
        float[][] x = batch.stream().map(input -> embeddings.row(input.token())).toArray(float[][]::new);
        float[][] turns = batch.stream().map(input -> turn(input.position())).toArray(float[][]::new);
        for (int i = 0; i < layers.size(); i++) {
            Layer layer = layers.get(i);
            float[][] h = Rows.rmsNorm(x, layer.attentionNorm, config.epsilon());
            float[][] queries = rotate(layer.query.apply(h), turns);
            float[][] keys = rotate(layer.key.apply(h), turns);
            Rows.add(x, layer.output.apply(KvCache.attend(i, batch, queries, keys, layer.value.apply(h))));
            h = Rows.rmsNorm(x, layer.feedNorm, config.epsilon());
            Rows.add(x, layer.down.apply(swiGlu(layer.gate.apply(h), layer.up.apply(h))));
        }
        return x;
    }

    @Override
    public float[][] logits(float[][] hidden) {
        return head.apply(Rows.rmsNorm(hidden, lastNorm, config.epsilon()));
    }

    /** Returns a position's cosines and then its sines. The angles are rounded to F32, as in {@code transformers}. */
    private float[] turn(int position) {
        int half = config.headSize() / 2;
        float[] turn = new float[2 * half];
        for (int i = 0; i < half; i++) {
            float angle = position * (1 / (float) Math.pow(config.ropeTheta(), (double) i / half));
            turn[i] = (float) Math.cos(angle);
            turn[half + i] = (float) Math.sin(angle);
        }
        return turn;
    }

    private float[][] rotate(float[][] x, float[][] turns) {
        int half = config.headSize() / 2;
        for (int row = 0; row < x.length; row++) {
            for (int at = 0; at < x[row].length; at += 2 * half) {
                for (int i = 0; i < half; i++) {
                    float a = x[row][at + i], b = x[row][at + half + i];
                    float cos = turns[row][i], sin = turns[row][half + i];
                    x[row][at + i] = a * cos - b * sin;
                    x[row][at + half + i] = b * cos + a * sin;
                }
            }
        }
        return x;
    }

    private static float[][] swiGlu(float[][] gate, float[][] up) {
        IntStream.range(0, up.length).parallel().forEach(row -> {
            for (int i = 0; i < up[row].length; i++) {
                up[row][i] *= gate[row][i] / (1 + (float) Math.exp(-gate[row][i]));
            }
        });
        return up;
    }
}
