package dev.holdgate.format.act;

import static java.util.Objects.requireNonNull;

import dev.holdgate.format.cbor.CborWriter;
import java.util.AbstractMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An immutable map that keeps its canonical encoding, since many acts share one and each is encoded several times. */
public final class Attributes extends AbstractMap<String, Value> {
    private final Map<String, Value> values;
    private volatile byte @Nullable [] encoded;

    private Attributes(Map<String, Value> values) {
        this.values = values;
    }

    public static Attributes of(Map<String, Value> values) {
        return values instanceof Attributes attributes ? attributes : new Attributes(Map.copyOf(values));
    }

    void write(CborWriter out) {
        byte[] known = encoded;
        if (known == null) {
            known = encode();
            encoded = known;
        }
        out.encoded(known);
    }

    private byte[] encode() {
        CborWriter out = new CborWriter().map(values.size());
        for (String key :
                values.keySet().stream().sorted(CborWriter.TEXT_KEY_ORDER).toList()) {
            out.text(key);
            switch (requireNonNull(values.get(key))) {
                case Value.Unknown _ -> out.undefined();
                case Value.Text(String text) -> out.text(text);
                case Value.Whole(long number) -> out.integer(number);
                case Value.Wholes(List<Long> numbers) -> {
                    out.array(numbers.size());
                    numbers.forEach(out::integer);
                }
            }
        }
        return out.toBytes();
    }

    @Override
    public @Nullable Value get(Object key) {
        return values.get(key);
    }

    @Override
    public boolean containsKey(Object key) {
        return values.containsKey(key);
    }

    @Override
    public int size() {
        return values.size();
    }

    @Override
    public Set<Entry<String, Value>> entrySet() {
        return values.entrySet();
    }
}
