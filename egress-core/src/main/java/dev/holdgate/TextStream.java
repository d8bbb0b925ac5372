package dev.holdgate;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;

/**
 * A model's text on its way to a destination, a piece at a time. Text that could still become a match for a content
 * rule is held back; the rest leaves before the call that wrote it returns, and stays released whatever follows.
 *
 * <p>Only {@link #finish} is a clean end. Every other end drops the text that is held back, and tells the receiver.
 * One thread at a time writes and finishes. Any thread may call the other methods.
 *
 * <p>The content rules of every allow that applies see the text as written, and never each other's marks, so their
 * order changes nothing. Nor does the way that the text is cut into pieces. Held text is off the heap and is wiped; the
 * strings that are written, and those that a detector checks, are not.
 *
 * <p>A budget counts a stream as one act, and counts its bytes as they leave, marks included. A piece that does not fit
 * is not released in part. The rule's durability applies to the stream's opening and to its end. After a crash the
 * stream is in doubt, with the progress that was last logged.
 *
 * <p>While a stream is open to a channel or to standard output, other acts to it wait, up to their hold timeout. Other
 * acts to its buffer are denied. An interrupt in the middle of a write makes Java close the channel, even standard
 * output, and leaves the stream in doubt. On a terminal, control characters other than tabs and line ends are shown as
 * text.
 */
public interface TextStream extends AutoCloseable {
    /** Returns the act's identifier, which names it in the evidence log and names its file. */
    String id();

    /**
     * Writes text, which may end in half of a surrogate pair. It waits for the stream to be authorised and for the
     * destination to take what is released; the stream's deadlines bound both. On a thread that is
     * interrupted, nothing more is released: the stream is cut short, and the interrupt stays set.
     *
     * @throws IllegalStateException if the stream has been finished
     */
    void write(CharSequence text) throws StreamCutException;

    /** Writes a buffer's remaining bytes as UTF-8, which may end in part of a character. Otherwise as for text. */
    void write(ByteBuffer utf8) throws StreamCutException;

    /** Ends the text, and releases what was held back. The digest covers the UTF-8 bytes as released, marks and all. */
    Outcome.Released finish() throws StreamCutException;

    /**
     * Becomes this stream's writer, on a thread of its own. It asks for one token at a time, once the last has been
     * written, and finishes when the publisher completes. If either side fails, it ends the other.
     *
     * @return {@link #outcome}
     */
    CompletableFuture<Outcome.Released> writeFrom(Flow.Publisher<? extends CharSequence> tokens);

    /**
     * Returns how the stream ends. It fails with a {@link StreamCutException}, even while nothing is being written.
     * Its callbacks may block, and cancelling it does not cancel the stream.
     */
    CompletableFuture<Outcome.Released> outcome();

    /** Cuts the stream short unless it has ended, and waits for that to be recorded. It can be repeated. */
    @Override
    void close();
}
