package dev.holdgate.format.act;

import static java.util.Objects.requireNonNull;

import dev.holdgate.format.cbor.CborWriter;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable map that keeps its canonical encoding, since many acts share one and each is encoded several times. */
public final class Attributes extends AbstractMap<String, Value> {
    /** In the order of the encoding. */
    private final String[] keys;

    private final Value[] values;
    private volatile byte @Nullable [] encoded;

    private Attributes(String[] keys, Value[] values) {
        this.keys = keys;
        this.values = values;
    }

    public static Attributes of(Map<String, Value> given) {
        if (given instanceof Attributes attributes) {
            return attributes;
        }
        String[] keys = given.keySet().toArray(String[]::new);
        Arrays.sort(keys, CborWriter.TEXT_KEY_ORDER);
        Value[] values = new Value[keys.length];
        Arrays.setAll(values, i -> requireNonNull(given.get(keys[i])));
        return new Attributes(keys, values);
    }

    /** Returns a copy with another value for one of its keys. */
    public Attributes with(String key, Value value) {
        Value[] changed = values.clone();
        changed[placeOf(key)] = value;
        return new Attributes(keys, changed);
    }

    void write(CborWriter out) {
        byte[] known = encoded;
        if (known != null) {
            out.encoded(known);
            return;
        }
        int start = out.size();
        out.map(keys.length);
        for (int i = 0; i < keys.length; i++) {
            out.text(keys[i]);
            switch (values[i]) {
                case Value.Unknown _ -> out.undefined();
                case Value.Text(String text) -> out.text(text);
                case Value.Whole(long number) -> out.integer(number);
                case Value.Wholes(List<Long> numbers) -> {
                    out.array(numbers.size());
                    numbers.forEach(out::integer);
                }
            }
        }
        encoded = Arrays.copyOfRange(out.buffer(), start, out.size());
    }

    private int placeOf(Object key) {
        return key instanceof String text ? Arrays.binarySearch(keys, text, CborWriter.TEXT_KEY_ORDER) : -1;
    }

    @Override
    public @Nullable Value get(Object key) {
        int place = placeOf(key);
        return place < 0 ? null : values[place];
    }

    @Override
    public boolean containsKey(Object key) {
        return placeOf(key) >= 0;
    }

    @Override
    public int size() {
        return keys.length;
    }

    @Override
    public Set<Entry<String, Value>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Entry<String, Value>> iterator() {
                return IntStream.range(0, keys.length)
                        .mapToObj(i -> Map.entry(keys[i], values[i]))
                        .iterator();
            }

            @Override
            public int size() {
                return keys.length;
            }
        };
    }
}
