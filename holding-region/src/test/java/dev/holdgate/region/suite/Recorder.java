package dev.holdgate.region.suite;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** A destination that keeps what it gets. */
public final class Recorder implements WritableByteChannel {
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private volatile Step beforeWrite = () -> {};

    public byte[] bytes() {
        return received.toByteArray();
    }

    public int size() {
        return received.size();
    }

    /** Runs a step in the middle of each copy-out, before the channel reads the piece that it is given. */
    public void beforeWrite(Step step) {
        beforeWrite = step;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        beforeWrite.run();
        byte[] piece = new byte[source.remaining()];
        source.get(piece);
        received.writeBytes(piece);
        return piece.length;
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() {}

    public interface Step {
        void run() throws IOException;
    }
}
