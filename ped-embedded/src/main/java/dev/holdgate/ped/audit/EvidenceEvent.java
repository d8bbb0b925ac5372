package dev.holdgate.ped.audit;

import dev.holdgate.format.json.JsonWriter;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * An act that has ended, or a revocation, lift, new policy, resolution or count of denials. It holds no payload.
 * Instances are immutable.
 */
public final class EvidenceEvent {
    private final String cursor;
    private final Map<String, Object> fields;

    EvidenceEvent(String cursor, Map<String, Object> fields) {
        this.cursor = cursor;
        this.fields = Collections.unmodifiableMap(fields);
    }

    /**
     * Returns its place in the log, for {@link EvidenceReader#open(java.nio.file.Path, String)}. A repeat of an event has
     * the same cursor, and no other event does. Later events of a log have cursors that sort later as text.
     */
    public String cursor() {
        return cursor;
    }

    /**
     * Returns the members of {@link #json}, such as {@code outcome} and {@code tenant}. A value is a {@link String}, a
     * {@link Long}, a {@link List} or a {@link Map}.
     */
    public Map<String, Object> fields() {
        return fields;
    }

    /** Returns one line of JSON, with the members that {@code holdgate audit list --follow --json} prints. */
    public String json() {
        return JsonWriter.write(new JsonWriter.Members(List.copyOf(fields.entrySet())));
    }

    @Override
    public String toString() {
        return json();
    }
}
