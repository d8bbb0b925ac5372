package dev.holdgate.example.chat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Llama with seeded random weights, which is fast and has no stop token. Its long words soon fill a socket. */
final class TinyModel {
    private static final int WIDTH = 12;
    private static final int WORDS = 26;

    private TinyModel() {}

    /** Returns a prompt of this many tokens. */
    static String words(int count) {
        return IntStream.range(0, count).mapToObj(i -> word(i % WORDS)).collect(Collectors.joining(" "));
    }

    /** Returns the first letter of each word. */
    static String initials(String text) {
        return text.replaceAll("[ ;]+", "");
    }

    private static String word(int id) {
        return Character.toString('a' + id) + ";".repeat(200);
    }

    static Path write(Path folder) throws IOException {
        Files.createDirectories(folder);
        Files.writeString(folder.resolve("config.json"), """
                {"model_type": "llama", "hidden_size": 12, "num_attention_heads": 2, "num_hidden_layers": 1,
                 "max_position_embeddings": 100000}""");
        ObjectNode tokenizer = Reference.JSON.readValue("""
                {"version": "1.0", "model": {"type": "WordLevel", "vocab": {}, "unk_token": "?"},
                 "pre_tokenizer": {"type": "Metaspace", "replacement": "_"},
                 "decoder": {"type": "Metaspace", "replacement": "_"}}""", ObjectNode.class);
        for (int id = 0; id < WORDS; id++) {
            tokenizer.withObject("/model/vocab").put("_" + word(id), id);
        }
        Reference.JSON.writeValue(folder.resolve("tokenizer.json").toFile(), tokenizer);

        Map<String, Integer> rows = new LinkedHashMap<>();
        Stream.of("model.embed_tokens", "lm_head").forEach(name -> rows.put(name, WORDS));
        Stream.of("norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm")
                .forEach(name -> rows.put("model." + name, 1));
        Stream.of("q", "k", "v", "o").forEach(name -> rows.put("model.layers.0.self_attn." + name + "_proj", WIDTH));
        Stream.of("gate", "up", "down").forEach(name -> rows.put("model.layers.0.mlp." + name + "_proj", WIDTH));
        ObjectNode header = Reference.JSON.createObjectNode();
        int size = 0;
        for (Map.Entry<String, Integer> each : rows.entrySet()) {
            ObjectNode tensor = header.putObject(each.getKey() + ".weight").put("dtype", "F16");
            tensor.putArray("shape").add(each.getValue()).add(WIDTH);
            int start = size;
            size += each.getValue() * WIDTH * Short.BYTES;
            tensor.putArray("data_offsets").add(start).add(size);
        }
        byte[] json = Reference.JSON.writeValueAsBytes(header);
        ByteBuffer file = ByteBuffer.allocate(Long.BYTES + json.length + size).order(ByteOrder.LITTLE_ENDIAN);
        file.putLong(json.length).put(json);
        for (Random random = new Random(1); file.hasRemaining(); ) {
            file.putShort(Float.floatToFloat16((float) random.nextGaussian(0, 0.6)));
        }
        Files.write(folder.resolve("model.safetensors"), file.array());
        return folder;
    }
}
