package dev.holdgate.mcp.internal;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** A map that forgets its oldest entry once it is full. Any thread may call. */
final class Recent<K, V> {
    private static final int MAX_ENTRIES = 4096;

    private final SequencedMap<K, V> entries = new LinkedHashMap<>();

    synchronized void put(K key, V value) {
        entries.putLast(key, value);
        if (entries.size() > MAX_ENTRIES) {
            entries.pollFirstEntry();
        }
    }

    synchronized @Nullable V get(K key) {
        return entries.get(key);
    }

    synchronized @Nullable V remove(K key) {
        return entries.remove(key);
    }
}
