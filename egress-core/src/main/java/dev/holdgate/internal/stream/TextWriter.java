package dev.holdgate.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.Released;
import dev.holdgate.StreamCutException;
import dev.holdgate.TextStream;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.pattern.Screen;
import dev.holdgate.format.text.TextScreen;
import dev.holdgate.internal.engine.ActHandle;
import dev.holdgate.internal.sink.TextTransfer;
import dev.holdgate.internal.sink.TokenAllowance;
import dev.holdgate.platform.Callbacks;
import dev.holdgate.platform.StackRoom;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Hands the host's text to the sink, and turns the act's outcome into the stream's. It checks nothing. */
public final class TextWriter implements TextStream {
    /** A long write is cut into pieces, so that a revocation or a budget can stop it part-way. */
    static final int PIECE_CHARS = 4096;

    private final ActHandle act;

    /** Null if the stream was refused at once. */
    private final @Nullable StreamOperation operation;

    private final @Nullable Receiver receiver;
    private final CompletableFuture<Released> outcome = new CompletableFuture<>();
    private @Nullable Utf8 utf8;
    private boolean finished;

    private TextWriter(ActHandle act, @Nullable StreamOperation operation, @Nullable Receiver receiver) {
        this.act = act;
        this.operation = operation;
        this.receiver = receiver;
    }

    /** Asks for a held stream's authority. */
    static TextWriter start(ActHandle act, @Nullable StreamOperation operation, @Nullable Receiver receiver) {
        try {
            TextWriter writer = new TextWriter(act, operation, receiver);
            var _ = act.release();
            if (receiver != null) {
                receiver.subscribe(() -> writer.stop(StreamDenials.CANCELLED));
            }
            act.onOutcome(writer::settle);
            return writer;
        } catch (OutOfMemoryError shortage) {
            act.stop(StreamDenials.CANCELLED); // Its caller gets nothing to close it with.
            throw shortage;
        }
    }

    @Override
    public String id() {
        return act.id();
    }

    @Override
    public void write(CharSequence text) throws StreamCutException {
        String whole = text.toString();
        TextTransfer transfer = awaitOpen();
        requireWholeCharacter();
        int from = 0;
        do {
            int to = from + Math.min(PIECE_CHARS, whole.length() - from);
            pass(transfer, whole.substring(from, to));
            from = to;
        } while (from < whole.length());
    }

    @Override
    public void write(ByteBuffer bytes) throws StreamCutException {
        TextTransfer transfer = awaitOpen();
        if (utf8 == null) {
            utf8 = new Utf8();
        }
        do {
            pass(transfer, utf8.decode(bytes));
            if (utf8.isMalformed()) {
                throw stopped(Screen.MALFORMED);
            }
        } while (bytes.hasRemaining());
    }

    @Override
    public Released finish() throws StreamCutException {
        if (!finished) {
            TextTransfer transfer = awaitOpen();
            requireWholeCharacter();
            transfer.finish();
        }
        settle();
        if (outcome.isCompletedExceptionally()) {
            throw cut();
        }
        finished = true;
        return outcome.join();
    }

    @Override
    public CompletableFuture<Released> writeFrom(Flow.Publisher<? extends CharSequence> tokens) {
        Thread.ofVirtual().name("holdgate-stream").start(new Pump(requireNonNull(tokens, "tokens"), this));
        return outcome();
    }

    @Override
    public CompletableFuture<Released> outcome() {
        return Callbacks.detach(outcome);
    }

    @Override
    public void close() {
        stop(StreamDenials.CANCELLED);
        TextTransfer transfer = opened();
        if (transfer == null || !transfer.isInStep()) {
            act.join();
        }
    }

    /** Cuts the stream short for this reason. It does not wait. */
    public void stop(Denied why) {
        act.stop(why);
    }

    /** Returns whether it has ended, and all of its text has arrived. */
    public boolean isWhole() {
        return outcome.state() == Future.State.SUCCESS;
    }

    /** Returns the key of its digest. It must have been opened. */
    public DigestKey key() {
        return requireNonNull(operation).key();
    }

    private @Nullable TextTransfer opened() {
        return operation == null ? null : operation.opened();
    }

    /** Opens the stream on this thread, unless a worker has got there first. */
    public TextTransfer awaitOpen() throws StreamCutException {
        StackRoom.require();
        if (opened() == null) {
            act.await(() -> opened() != null);
        }
        TextTransfer transfer = opened();
        if (transfer == null) {
            throw cut();
        }
        if (finished || transfer.isInStep()) {
            throw new IllegalStateException(
                    finished ? "the stream has been finished" : "a stream's receiver cannot write to it");
        }
        return transfer;
    }

    /** Makes it a stream of tokens, and pays for the first. */
    public TokenAllowance takeTokens(TextScreen screen) throws StreamCutException {
        TextTransfer transfer = awaitOpen();
        TokenAllowance allowance = transfer.takeTokens(screen);
        if (allowance == null || !transfer.write(allowance::payToStart)) {
            throw cut();
        }
        return allowance;
    }

    private void pass(TextTransfer transfer, String text) throws StreamCutException {
        if (!transfer.write(text)) {
            throw cut();
        }
    }

    private void requireWholeCharacter() throws StreamCutException {
        if (utf8 != null && utf8.isInCharacter()) {
            throw stopped(Screen.MALFORMED);
        }
    }

    private StreamCutException stopped(Denied why) {
        stop(why);
        return cut();
    }

    /** Waits for the end of a stream that is known not to have arrived. */
    public StreamCutException cut() {
        settle();
        return cutBy(act.join());
    }

    /** Waits for the act's outcome, and passes it on. The writer and a callback may both call it. */
    private void settle() {
        Outcome ended = act.join();

        if (ended instanceof Released released) {
            outcome.complete(released);
        } else {
            outcome.completeExceptionally(cutBy(ended));
        }
        if (receiver != null) {
            receiver.end(outcome.isCompletedExceptionally() ? outcome.exceptionNow() : null);
        }
    }

    private StreamCutException cutBy(Outcome ended) {
        return switch (ended) {
            case Denied denied -> new StreamCutException(denied, 0, false);
            case Outcome.Pending _ -> throw new IllegalStateException("a stream never waits for review");
            case Outcome.InDoubt _ -> {
                TextTransfer.Cut cut = requireNonNull(operation).cut();
                yield new StreamCutException(cut.why(), cut.releasedBytes(), cut.inDoubt(), key().toBytes());
            }
            case Released _ -> throw new IllegalStateException("the stream has been finished");
        };
    }

    @Override
    public String toString() {
        return "TextStream[" + id() + "]";
    }
}
