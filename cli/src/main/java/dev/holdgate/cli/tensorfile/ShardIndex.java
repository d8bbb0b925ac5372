package dev.holdgate.cli.tensorfile;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.holdgate.cli.tensorfile.SafetensorsHeader.Entry;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a {@code model.safetensors.index.json}, whose {@code weight_map} gives the file that has each tensor. */
final class ShardIndex {
    /** Each shard stays mapped, and Linux allows a process about 65,000 mappings. */
    private static final int MAX_SHARDS = 10_000;

    private static final Pattern OUTSIDE = Pattern.compile("^/|(^|/)\\.\\.(/|$)|[\\x00\\p{Cs}]");
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            // Python writes NaN, which the metadata may have.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private ShardIndex() {}

    /** Returns the tensors that the index lists, in its order. Every shard that it names is checked whole. */
    static List<Entry> read(Path path, MemorySegment index, Arena arena, HeapRoom room, Set<String> dropped)
            throws IOException {
        Map<String, Map<String, Entry>> shards = new HashMap<>();
        List<Entry> tensors = new ArrayList<>();
        for (Map.Entry<String, String> listed : parse(index, room).entrySet()) {
            String shard = listed.getValue();
            Map<String, Entry> unclaimed = shards.get(shard);
            if (unclaimed == null) {
                if (shards.size() == MAX_SHARDS) {
                    throw new BadFileException("has more than " + MAX_SHARDS + " shards");
                }
                unclaimed = shard(path, shard, arena, room, dropped);
                shards.put(shard, unclaimed);
            }
            Entry tensor = unclaimed.remove(listed.getKey());
            if (tensor == null) {
                throw new BadFileException(
                        "its shard '%.256s' has no tensor '%.256s'".formatted(shard, listed.getKey()));
            }
            tensors.add(tensor);
        }
        if (shards.values().stream().anyMatch(unclaimed -> !unclaimed.isEmpty())) {
            dropped.add("the tensors that the index does not list");
        }
        return List.copyOf(tensors);
    }

    private static Map<String, Entry> shard(Path index, String name, Arena arena, HeapRoom room, Set<String> dropped)
            throws IOException {
        String shard = "its shard '%.256s'".formatted(name);
        if (OUTSIDE.matcher(name).find()) {
            throw new BadFileException(shard + " is not a path inside the index's directory");
        }
        Path path = index.resolveSibling(name);
        if (!Files.isReadable(path)) {
            throw new BadFileException(shard + (Files.exists(path) ? " may not be read" : " is missing"));
        }
        try {
            MemorySegment file = TensorFile.map(path, arena);
            if (Signatures.formatOf(file, name) != Signatures.Format.SAFETENSORS) {
                throw new BadFileException("is not a safetensors file");
            }
            Map<String, Entry> tensors = new HashMap<>();
            Safetensors.read(file, room, dropped).forEach(tensor -> tensors.put(tensor.name(), tensor));
            return tensors;
        } catch (BadFileException e) {
            throw new BadFileException(shard + ": " + e.getMessage(), e);
        }
    }

    /** The parser's own messages are not passed on, since they quote the file. */
    @SuppressWarnings("UnusedException")
    private static Map<String, String> parse(MemorySegment index, HeapRoom room) throws IOException {
        if (index.byteSize() > Safetensors.MAX_HEADER_BYTES) {
            throw new BadFileException(
                    "is JSON, and a shard index has at most " + Safetensors.MAX_HEADER_BYTES + " bytes");
        }
        Map<String, String> shards = null;
        try (JsonParser json = JSON.createParser(SegmentInput.utf8(index))) {
            json.nextToken();
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                if (json.nextToken() == JsonToken.START_OBJECT
                        && json.currentName().equals("weight_map")) {
                    shards = weightMap(json, room);
                }
                json.skipChildren();
            }
            if (shards != null && json.nextToken() != null) {
                throw new BadFileException("goes on after its JSON object");
            }
        } catch (JsonProcessingException e) {
            JsonLocation place = e.getLocation();
            throw new BadFileException(
                    "is not valid JSON, or repeats a name" + (place == null ? "" : ", at line " + place.getLineNr()));
        } catch (CharacterCodingException e) {
            throw new BadFileException("is not valid JSON: it is not UTF-8");
        }
        if (shards == null) {
            throw new BadFileException("is JSON, but not a shard index: it has no 'weight_map' object");
        }
        return shards;
    }

    private static Map<String, String> weightMap(JsonParser json, HeapRoom room) throws IOException {
        Map<String, String> shards = new LinkedHashMap<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String tensor = json.currentName();
            if (json.nextToken() != JsonToken.VALUE_STRING) {
                throw new BadFileException("its 'weight_map' gives no file for the tensor '%.256s'".formatted(tensor));
            }
            if (shards.size() == SafetensorsHeader.MAX_TENSORS) {
                throw new BadFileException("has more than " + SafetensorsHeader.MAX_TENSORS + " tensors");
            }
            shards.put(room.keep(tensor), room.keep(json.getText()));
        }
        return shards;
    }
}
