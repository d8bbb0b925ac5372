package dev.holdgate;

import static java.util.Objects.requireNonNull;

import dev.holdgate.data.Internal;
import dev.holdgate.data.Names;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectableChannel;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * A place that the host supplies for released bytes. The policy declares its name and type, and {@link
 * Egress.Builder#destination} registers it or {@link Intent#into} brings it along. It receives each output's raw bytes,
 * with no header.
 */
public final class Destination {
    private final Object receiver;
    private final @Nullable String recipient;

    private Destination(Object receiver, @Nullable String recipient) {
        this.receiver = receiver;
        this.recipient = recipient;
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
        if (buffer.isReadOnly()) {
            throw new IllegalArgumentException("a destination buffer must be writable");
        }
        if (!MemorySegment.ofBuffer(buffer).isAccessibleBy(Thread.ofVirtual().unstarted(() -> {}))) {
            throw new IllegalArgumentException("a destination buffer must not be confined to one thread");
        }
        return new Destination(buffer.order(ByteOrder.LITTLE_ENDIAN), null);
    }

    /** Returns a buffer whose bytes are meant for someone, such as an authenticated client. The log and the receipt name them. */
    public static Destination buffer(ByteBuffer buffer, String recipient) {
        return new Destination(buffer(buffer).receiver, Names.name("recipient", recipient));
    }

    /**
     * Returns a destination of type {@code channel}, which gets outputs one after another. The channel must not keep
     * the buffers that it is given. After an act that is in doubt it gets nothing more, since its reader could not tell
     * where the next output starts. Holdgate does not close it, but interrupts a write that passes its deadline.
     *
     * @throws IllegalArgumentException if the channel is in non-blocking mode
     */
    public static Destination channel(WritableByteChannel channel) {
        if (channel instanceof SelectableChannel selectable && !selectable.isBlocking()) {
            throw new IllegalArgumentException("a destination channel must be in blocking mode");
        }
        return new Destination(requireNonNull(channel, "channel"), null);
    }

    /** Returns the buffer or the channel. It is for Holdgate alone, and may change in any release. */
    @Internal
    public Object receiver() {
        return receiver;
    }

    /** Returns who a buffer's bytes are for. It is for Holdgate alone, and may change in any release. */
    @Internal
    public @Nullable String recipient() {
        return recipient;
    }
}
