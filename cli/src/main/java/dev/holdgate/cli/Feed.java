package dev.holdgate.cli;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.StreamCutException;
import dev.holdgate.TextStream;
import dev.holdgate.internal.stream.TextWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes input to a stream as it comes, and finishes the stream at its end. It reads nothing until the stream is
 * authorised. A read cannot be interrupted, so it has a daemon thread of its own, and the command need not wait for a
 * silent model once the stream has been cut.
 */
final class Feed {
    private static final int BUFFER_BYTES = 1 << 16;

    private static final Denied COMMAND_FAILED = new Denied(
            Code.NO_FINALITY_AUTHORITY, "stream:command", "the command failed", "Mend it, and run it again.");

    private volatile @Nullable IOException failure;

    private Feed() {}

    static Feed start(InputStream input, TextStream stream) {
        Feed feed = new Feed();
        Thread.ofPlatform().daemon().name("holdgate-input").start(() -> feed.copy(input, stream));
        return feed;
    }

    /** Returns why the input could not be read, if that is what ended the stream. */
    Optional<IOException> failure() {
        return Optional.ofNullable(failure);
    }

    private void copy(InputStream input, TextStream stream) {
        byte[] buffer = new byte[BUFFER_BYTES];
        try {
            stream.write("");
            for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
                stream.write(ByteBuffer.wrap(buffer, 0, count));
            }
            stream.finish();
        } catch (StreamCutException _) {
            // The stream's outcome says the same.
        } catch (IOException e) {
            failure = e;
            if (input instanceof CommandOutput && stream instanceof TextWriter writer) {
                writer.stop(COMMAND_FAILED);
            }
        } finally {
            stream.close();
        }
    }
}
