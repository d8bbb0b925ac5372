package dev.holdgate;

import dev.holdgate.internal.destination.BufferOutlet;
import dev.holdgate.internal.destination.ChannelOutlet;
import dev.holdgate.internal.destination.Outlet;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/**
 * A place that the host supplies for released bytes. The policy declares its name and type, and {@link
 * Egress.Builder#destination} registers it or {@link Intent#into} brings it along. It receives each output's raw bytes,
 * with no header.
 */
public final class Destination {
    final Outlet outlet;

    private Destination(Outlet outlet) {
        this.outlet = outlet;
    }

    /**
     * Returns a destination of type {@code buffer}. Each output is put at the buffer's position, which then moves past
     * it; one that does not fit is denied. Read an output once its act is released, and move the position or limit only
     * while no act is on its way there.
     *
     * <p>Tensors arrive little-endian, so this sets the buffer's order to match, and {@code getFloat} reads them rightly.
     *
     * @throws IllegalArgumentException if the buffer is read-only
     */
    public static Destination buffer(ByteBuffer buffer) {
        return new Destination(new BufferOutlet(buffer));
    }

    /**
     * Returns a destination of type {@code channel}, which gets outputs one after another. The channel must not keep
     * the buffers that it is given. After an act that is in doubt it gets nothing more, since its reader could not tell
     * where the next output starts. Holdgate does not close it, but interrupts a write that passes its deadline.
     *
     * @throws IllegalArgumentException if the channel is in non-blocking mode
     */
    public static Destination channel(WritableByteChannel channel) {
        return new Destination(ChannelOutlet.of(channel));
    }
}
