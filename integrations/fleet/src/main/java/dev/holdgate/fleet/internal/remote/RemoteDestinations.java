package dev.holdgate.fleet.internal.remote;

import dev.holdgate.Refusal;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.ped.node.NodeDirectory;
import dev.holdgate.spi.ped.Declaration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A sink's copy of the destinations that its PED's policy declares. The PED gives them a new version at each reload, even
 * one that changes nothing, and the copy is then a new map. Any thread may call.
 */
final class RemoteDestinations {
    private static final String UNREACHABLE = "the PED's process cannot be reached";

    private final PedCalls calls;
    private final NodeDirectory directory;
    private volatile Copy copy = new Copy(new UUID(0, 0), Map.of(), null);
    private volatile @Nullable String whyNotReady = UNREACHABLE;

    private record Copy(
            UUID version,
            Map<String, Declaration> declared,
            @Nullable String exposure) {}

    RemoteDestinations(PedCalls calls, NodeDirectory directory) {
        this.calls = calls;
        this.directory = directory;
    }

    Map<String, Declaration> declared() {
        return copy.declared;
    }

    /** Says what is wrong, if the policy has put this sink's state directory in a destination. */
    Optional<String> exposure() {
        return Optional.ofNullable(copy.exposure);
    }

    /** Says why no act can be had of the PED, as it was when it was last asked, or returns null. */
    @Nullable
    String whyNotReady() {
        return copy.exposure != null ? copy.exposure : whyNotReady;
    }

    /** Makes the copy at least as new as this version. It may wait for the PED. */
    void require(UUID version) throws Refusal {
        if (!copy.version.equals(version)) {
            synchronized (this) {
                if (!copy.version.equals(version)) {
                    refresh();
                }
            }
        }
    }

    /** Asks the PED. One thread at a time does, so that an older reply cannot replace a newer one. */
    synchronized void refresh() throws Refusal {
        try {
            copy = calls.call(PedProtocol.DESTINATIONS, _ -> {}, reply -> {
                CborReader in = PedCalls.done(reply);
                whyNotReady = in.skipUndefined() ? null : "the PED is not ready: " + in.text();
                UUID version = in.uuid();
                if (version.equals(copy.version)) {
                    return copy;
                }
                Map<String, Declaration> declared =
                        Collections.unmodifiableMap(new HashMap<>(PedCodec.destinations(in)));
                return new Copy(
                        version, declared, directory.exposureTo(declared).orElse(null));
            });
        } catch (Refusal unanswered) {
            whyNotReady = UNREACHABLE;
            throw unanswered;
        }
    }
}
