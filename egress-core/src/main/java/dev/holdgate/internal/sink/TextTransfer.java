package dev.holdgate.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.format.text.PlainScreen;
import dev.holdgate.format.text.TextScreen;
import dev.holdgate.format.text.TokenScreen;
import dev.holdgate.format.text.Utf8Buffer;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.StreamMeter;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Moves a stream's text, under one {@link Permit}. It screens the text with the content rules that the current authority
 * names, and checks and consumes each chunk.
 *
 * <p>Chunks pass on their writer's thread, so a stream that is slow or stalled holds no thread but that one.
 */
public final class TextTransfer {
    private final ProtectedState state;
    private final Latch latch;
    private final Permit permit;
    private final Runnable onEnd;
    private final Transfer transfer;
    private final StreamProgress progress;
    private final ReentrantLock lock = new ReentrantLock();
    private final Utf8Buffer chunk = new Utf8Buffer();

    /** Made once, so that a token allocates nothing. */
    private final Runnable countChunk;

    /** The authority whose terms the screen and the meter have. */
    private Verifier.@Nullable Consumption terms;

    private TextScreen screen = new PlainScreen();
    private boolean ended;
    private StreamMeter meter = StreamMeter.NONE;

    /** Set before the first step, if the text's tokens are counted. */
    private @Nullable TokenAllowance allowance;

    TextTransfer(ProtectedState state, Latch latch, Permit permit, Runnable onEnd) {
        this.state = state;
        this.latch = latch;
        this.permit = permit;
        this.onEnd = onEnd;
        this.transfer = new Transfer(permit, permit.observation().target);
        this.progress = new StreamProgress(state, permit.id(), permit.payload().key());
        this.countChunk = () -> progress.add(chunk);
        permit.progress = progress;
    }

    /** Opens the way to the target. If that fails, the stream has ended. */
    public void open() {
        lock.lock();
        try {
            if (!ended) {
                permit.begin();
                transfer.openEnded(".txt");
            }
        } catch (Throwable thrown) {
            fail(thrown);
        } finally {
            lock.unlock();
        }
    }

    /** Makes it screen a model's tokens in place of plain text. It returns null if the stream has ended. */
    public @Nullable TokenAllowance takeTokens(TextScreen tokens) {
        lock.lock();
        try {
            if (ended) {
                return null;
            }
            var _ = screen.close();
            screen = tokens;
            allowance = new TokenAllowance(permit, tokens::count);
            return allowance;
        } finally {
            lock.unlock();
        }
    }

    /** Screens a piece of plain text, releases what that settles, and returns whether the stream goes on. */
    public boolean write(String text) {
        return step((open, piece) -> ((PlainScreen) open).read(piece), text);
    }

    /** Does the same with whatever a writer of tokens feeds to its own screen, under current authority. */
    public boolean write(Feed feed) {
        return step((_, given) -> given.feed(), feed);
    }

    /** Ends the text cleanly. The act's outcome says whether it arrived. */
    public void finish() {
        var _ = step((open, _) -> open.end(), "");
    }

    /** Ends a stream whose permit is stopped. Telling its receiver may block, so a worker does that. This does not wait. */
    public void endStopped(Executor workers) {
        Output open = transfer.output();
        if (open != null) {
            open.wake();
        }
        if (!lock.isLocked()) {
            workers.execute(() -> write(() -> {}));
        }
    }

    /** Returns whether the caller is code that a step of this stream has called, such as its receiver. */
    public boolean isInStep() {
        return lock.isHeldByCurrentThread();
    }

    /** Records what has left since the last record. Any thread may call. */
    public void recordProgress() {
        progress.record();
    }

    /** Returns how the stream ended, once the sink has concluded that it did not arrive whole. */
    public Cut cut() {
        return progress.cut();
    }

