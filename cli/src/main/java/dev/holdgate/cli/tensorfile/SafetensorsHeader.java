package dev.holdgate.cli.tensorfile;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.holdgate.DType;
import dev.holdgate.Tensor;
import dev.holdgate.data.Names;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Parses the JSON header of a safetensors file. Metadata, and members that the format does not define, are dropped. */
final class SafetensorsHeader {
    static final String METADATA = "__metadata__";
    static final int MAX_TENSORS = 1_000_000;

    private static final int MAX_SHARED_SHAPES = 4096;
    private static final int MAX_DEPTH = 16;
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();

    private final JsonParser json;
    private final MemorySegment data;
    private final HeapRoom room;
    private final Set<String> dropped;

    /** A file has few shapes, so its tensors share their arrays. */
    private final Map<List<Long>, long[]> shapes = new HashMap<>();

    private SafetensorsHeader(JsonParser json, MemorySegment data, HeapRoom room, Set<String> dropped) {
        this.json = json;
        this.data = data;
        this.room = room;
        this.dropped = dropped;
    }

    /** What the header claims of one tensor, in far less memory than a {@link Tensor}. No number in it is negative. */
    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared, and nothing changes the array.
    record Entry(String name, DType dtype, long[] shape, MemorySegment data, long begin, long end) {
        Tensor tensor() {
            return Tensor.onHost(data.asSlice(begin, end - begin), dtype, shape).named(name);
        }
    }

    /** The parser's own messages are not passed on: where a header's length is wrong they would quote tensor data. */
    @SuppressWarnings("UnusedException")
    static List<Entry> parse(MemorySegment header, MemorySegment data, HeapRoom room, Set<String> dropped)
            throws IOException {
        try (JsonParser json = JSON.createParser(SegmentInput.utf8(header))) {
            return new SafetensorsHeader(json, data, room, dropped).entries();
        } catch (CharacterCodingException e) {
            throw new BadFileException("its header is not UTF-8: it is damaged, or its length is wrong");
        } catch (StreamConstraintsException e) {
            throw new BadFileException(
                    "its header nests deeper than " + MAX_DEPTH + " levels, or has a huge name or number");
        } catch (JsonProcessingException e) {
            throw new BadFileException("its header is not valid JSON: it is damaged, or its length is wrong");
        }
    }

    private List<Entry> entries() throws IOException {
        if (json.nextToken() != JsonToken.START_OBJECT) {
            throw new BadFileException("its header is not a JSON object");
        }
        List<Entry> entries = new ArrayList<>();
        List<String> names = new ArrayList<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String name = room.keep(name());
            names.add(name);
            json.nextToken();
            if (name.equals(METADATA)) {
                skipMetadata();
            } else if (entries.size() == MAX_TENSORS) {
                throw new BadFileException("has more than " + MAX_TENSORS + " tensors");
            } else {
                entries.add(entry(name));
            }
        }
        if (json.nextToken() != null) {
            throw new BadFileException("its header goes on after the JSON object: its length is wrong");
        }
        requireDistinct(names);
        return entries;
    }

    /** Sorting takes a tenth of the memory that a set would. */
    private static void requireDistinct(List<String> names) throws BadFileException {
        names.sort(null);
        for (int i = 1; i < names.size(); i++) {
            if (names.get(i).equals(names.get(i - 1))) {
                throw new BadFileException("its header has a duplicate name: '" + names.get(i) + "'");
            }
        }
    }

    private void skipMetadata() throws IOException {
        if (json.currentToken() == JsonToken.START_OBJECT) {
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                dropped.add(METADATA);
                json.nextToken();
                json.skipChildren();
            }
        } else if (json.currentToken() != JsonToken.VALUE_NULL) {
            dropped.add(METADATA);
            json.skipChildren();
        }
    }

    private String name() throws IOException {
        try {
            return Names.checked("tensor name", json.currentName());
        } catch (IllegalArgumentException e) {
            throw new BadFileException(String.valueOf(e.getMessage()), e);
        }
    }

    private Entry entry(String name) throws IOException {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            throw bad(name, "its entry is not a JSON object");
        }
        DType dtype = null;
        List<Long> shape = null;
        List<Long> offsets = null;
        Set<String> keys = new HashSet<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String key = json.currentName();
            json.nextToken();
            switch (key) {
                case "dtype" -> dtype = dtype(name);
                case "shape" -> shape = numbers(name, key, Tensor.MAX_RANK);
                case "data_offsets" -> offsets = numbers(name, key, 2);
                default -> {
                    dropped.add("the members that safetensors does not define");
                    json.skipChildren();
                    continue;
                }
            }
            if (!keys.add(key)) {
                throw bad(name, "it has a duplicate " + key);
            }
        }
        if (dtype == null || shape == null || offsets == null || offsets.size() != 2) {
            throw bad(name, "it needs a dtype, a shape and two data_offsets");
        }
        return new Entry(name, dtype, shared(shape), data, offsets.get(0), offsets.get(1));
    }

    private long[] shared(List<Long> shape) throws BadFileException {
        long[] array = shapes.get(shape);
        if (array == null) {
            array = room.keep(shape.stream().mapToLong(Long::longValue).toArray());
            if (shapes.size() < MAX_SHARED_SHAPES) {
                shapes.put(shape, array);
            }
        }
        return array;
    }

    private DType dtype(String name) throws IOException {
        String text = json.getText();
        for (DType dtype : DType.values()) {
            if (dtype.name().equals(text)) {
                return dtype;
            }
        }
        throw bad(
                name, "its dtype '%.32s' is unknown; safetensors has names such as F32, BF16 and I64".formatted(text));
    }

    private List<Long> numbers(String name, String key, int maxCount) throws IOException {
        if (json.currentToken() != JsonToken.START_ARRAY) {
            throw bad(name, key + " is not a list");
        }
        List<Long> numbers = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (json.currentToken() != JsonToken.VALUE_NUMBER_INT
                    || json.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                    || json.getLongValue() < 0) {
                throw bad(name, key + " must hold whole numbers from 0 to 2^63 - 1");
            }
            if (numbers.size() == maxCount) {
                throw bad(name, key + " has more than " + maxCount + " numbers");
            }
            numbers.add(json.getLongValue());
        }
        return numbers;
    }

    private static BadFileException bad(String name, String problem) {
        return new BadFileException("tensor '" + name + "': " + problem);
    }
}
