package dev.holdgate.internal.destination;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.internal.sink.Output;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.Durability;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts outputs one after another into the host's buffer. Each claims its range first, so they can overlap in time. */
final class BufferOutlet implements Outlet {
    private final ByteBuffer buffer;
    private final MemorySegment memory;
    private final String identity;

    /**
     * The buffers that a stream is being written to. A stream cannot claim its range beforehand, so those take nothing else.
     * Its monitor guards every claim, since several outlets may stand for one buffer.
     */
    private final Set<ByteBuffer> streaming;

    BufferOutlet(ByteBuffer buffer, @Nullable String recipient, Set<ByteBuffer> streaming) {
        this.buffer = buffer;
        this.memory = MemorySegment.ofBuffer(buffer.duplicate().clear());
        this.identity = recipient != null
                ? Endpoint.RECIPIENT + recipient
                : "buffer:" + Integer.toHexString(System.identityHashCode(buffer));
        this.streaming = streaming;
    }

    @Override
    public String type() {
        return Declaration.BUFFER;
    }

    @Override
    public String identify() {
        return identity;
    }

    /** A mapped file is I/O, however it looks. */
    @Override
    public Operation.Access access() {
        return memory.isMapped() ? Operation.Access.CONCURRENT : Operation.Access.MEMORY;
    }

    @Override
    public Object turn() {
        return buffer;
    }

    @Override
    public MemorySegment buffer() {
        return memory;
    }

    @Override
    public Output open(ActId act, long sizeBytes, String suffix, Durability durability) throws Refusal {
        synchronized (streaming) {
            if (!streaming.isEmpty() && streaming.contains(buffer)) {
                throw new Refusal(
                        Code.FAIL_CLOSED,
                        "destination:buffer",
                        "a stream is being written to the buffer",
                        "Wait for it to end, or give each stream a destination of its own.",
                        Retry.LATER);
            }
            int start = buffer.position();
            if (sizeBytes == OPEN_ENDED) {
                Output tail = new Tail(start);
                streaming.add(buffer);
                return tail;
            }
            requireRoom(sizeBytes);
            Output range = new Range(start);
            buffer.position(start + (int) sizeBytes);
            return range;
        }
    }

    private void requireRoom(long sizeBytes) throws Refusal {
        if (!memory.scope().isAlive()) {
            throw new Refusal(
                    Code.FAIL_CLOSED,
                    "destination:buffer",
                    "the buffer's memory has been freed",
                    "Keep it allocated until its acts have ended.");
        }
        if (sizeBytes > buffer.remaining()) {
            throw new Refusal(
                    Code.FAIL_CLOSED,
                    "destination:buffer",
                    "the output has " + sizeBytes + " bytes, and the buffer has room for " + buffer.remaining(),
                    "Clear the buffer, or register a larger one.");
        }
    }

    private final class Range implements Output {
        private final long start;
        private long written;

        Range(long start) {
            this.start = start;
        }

        @Override
        public Effect write(MemorySegment bytes) {
            next(bytes.byteSize()).copyFrom(bytes);
            return Effect.DONE;
        }

        @Override
        public MemorySegment next(long bytes) {
            written += bytes;
            return memory.asSlice(start + written - bytes, bytes);
        }

        @Override
        public Arrival finish() {
            return new Arrival.At(start);
        }
    }

    /** A stream, whose chunks go at the buffer's position. Its claim keeps every other act away. */
    private final class Tail implements Output {
        private final long start;

        Tail(long start) {
            this.start = start;
        }

        @Override
        public Effect write(MemorySegment bytes) {
            try {
                requireRoom(bytes.byteSize());
            } catch (Refusal full) {
                return new Effect.NotStarted(full);
            }
            buffer.put(bytes.asByteBuffer());
            return Effect.DONE;
        }

        @Override
        public Arrival finish() {
            return new Arrival.At(start);
        }

        @Override
        public void cutShort(Denied why) {
            ByteBuffer notice = Notice.of(why, buffer.remaining());
            if (memory.scope().isAlive() && notice.remaining() <= buffer.remaining()) {
                buffer.put(notice);
            }
        }

        @Override
        public void close() {
            synchronized (streaming) {
                streaming.remove(buffer);
            }
        }
    }
}
