package dev.holdgate.region.internal.host;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Logits;
import dev.holdgate.format.sampling.RowSampler;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.internal.device.StepRows;
import dev.holdgate.region.internal.device.StepTensors;
import dev.holdgate.spi.backend.Sampler;
import dev.holdgate.spi.backend.Samples;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Samples on the calling thread, into memory off the heap. */
public final class HostSampler implements Sampler {
    private final @Nullable EmulatedDevice emulated;
    private final RowSampler sampler = new RowSampler();
    private final HostMemory memory;
    private final StepRows rows;

    /** Makes a sampler of host tensors. */
    public HostSampler() {
        this(null);
    }

    HostSampler(@Nullable EmulatedDevice emulated) {
        this.emulated = emulated;
        try {
            this.memory = new HostMemory((long) StepRows.MAX_OPEN * Share.BYTES);
        } catch (IllegalStateException _) {
            throw new OutOfMemoryError("the host has no room for a decoder's results");
        }
        this.rows = new StepRows(StepRows.MAX_OPEN, memory::close);
    }

    @Override
    public Custody custody() {
        return emulated == null ? Custody.HOST : Custody.EMULATED;
    }

    @Override
    public Samples sample(Tensor logits, List<@Nullable Draw> draws, Tensor nextTokens) throws Refusal {
        Logits layout = Logits.of(logits);
        try (var _ = StepTensors.retain(nextTokens, logits, draws.size())) {
            MemorySegment values = source(logits);
            MemorySegment tokens = bytesOf(nextTokens);
            if (tokens.isReadOnly()) {
                throw new IllegalArgumentException("the memory for the next tokens is read-only");
            }
            return step(draws, (row, draw, shares, at) -> {
                int token = draw == null ? 0 : Math.max(0, sampler.sample(layout, values, row, draw, shares, at));
                if (nextTokens.dtype() == DType.I32) {
                    tokens.setAtIndex(JAVA_INT_UNALIGNED, row, token);
                } else {
                    tokens.setAtIndex(JAVA_LONG_UNALIGNED, row, token);
                }
            });
        }
    }

    @Override
    public Samples accept(Tensor tokens, @Nullable Tensor logits, int vocabularySize, List<@Nullable Draw> draws)
            throws Refusal {
        Logits layout = logits == null ? null : Logits.of(logits);
        try (var _ = StepTensors.retain(tokens, logits, draws.size())) {
            MemorySegment values = logits == null ? MemorySegment.NULL : source(logits);
            MemorySegment given = source(tokens);
            return step(draws, (row, draw, shares, at) -> {
                if (draw == null) {
                    return;
                }
                long token = tokens.dtype() == DType.I32
                        ? given.getAtIndex(JAVA_INT_UNALIGNED, row)
                        : given.getAtIndex(JAVA_LONG_UNALIGNED, row);
                var _ = layout == null
                        ? RowSampler.accept(token, vocabularySize, draw, shares, at)
                        : sampler.accept(token, layout, values, row, draw, shares, at);
            });
        }
    }

    private interface RowWork {
        void write(int row, @Nullable Draw draw, MemorySegment shares, long at);
    }

    private Samples step(List<@Nullable Draw> draws, RowWork work) throws Refusal {
        HostSamples samples = new HostSamples(memory.all(), rows, draws);
        try {
            for (int row = 0; row < draws.size(); row++) {
                work.write(row, draws.get(row), samples.shares(), (long) row * Share.BYTES);
            }
            samples.measure();
            return samples;
        } catch (IllegalStateException | InternalError _) {
            // The JVM's words for an arena that was closed, and for a mapped file that was cut short.
            samples.close();
            throw new IllegalArgumentException("the memory of a step's tensor went away while it was being sampled");
        } catch (RuntimeException | Error failure) {
            samples.close();
            throw failure;
        } finally {
            sampler.wipe();
        }
    }

    private MemorySegment source(Tensor tensor) {
        MemorySegment bytes = bytesOf(tensor);
        if (emulated != null && emulated.custodyOf(tensor) != Custody.EMULATED) {
            throw new IllegalArgumentException(tensor + " is in host memory, but this decoder samples on the device");
        }
        return bytes;
    }

    private MemorySegment bytesOf(Tensor tensor) {
        if (!tensor.memory().scope().isAlive()) {
            throw new IllegalArgumentException("the memory of " + tensor + " has been freed: its arena is closed");
        }
        if (!tensor.memory().isAccessibleBy(Thread.currentThread())) {
            throw new IllegalArgumentException("the memory of " + tensor + " is confined to another thread");
        }
        if (!hasFinished(tensor.producer())) {
            throw new IllegalArgumentException(
                    "a step on the host does not wait: let the producer of " + tensor + " finish first");
        }
        if (emulated != null) {
            var _ = emulated.custodyOf(tensor);
            return emulated.bytesOf(tensor);
        }
        if (tensor.isOnDevice()) {
            throw new IllegalArgumentException(tensor + " is at a GPU address, but this decoder samples on the host");
        }
        return tensor.memory();
    }

    private boolean hasFinished(Producer producer) {
        return switch (producer) {
            case Producer.Finished _ -> true;
            case Producer.Stream _, Producer.Event _ -> emulated != null;
            case Producer.Task task -> StepTensors.hasSucceeded(task);
        };
    }

    @Override
    public void close() {
        rows.close();
    }
}
