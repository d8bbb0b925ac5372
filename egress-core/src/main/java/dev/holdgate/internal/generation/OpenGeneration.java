package dev.holdgate.internal.generation;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Generation;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.format.text.TokenScreen;
import dev.holdgate.internal.sink.TextTransfer;
import dev.holdgate.internal.sink.TokenAllowance;
import dev.holdgate.internal.stream.TextWriter;
import dev.holdgate.spi.backend.Samples;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * One request of a decoder. Its tokens come from the steps in order, and wait here for a worker to take them through the
 * sink. All that may block happens on that worker, so it holds up no step and no other request.
 */
final class OpenGeneration implements Generation {
    /** A request is paused while this many of its tokens wait for its receiver. */
    private static final int PAUSE_AT_TOKENS = 64;

    /** A request is cut short if it is given a step while this many of its tokens wait. */
    private static final int MAX_WAITING_TOKENS = 1024;

    /** What is next for the worker: a token in private memory, or one that is still on its device. */
    private record Waiting(@Nullable Sample sample, OpenStep.@Nullable Row onDevice) {}

    final OpenDecoder decoder;

    /** The last step that it was listed in. Only the engine's thread uses it. */
    long listedIn = -1;

    private final TextWriter writer;
    private final TextTransfer transfer;
    private final TokenScreen screen;
    private final TokenAllowance allowance;
    private final Sampling sampling;
    private final LogprobLimit asked;
    private final long seed;

    // Guarded by this.
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private int drawn;
    private int written;

    /** How many of the waiting tokens, with any that the worker has taken, are still on their device. */
    private int onDevice;

    private boolean finishing;
    private boolean wantsNoMore;
    private boolean working;
    private boolean ended;

    /** @throws StreamCutException if the request is denied */
    OpenGeneration(OpenDecoder decoder, TextWriter writer, Sampling sampling, long seed) throws StreamCutException {
        this.decoder = decoder;
        this.writer = writer;
        this.sampling = sampling;
        this.seed = seed;
        this.asked = sampling.logprobs().isEmpty()
                ? LogprobLimit.NONE
                : new LogprobLimit(sampling.logprobs().getAsInt(), LogprobLimit.FULL_PRECISION);
        this.transfer = writer.awaitOpen();
        this.screen = new TokenScreen(Place.TEXT, sampling.maxTokens(), sampling.stop());
        this.allowance = writer.takeTokens(screen);
    }

    /** Returns what to sample for it next, or null if it takes no more steps. */
    @Nullable
    Draw nextDraw() {
        try {
            int position;
            synchronized (this) {
                if (state() == State.ENDED) {
                    return null;
                }
                if (waiting.size() >= MAX_WAITING_TOKENS) {
                    throw new Refusal(GenerationDenials.NOT_READ);
                }
                position = drawn;
            }
            LogprobLimit logprobs = asked.and(allowance.requireLive());
            return new Draw(
                    (float) sampling.temperature(),
                    sampling.topK(),
                    (float) sampling.topP(),
                    seed,
                    position,
                    logprobs,
                    writer.key());
        } catch (Refusal | RuntimeException thrown) {
            fail(thrown);
            return null;
        }
    }

    /** Counts a draw that is under way. */
    synchronized void drew() {
        drawn++;
    }

    /** Returns leave to copy a row with the rest of its step. Without that the row is dropped, or left to the worker. */
    Samples.@Nullable RowPermit admit(OpenStep.Row row) {
        try {
            synchronized (this) {
                if (wantsNoMore) {
                    return null;
                }
                Samples.RowPermit permit = onDevice == 0 ? row.tryConsume(allowance) : null;
                if (permit == null) {
                    add(new Waiting(null, row));
                    row.keep();
                    onDevice++;
                }
                return permit;
            }
        } catch (Refusal | RuntimeException | OutOfMemoryError thrown) {
            fail(thrown);
            return null;
        }
    }

    /** Takes what was copied under {@link #admit}'s leave. */
    synchronized void receive(Sample sample) {
        if (!wantsNoMore) {
            note(sample);
            add(new Waiting(sample, null));
        }
    }

    /** Cuts it short for what Holdgate's own code threw. */
    void fail(Throwable thrown) {
        stop(decoder.latch.denialFor(
                thrown instanceof CompletionException ? requireNonNullElse(thrown.getCause(), thrown) : thrown));
    }

    void stop(Denied why) {
        writer.stop(why);
        end();
    }

    /** Drops what still waits, once no more of it can leave. */
    void end() {
        synchronized (this) {
            ended = true;
            wantsNoMore = true;
            for (Waiting next; (next = waiting.poll()) != null; ) {
                if (next.onDevice != null) {
                    next.onDevice.release();
                }
            }
        }
        decoder.forget(this);
    }

    private void note(Sample sample) {
        wantsNoMore |= sample.token() == Sample.NO_TOKEN || decoder.vocabulary.isStop(sample.token());
    }

    private void add(Waiting next) {
        waiting.add(next);
        wake();
    }

    private void wake() {
        if (!working && !ended) {
            decoder.workers.execute(this::work);
            working = true;
        }
    }

    private void work() {
        try {
            while (true) {
                Waiting next;
                synchronized (this) {
                    next = waiting.poll();
                    working = next != null || (finishing && written == drawn && !ended);
                    if (!working) {
                        return;
                    }
                }
                if (next == null) {
                    transfer.finish();
                }
                if (next == null || !write(next)) {
                    end();
                }
            }
        } catch (Refusal | RuntimeException | Error thrown) {
            fail(thrown);
        }
    }

    /** Returns whether the answer goes on. */
    private boolean write(Waiting next) throws Refusal {
        Sample sample = next.onDevice == null ? next.sample : fetch(next.onDevice);
        if (sample == null) {
            return false;
        }
        if (sample.token() == Sample.NO_TOKEN) {
            throw new Refusal(GenerationDenials.NO_TOKEN);
        }
        synchronized (this) {
            written++;
        }
        return transfer.write(() -> {
            allowance.payAhead();
            screen.read(sample, decoder.vocabulary);
        });
    }

    /** Waits for new authority or for its budgets, and then copies a row. It returns null if the answer has ended. */
    private @Nullable Sample fetch(OpenStep.Row row) throws Refusal {
        try {
            Samples.RowPermit permit;
            while ((permit = row.tryConsume(allowance)) == null) {
                if (!transfer.write(allowance::payAhead)) {
                    return null;
                }
            }
            Sample sample = row.copyOut(permit);
            synchronized (this) {
                note(sample);
                onDevice--;
            }
            return sample;
        } finally {
            row.release();
        }
    }

    @Override
    public String id() {
        return writer.id();
    }

    @Override
    public synchronized State state() {
        if (wantsNoMore || finishing || drawn >= sampling.maxTokens()) {
            return State.ENDED;
        }
        return onDevice > 0 || waiting.size() >= PAUSE_AT_TOKENS ? State.PAUSED : State.RUNNING;
    }

    @Override
    public long tokenCount() {
        return screen.count();
    }

    @Override
    public Optional<FinishReason> finishReason() {
        return Optional.ofNullable(writer.isWhole() ? screen.reason() : null);
    }

    @Override
    public synchronized void finish() {
        finishing = true;
        wake();
    }

    @Override
    public CompletableFuture<Outcome.Released> outcome() {
        return writer.outcome();
    }

    @Override
    public void close() {
        stop(GenerationDenials.CANCELLED);
    }

    @Override
    public String toString() {
        return "Generation[" + id() + "]";
    }
}
