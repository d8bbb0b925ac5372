package dev.holdgate.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.Token;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.backend.Region;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves one act's bytes from its payload to its target. Nothing else holds the target's {@link Output}, and every write
 * is a step that the permit has just let through.
 *
 * <p>The target is not touched, even for a header, until the first bytes have passed their check. So a change that is
 * found by then is still a denial.
 */
public final class Transfer implements Region.DirectReceiver {
    private static final byte[] NO_HEADER = {};

    private final Permit permit;
    private final Target target;

    private byte[] header = NO_HEADER;
    private long bodyBytes;
    private String suffix = "";
    private volatile @Nullable Output output;

    Transfer(Permit permit, Target target) {
        this.permit = permit;
        this.target = target;
        this.bodyBytes = permit.descriptor().subject().bytes();
    }

    /** Says, before any bytes, that they make a file with this header and suffix. */
    public void announce(byte[] header, long bodyBytes, String suffix) {
        this.header = header;
        this.bodyBytes = bodyBytes;
        this.suffix = suffix;
    }

    @Override
    public void accept(MemorySegment bytes) throws Refusal {
        accept(bytes, bytes.byteSize());
    }

    /** Sends bytes that count as this many, as a call's arguments do when they give a body only by its hash. */
    public void accept(MemorySegment bytes, long countedBytes) throws Refusal {
        permit.requireCurrent();
        permit.spendVerified(countedBytes);
        write(bytes, List.of(), countedBytes, null);
    }

    @Override
    public @Nullable MemorySegment buffer() {
        return target.buffer();
    }

    @Override
    public MemorySegment next(long bytes) throws Refusal {
        permit.requireCurrent();
        permit.spendVerified(bytes);
        return step(bytes, open -> open.next(bytes));
    }

    /** Adds a small file beside the output, if the target keeps files. */
    public void putBeside(String suffix, Supplier<byte[]> content) throws Refusal {
        var _ = step(0, open -> {
            open.putBeside(suffix, content);
            return open;
        });
    }

    /** Writes bytes that the permit has just been asked about, and counts them in a stream's progress. */
    void write(MemorySegment bytes, List<Token> tokens, long countedBytes, @Nullable Runnable onWritten)
            throws Refusal {
        Output open = begin(countedBytes);
        Effect effect;
        try {
            effect = open.write(bytes, tokens);
        } catch (Throwable thrown) {
            permit.detach();
            throw failure(thrown);
        }
        boolean interrupted = permit.detach();
        switch (effect) {
            // A tool that was interrupted may return as if it had finished.
            case Effect.Done _ when interrupted -> throw new Refusal(Sink.overdue(permit));
            case Effect.Done _ -> {
                if (onWritten != null) {
                    onWritten.run();
                }
                permit.stepDone();
            }
            case Effect.NotStarted(Throwable cause) -> {
                permit.stepNotStarted(countedBytes);
                throw failure(cause);
            }
            case Effect.Unknown(Throwable cause) -> throw failure(cause);
        }
    }

    /** Opens the target for a stream, which shows its receiver nothing yet. */
    void openEnded(String suffix) throws Refusal {
        announce(NO_HEADER, Target.OPEN_ENDED, suffix);
        var _ = begin(0);
        permit.detach();
        permit.stepNotStarted(0);
    }

    /** Finishes the output. What the receiver already has whole has arrived, whatever has stopped the act since. */
    void finish() throws Refusal {
        if (output == null) {
            permit.requireCurrent();
            var _ = step(0, open -> open);
        }
        if (bodyBytes != Target.OPEN_ENDED) {
            permit.requireSent(header.length + bodyBytes);
        }
        if (attached(requireNonNull(output), Output::flush) || bodyBytes == Target.OPEN_ENDED) {
            permit.requireCurrent();
            var _ = step(0, open -> permit.arrived(open.finish()));
        } else {
            var _ = attached(requireNonNull(output), open -> permit.arrived(open.finish()));
        }
    }

    /** Returns the open output, for what shows the receiver none of the payload. */
    @Nullable
    Output output() {
        return output;
    }

    /** Clears up. The act's outcome is settled by now, so a failure here changes nothing. */
    void close() {
        Output open = output;
        try {
            if (open != null) {
                open.close();
            }
        } catch (Throwable thrown) {
            permit.stop(Sink.destinationFailed(thrown));
        }
    }

    private <T> T step(long bytes, Use<T> use) throws Refusal {
        T result = attached(begin(bytes), use);
        permit.stepDone();
        return result;
    }

    /** Runs the target's code where {@link Permit#interrupt} can reach it. */
    <T> T attached(Output open, Use<T> use) throws Refusal {
        permit.attach();
        try {
            return use.apply(open);
        } catch (Throwable thrown) {
            throw failure(thrown);
        } finally {
            permit.detach();
        }
    }

    /** Begins a step, and returns the output. The first step opens it and writes the header. */
    private Output begin(long bytes) throws Refusal {
        permit.beginStep(bytes);
        Output open = output;
        if (open != null) {
            return open;
        }
        try {
            open = target.open(permit.id(), header.length + bodyBytes, suffix, permit.durability());
        } catch (Throwable thrown) {
            permit.detach();
            permit.stepNotStarted(bytes);
            throw failure(thrown);
        }
        output = open;
        if (header.length > 0) {
            write(MemorySegment.ofArray(header), List.of(), header.length, null);
            permit.beginStep(0);
        }
        return open;
    }

    private static Refusal failure(Throwable cause) {
        return new Refusal(Sink.destinationFailed(cause));
    }

    interface Use<T> {
        T apply(Output output) throws IOException, Refusal;
    }
}
