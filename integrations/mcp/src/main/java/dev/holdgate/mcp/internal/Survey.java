package dev.holdgate.mcp.internal;

import dev.holdgate.mcp.internal.rpc.Envelope;
import dev.holdgate.mcp.internal.rpc.Rpc;
import dev.holdgate.mcp.internal.server.Connection;
import dev.holdgate.mcp.internal.server.Upstream;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Asks a server for its tools under each version of MCP, on a connection for each. */
final class Survey {
    /** A server may offer some tools only to a client that can do these. */
    private static final Map<String, ?> CAPABILITIES =
            Map.of("roots", Map.of(), "sampling", Map.of(), "elicitation", Map.of("form", Map.of(), "url", Map.of()));

    /** Some servers meet a version that they do not speak with silence, so one that has answered is given less time. */
    private static final Duration EXTRA_PATIENCE = Duration.ofSeconds(10);

    private final Upstream upstream;
    private final SequencedMap<String, Map<String, Object>> listings = new LinkedHashMap<>();
    private Duration patience = Connection.PATIENCE;
    private @Nullable IOException failure;

    private Survey(Upstream upstream) {
        this.upstream = upstream;
    }

    /** Returns the listing under each version that the server speaks, of which there is at least one. */
    static SequencedMap<String, Map<String, Object>> of(Upstream upstream) throws IOException {
        Survey survey = new Survey(upstream);
        for (String version : List.of(Rpc.LAST_WITH_HANDSHAKE, "2025-06-18", Rpc.STATELESS)) {
            if (!survey.listings.containsKey(version)) {
                survey.ask(version);
            }
        }
        if (survey.listings.isEmpty()) {
            throw Objects.requireNonNull(survey.failure);
        }
        return survey.listings;
    }

    private void ask(String version) throws IOException {
        long startNanos = System.nanoTime();
        boolean spoken = false;
        try (Connection connection = new Connection(upstream, Survey::decline)) {
            if (version.equals(Rpc.STATELESS)) {
                Map<String, Object> tools = connection.tools(Metadata.identity(version, CAPABILITIES), patience);
                // A server that wants a handshake first can look like one with no tools.
                if (!tools.isEmpty() || listings.isEmpty()) {
                    listings.put(version, tools);
                }
            } else {
                String agreed = connection.shakeHands(Metadata.handshake(version, CAPABILITIES), patience);
                spoken = true;
                listings.putIfAbsent(agreed, connection.tools(Map.of(), Connection.PATIENCE));
            }
            patience = EXTRA_PATIENCE.plusNanos(2 * (System.nanoTime() - startNanos));
        } catch (IOException e) {
            if (spoken) {
                throw e;
            } else if (failure == null) {
                failure = e;
                patience = listings.isEmpty() ? EXTRA_PATIENCE.multipliedBy(2) : patience;
            } else if (version.equals(Rpc.STATELESS) && !Objects.equals(e.getMessage(), failure.getMessage())) {
                failure = new IOException(failure.getMessage() + "; and with no handshake, " + e.getMessage(), e);
            }
        }
    }

    private static void decline(Connection from, Envelope envelope, String message, @Nullable Object about) {
        if (envelope.isRequest()) {
            from.tell(Rpc.error(envelope.id(), Rpc.METHOD_NOT_FOUND, "This client only lists tools."));
        }
    }
}
