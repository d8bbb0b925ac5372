package dev.holdgate.cli.terminal;

import dev.holdgate.format.json.JsonWriter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A JSON object, with its members in the order in which they were put. */
public final class JsonLine {
    private final List<Map.Entry<String, Object>> members = new ArrayList<>();

    public JsonLine put(String key, String value) {
        return member(key, value);
    }

    public JsonLine put(String key, long value) {
        return member(key, value);
    }

    public JsonLine put(String key, boolean value) {
        return member(key, value);
    }

    /** Puts bytes as lower-case hex. */
    public JsonLine put(String key, byte[] value) {
        return put(key, HexFormat.of().formatHex(value));
    }

    public JsonLine putTexts(String key, List<String> values) {
        return member(key, List.copyOf(values));
    }

    /** Puts members whose values are texts, numbers, lists or maps. */
    public JsonLine putAll(Map<String, Object> fields) {
        fields.forEach(this::member);
        return this;
    }

    public JsonLine putLabels(String key, Map<String, String> labels) {
        return member(key, new TreeMap<>(labels));
    }

    public JsonLine putObjects(String key, List<JsonLine> objects) {
        return member(
                key,
                objects.stream()
                        .map(each -> new JsonWriter.Members(each.members))
                        .toList());
    }

    @Override
    public String toString() {
        return JsonWriter.write(new JsonWriter.Members(members));
    }

    private JsonLine member(String key, Object value) {
        members.add(Map.entry(key, value));
        return this;
    }
}
