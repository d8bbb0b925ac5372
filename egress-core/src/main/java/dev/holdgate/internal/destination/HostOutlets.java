package dev.holdgate.internal.destination;

import dev.holdgate.Destination;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Makes the outlets of the host's buffers and channels. Those that stand for one thing share its state. Any thread may call. */
final class HostOutlets {
    private final Set<ByteBuffer> streaming = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<Key, ChannelOutlet.State> channels = new ConcurrentHashMap<>();
    private final ReferenceQueue<WritableByteChannel> collected = new ReferenceQueue<>();

    /** @param shared whether it is registered for all acts, and not brought by one */
    Outlet of(Destination destination, boolean shared) {
        if (!(destination.receiver() instanceof WritableByteChannel channel)) {
            return new BufferOutlet((ByteBuffer) destination.receiver(), destination.recipient(), streaming);
        }
        for (Object gone; (gone = collected.poll()) != null; ) {
            channels.remove((Key) gone);
        }
        return ChannelOutlet.of(
                channel, shared, channels.computeIfAbsent(new Key(channel, collected), _ -> new ChannelOutlet.State()));
    }

    /** Compares channels by identity, since their own {@code equals} is the host's code. */
    private static final class Key extends WeakReference<WritableByteChannel> {
        private final int hash;

        Key(WritableByteChannel channel, ReferenceQueue<WritableByteChannel> queue) {
            super(channel, queue);
            this.hash = System.identityHashCode(channel);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            WritableByteChannel channel = get();
            return this == other || (channel != null && other instanceof Key that && that.refersTo(channel));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
