package dev.holdgate.example.chat.transformer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The tensors of a folder's safetensors files, mapped while a model loads. */
final class Weights implements AutoCloseable {
    private record Stored(String dtype, int rows, MemorySegment data) {}

    private final Arena arena = Arena.ofConfined();
    private final Map<String, Stored> tensors = new HashMap<>();
    private final Path folder;

    Weights(Path folder) throws IOException {
        this.folder = folder;
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "[!.]*.safetensors")) {
            for (Path file : files) {
                map(file);
            }
        } catch (IOException e) {
            arena.close();
            throw e;
        }
    }

    private void map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            MemorySegment all = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
            long length = all.get(JAVA_LONG_UNALIGNED, 0);
            JsonNode header =
                    new ObjectMapper().readTree(all.asSlice(Long.BYTES, length).toArray(JAVA_BYTE));
            for (Map.Entry<String, JsonNode> entry : header.properties()) {
                JsonNode tensor = entry.getValue();
                long start = tensor.at("/data_offsets/0").asLong();
                long size = tensor.at("/data_offsets/1").asLong() - start;
                // Some checkpoints have the name of the wrapping module in front, and some do not.
                tensors.put(
                        entry.getKey().replaceFirst("^(model|transformer)\\.", ""),
                        new Stored(
                                tensor.path("dtype").asText(),
                                tensor.at("/shape/0").asInt(),
                                all.asSlice(Long.BYTES + length + start, size)));
            }
        } catch (IndexOutOfBoundsException | JsonProcessingException e) {
            throw new IOException(file + " is cut short, or is not a safetensors file", e);
        }
    }

    /** Returns a tensor's values, row after row. */
    float[] values(String name) throws IOException {
        Stored tensor = tensors.get(name);
        if (tensor == null) {
            throw new IOException("no safetensors file in " + folder + " has the tensor " + name);
        }
        if (tensor.dtype.equals("F32")) {
            return tensor.data.toArray(JAVA_FLOAT_UNALIGNED);
        }
        boolean bfloat = tensor.dtype.equals("BF16");
        if (!bfloat && !tensor.dtype.equals("F16")) {
            throw new IOException(name + " is " + tensor.dtype + ", and only F32, F16 and BF16 are supported");
        }
        short[] halves = tensor.data.toArray(JAVA_SHORT_UNALIGNED);
        float[] values = new float[halves.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = bfloat ? Float.intBitsToFloat(halves[i] << 16) : Float.float16ToFloat(halves[i]);
        }
        return values;
    }

    /** Returns a layer whose weights have a row for each output, as PyTorch's {@code Linear} does. */
    Linear linear(String name) throws IOException {
        return layer(name, false);
    }

    /** Returns a layer whose weights have a row for each input, as GPT-2's {@code Conv1D} does. */
    Linear transposed(String name) throws IOException {
        return layer(name, true);
    }

    /** Returns the layer that gives the logits. A checkpoint that has none uses its embeddings. */
    Linear head(Linear embeddings) throws IOException {
        return tensors.containsKey("lm_head.weight") ? linear("lm_head") : embeddings;
    }

    private Linear layer(String name, boolean transposed) throws IOException {
        float[] values = values(name + ".weight");
        int rows = requireNonNull(tensors.get(name + ".weight")).rows;
        int outputs = transposed ? values.length / rows : rows;
        float[] bias = tensors.containsKey(name + ".bias") ? values(name + ".bias") : new float[outputs];
        return new Linear(values, transposed, bias);
    }

    @Override
    public void close() {
        arena.close();
    }
}
