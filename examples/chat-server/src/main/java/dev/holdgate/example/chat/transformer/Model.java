package dev.holdgate.example.chat.transformer;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A decoder-only transformer with F32 arithmetic. A sequence's results do not depend on the others in its batch. */
public sealed interface Model permits Llama, Gpt2 {
    /** A token of the sequence that owns the cache. The positions before it are in the cache, or in the same batch. */
    record Input(KvCache cache, int position, int token) {}

    /** Reads a Hugging Face folder with {@code config.json} and safetensors. */
    static Model load(Path folder) throws IOException {
        Config config = Config.read(folder);
        try (Weights weights = new Weights(folder)) {
            return config.isLlama() ? new Llama(config, weights) : new Gpt2(config, weights);
        }
    }

    Config config();

    /** Returns each input's last hidden state, and adds its keys and values to its cache. */
    float[][] forward(List<Input> batch);

    /** Returns the logits of the token that follows each hidden state. */
    float[][] logits(float[][] hidden);
}
