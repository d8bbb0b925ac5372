package dev.holdgate.example.chat.transformer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** What a {@code config.json} says of a model's shape. */
public record Config(
        boolean isLlama,
        int layers,
        int heads,
        int kvHeads,
        int headSize,
        int maxPositions,
        float epsilon,
        double ropeTheta) {
    /** Settings that change the arithmetic, each with the only value that is implemented. */
    private static final Map<String, String> FIXED = Map.of(
            "/hidden_act", "\"silu\"",
            "/rope_scaling", "null",
            "/rope_parameters/rope_type", "\"default\"",
            "/activation_function", "\"gelu_new\"",
            "/scale_attn_weights", "true",
            "/scale_attn_by_inverse_layer_idx", "false",
            "/quantization_config", "null");

    /** Reads a model's folder, and throws if this package cannot run that model. */
    public static Config read(Path folder) throws IOException {
        Path file = folder.resolve("config.json");
        JsonNode json = new ObjectMapper().readTree(file.toFile());
        String type = json.path("model_type").asText("not given");
        boolean llama = type.equals("llama");
        if (!llama && !type.equals("gpt2")) {
            throw new IOException(file + ": model_type is " + type + ", and only llama and gpt2 are supported");
        }
        for (Map.Entry<String, String> fixed : FIXED.entrySet()) {
            JsonNode value = json.at(fixed.getKey());
            if (!value.isMissingNode() && !value.toString().equals(fixed.getValue())) {
                throw new IOException(file
                        + ": %s is %s, and only %s is supported"
                                .formatted(fixed.getKey().substring(1), value, fixed.getValue()));
            }
        }
        int heads = count(file, json, llama ? "num_attention_heads" : "n_head");
        return new Config(
                llama,
                count(file, json, llama ? "num_hidden_layers" : "n_layer"),
                heads,
                json.path("num_key_value_heads").asInt(heads),
                json.path("head_dim").asInt(count(file, json, llama ? "hidden_size" : "n_embd") / heads),
                count(file, json, llama ? "max_position_embeddings" : "n_positions"),
                (float) json.path(llama ? "rms_norm_eps" : "layer_norm_epsilon").asDouble(llama ? 1e-6 : 1e-5),
                json.findPath("rope_theta").asDouble(10_000));
    }

    /** Returns what one token takes in a {@link KvCache}. */
    public long cacheBytesPerToken() {
        return 2L * layers * kvHeads * headSize * Float.BYTES;
    }

    private static int count(Path file, JsonNode json, String name) throws IOException {
        if (json.path(name).intValue() < 1) {
            throw new IOException(file + ": " + name + " is missing or is not a positive number");
        }
        return json.get(name).intValue();
    }
}
