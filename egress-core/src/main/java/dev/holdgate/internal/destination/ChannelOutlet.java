package dev.holdgate.internal.destination;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.format.act.ActId;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.internal.sink.Output;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.Durability;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.locks.LockSupport;

/** Writes outputs one after another to the host's channel, or to standard output. One thread at a time opens it. */
final class ChannelOutlet implements Outlet {
    // A descriptor keeps every stream that is made of it, so all controllers share these.
    private static final WritableByteChannel STANDARD_OUTPUT = new FileOutputStream(FileDescriptor.out).getChannel();
    private static final WritableByteChannel STANDARD_ERROR = new FileOutputStream(FileDescriptor.err).getChannel();

    private static final long NO_ROOM_PAUSE_NANOS = 200_000;

    private final String type;
    private final WritableByteChannel channel;

    /** Where the receiver reads that a stream was cut short. */
    private final WritableByteChannel notices;

    private final Operation.Access access;
    private final State state;

    /** What is known of one channel, however many destinations stand for it. It must not refer to the channel. */
    static final class State {
        private long position;
        private volatile boolean torn;
    }

    private ChannelOutlet(
            String type,
            WritableByteChannel channel,
            WritableByteChannel notices,
            Operation.Access access,
            State state) {
        this.type = type;
        this.channel = channel;
        this.notices = notices;
        this.access = access;
        this.state = state;
    }

    /**
     * A caller writes for itself only to a socket, pipe or file that came with its act. An interrupt frees it from those, and
     * closes nothing that other requests use.
     */
    static ChannelOutlet of(WritableByteChannel channel, boolean shared, State state) {
        boolean interruptible = (channel instanceof SelectableChannel || channel instanceof FileChannel)
                && channel.getClass().getModule().equals(Object.class.getModule());
        return new ChannelOutlet(
                Declaration.CHANNEL,
                channel,
                channel,
                interruptible && !shared ? Operation.Access.SERIAL : Operation.Access.SERIAL_ON_WORKER,
                state);
    }

    /** Writes to the file descriptor itself, since {@link System#out} hides errors and can be replaced. */
    static ChannelOutlet standardOutput() {
        return new ChannelOutlet(
                Declaration.STDOUT, STANDARD_OUTPUT, STANDARD_ERROR, Operation.Access.SERIAL_ON_WORKER, new State());
    }

    @Override
    public String type() {
        return type;
    }

    @Override
    public String identify() throws IOException {
        requireWhole();
        if (channel instanceof SocketChannel socket && socket.isOpen()) {
            return "socket:" + socket.getRemoteAddress();
        }
        if (!channel.isOpen()) {
            throw new IOException("the channel is closed");
        }
        return takesFiles() ? type : "channel:" + Integer.toHexString(System.identityHashCode(channel));
    }

    @Override
    public Operation.Access access() {
        return access;
    }

    @Override
    public Object turn() {
        return state;
    }

    @Override
    public boolean takesFiles() {
        return type.equals(Declaration.STDOUT);
    }

    @Override
    public Output open(ActId act, long sizeBytes, String suffix, Durability durability) throws IOException {
        requireWhole();
        boolean isText = sizeBytes == OPEN_ENDED;
        return new ChannelOutput(
                state.position, isText && type.equals(Declaration.STDOUT) && TerminalText.isStandardOutput());
    }

    private void requireWhole() throws IOException {
        if (state.torn) {
            throw new IOException("an earlier delivery to the channel was cut short");
        }
    }

    /** The host's channel has seen the payload, so only the type of what it throws is passed on. */
    @SuppressWarnings("UnusedException")
    private void writeFully(WritableByteChannel to, ByteBuffer bytes) throws IOException {
        try {
            while (bytes.hasRemaining()) {
                if (to.write(bytes) == 0) {
                    LockSupport.parkNanos(NO_ROOM_PAUSE_NANOS);
                    if (Thread.currentThread().isInterrupted()) {
                        throw new IOException("interrupted");
                    }
                }
            }
        } catch (Throwable e) {
            boolean fromSystem = type.equals(Declaration.STDOUT) && e.getMessage() != null;
            throw new IOException("writing to " + type
                    + (fromSystem
                            ? ": " + e.getMessage()
                            : " threw " + e.getClass().getName()));
        }
    }

    private final class ChannelOutput implements Output {
        private final long start;
        private final boolean toTerminal;
        private boolean unfinished;

        ChannelOutput(long start, boolean toTerminal) {
            this.toTerminal = toTerminal;
            this.start = start;
        }

        @Override
        public Effect write(MemorySegment bytes) throws IOException {
            unfinished = true;
            ByteBuffer chunk = bytes.asReadOnly().asByteBuffer();
            writeFully(channel, toTerminal ? TerminalText.visible(chunk) : chunk);
            state.position += bytes.byteSize();
            return Effect.DONE;
        }

        @Override
        public Arrival finish() {
            unfinished = false;
            return new Arrival.At(start);
        }

        /** The notice shows the reader where the next output starts, so the channel stays whole. */
        @Override
        public void cutShort(Denied why) throws IOException {
            ByteBuffer notice = Notice.of(why, Integer.MAX_VALUE);
            writeFully(notices, notice);
            state.position += type.equals(Declaration.CHANNEL) ? notice.limit() : 0;
            unfinished = false;
        }

        @Override
        public void close() {
            if (unfinished) {
                state.torn = true;
            }
        }
    }
}
