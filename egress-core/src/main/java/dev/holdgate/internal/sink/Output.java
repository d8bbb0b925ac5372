package dev.holdgate.internal.sink;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Token;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.spi.Effect;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;

/**
 * One act's way into a {@link Target}. The message of an {@link IOException} goes to the log, so it must hold no payload.
 * Of anything else that is thrown, only the type is kept.
 */
public interface Output extends AutoCloseable {
    /** Returns once a stream's next chunk can be written, or after {@link #wake}. */
    default void awaitRoom() throws Refusal {}

    /** Ends this and every later wait for room. Any thread may call. */
    default void wake() {}

    /** Writes bytes that are valid only during the call. If it throws, the effect is unknown. */
    Effect write(MemorySegment bytes) throws IOException;

    /** Writes text with its tokens, which only a generation's subscriber gets. */
    default Effect write(MemorySegment text, List<Token> tokens) throws IOException {
        return write(text);
    }

    /** Returns the place of a buffer's next bytes, for a device to write them there itself. */
    default MemorySegment next(long bytes) {
        throw new UnsupportedOperationException("the destination is not a buffer");
    }

    /** Adds one small file, named for the same act, which is there whenever the output is. Only a directory keeps it. */
    default void putBeside(String suffix, Supplier<byte[]> content) throws IOException {}

    /** Does the slow part of finishing, and returns whether the receiver gets the output only at {@link #finish}. */
    default boolean flush() throws IOException {
        return false;
    }

    Arrival finish() throws IOException;

    /** Tells the receiver that a stream ends early, after a whole chunk. It sends none of the output. */
    default void cutShort(Denied why) throws IOException {}

    /** Clears up, whether or not the delivery finished. */
    @Override
    default void close() throws IOException {}
}
