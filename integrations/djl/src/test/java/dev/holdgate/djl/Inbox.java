package dev.holdgate.djl;

import dev.holdgate.Backend;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Part;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A buffer that one act is released into. */
final class Inbox {
    static final String POLICY = """
            destinations: {client: {type: caller}}
            rules:
              - {name: all, effect: allow, class: ACCELERATOR_EGRESS, to: client}
              - {name: hidden, effect: deny, when: act.tensor == "hidden"}
            """;

    private final ByteBuffer buffer = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);

    /** Opens a controller on the emulated backend. */
    static Site emulatedSite(Path directory, String policy) throws IOException {
        Path file = Files.writeString(directory.resolve("policy.yaml"), "version: 1\n" + policy);
        EmbeddedPed ped = EmbeddedPed.open(file, directory.resolve("state"));
        Backend backend = Backends.emulated(PoolLimits.defaults().capacityBytes(8 << 20));
        return new Site(Egress.builder().backend(backend).ped(ped).build(), ped, directory);
    }

    /** Releases an act, and returns the type and shape of its values, such as {@code F32[2, 3]}. */
    static String release(Held held) {
        Part values = held.release().join().orElseThrow().parts().getFirst();
        return values.dtype().toString() + values.shape();
    }

    Intent intent() {
        return Intent.to("client").into(Destination.buffer(buffer));
    }

    byte[] bytes() {
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    float[] floats() {
        float[] values = new float[buffer.position() / Float.BYTES];
        buffer.duplicate().flip().order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(values);
        return values;
    }
}