    /** Reads some input, and ends the stream if that is the last or fails. */
    private <T> boolean step(Reading<T> reading, T input) {
        lock.lock();
        try {
            if (ended) {
                return false;
            }
            try {
                pass(reading, input);
                if (!screen.hasEnded()) {
                    return true;
                }
                requireUninterrupted();
                transfer.finish();
            } catch (Throwable thrown) {
                fail(thrown);
                return false;
            }
            end();
            return false;
        } finally {
            lock.unlock();
        }
    }

    /** What was settled before a match leaves, as it would have token by token. */
    private <T> void pass(Reading<T> reading, T input) throws Refusal {
        takeUpTerms();
        try {
            reading.read(screen, input);
        } catch (Refusal refusal) {
            release();
            if (screen.isStopped()) {
                return;
            }
            throw refusal;
        }
        release();
    }

    @SuppressWarnings("ReferenceEquality") // Each consumption is one object.
    private void takeUpTerms() throws Refusal {
        permit.requireCurrent();
        Verifier.Consumption current = permit.consumption();
        if (current != terms) {
            meter = state.meter(permit.id());
            if (allowance != null) {
                allowance.settle(current, meter);
            }
            screen.adopt(current.content());
            terms = current;
        }
    }

    /** The wait for room can be long, so the text is taken from the screen only after it, under the terms of that moment. */
    private void release() throws Refusal {
        if (!screen.hasSettled()) {
            return;
        }
        requireNonNull(transfer.output()).awaitRoom();
        takeUpTerms();
        StringBuilder text = screen.take();
        if (text.isEmpty()) {
            return;
        }
        chunk.set(text);
        long bytes = chunk.length() + TokenScreen.bytesBesideText(screen.tokens());
        permit.consumeChunk(bytes);
        if (allowance == null) {
            // Nobody has counted the tokens of plain text, and there cannot be more of them than bytes.
            meter.take(bytes, bytes);
        } else {
            allowance.payBytes(bytes);
        }
        requireUninterrupted();
        transfer.write(chunk.segment(), screen.tokens(), chunk.length(), countChunk);
    }

    /** A write on an interrupted thread would close a channel that other acts share, or standard output. */
    private static void requireUninterrupted() throws Refusal {
        Check.UNINTERRUPTED.require(!Thread.currentThread().isInterrupted());
    }

    private void fail(Throwable thrown) {
        // The state no longer knows a stream that was concluded while this thread was stuck, and may say so by
        // throwing.
        if (!progress.isSealed()) {
            permit.stop(latch.denialFor(thrown));
        }
        try {
            tellReceiver();
        } catch (Refusal | OutOfMemoryError _) {
            // The stream is stopped already, and keeps its first reason.
        }
        end();
    }

    /** A writer that gives up is often interrupted, which must not cost the receiver its notice, or its channel. */
    private void tellReceiver() throws Refusal {
        Permit.Result result = permit.result();
        if (result.stepOpen() || !result.anyStepDone()) {
            return;
        }
        boolean interrupted = Thread.interrupted();
        try {
            var _ = transfer.attached(requireNonNull(transfer.output()), open -> {
                open.cutShort(
                        requireNonNull(result.stopped()).withId(permit.id().toString()));
                return open;
            });
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void end() {
        // If this runs out of memory, the stream is still open, and so is ended again.
        permit.content.count(screen.close());
        ended = true;
        try {
            if (allowance != null) {
                allowance.settle(null, StreamMeter.NONE);
            }
            transfer.close();
            if (progress.seal(permit.result().arrival() != null)) {
                state.commit(permit.durability(), 0);
            }
        } catch (RuntimeException | Error failure) {
            permit.stop(latch.denialFor(failure));
        }
        permit.end();
        onEnd.run();
    }

    /** Gives a screen its next input. */
    public interface Feed {
        void feed() throws Refusal;
    }

    /** Takes no variable of its caller's, so that a step of plain text allocates nothing. */
    private interface Reading<T> {
        void read(TextScreen open, T input) throws Refusal;
    }

    /**
     * A stream that ended early.
     *
     * @param inDoubt whether more than {@code releasedBytes} may have left
     */
    public record Cut(Denied why, long releasedBytes, boolean inDoubt) {}
}
