package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.RESULT;
import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_JOB;

import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.CudaException;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.region.internal.device.StepRows;
import dev.holdgate.region.internal.device.StepTensors;
import dev.holdgate.region.internal.host.HostMemory;
import dev.holdgate.spi.backend.Sampler;
import dev.holdgate.spi.backend.Samples;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Queues one kernel for each step on the engine's stream. The device's thread learns of its end, from an event. */
final class CudaSampler implements Sampler {
    private final CudaSamplers device;
    private final SamplerMemory memory;
    private final StepRows open;
    private final StepRows queued = new StepRows(SamplerMemory.MAX_QUEUED_ROWS, () -> {});

    CudaSampler(CudaSamplers device, SamplerMemory memory) {
        this.device = device;
        this.memory = memory;
        this.open = new StepRows(StepRows.MAX_OPEN, () -> device.giveBack(memory));
    }

    @Override
    public Custody custody() {
        return Custody.DEVICE;
    }

    @Override
    public Samples sample(Tensor logits, List<@Nullable Draw> rows, Tensor nextTokens) throws Refusal {
        return step(nextTokens, false, logits, 0, new ArrayList<>(rows));
    }

    @Override
    public Samples accept(Tensor tokens, @Nullable Tensor logits, int vocabularySize, List<@Nullable Draw> rows)
            throws Refusal {
        return step(tokens, true, logits, vocabularySize, new ArrayList<>(rows));
    }

    private Samples step(
            Tensor tokens, boolean given, @Nullable Tensor logits, int vocabularySize, List<@Nullable Draw> draws)
            throws Refusal {
        device.health.require();
        CudaSamples samples = new CudaSamples(device, memory, open, draws); // It keeps the device open.
        StepTensors tensors = null;
        try {
            tensors = StepTensors.retain(tokens, logits, draws.size());
            SampleStep step = new SampleStep(device.gpu.context(), tokens, given, logits, vocabularySize);
            long stream = streamAfter(logits == null ? List.of(tokens) : List.of(logits, tokens));
            new Launch(draws, tensors, samples).queue(stream, step);
            return samples;
        } catch (Refusal | RuntimeException | Error failure) {
            if (tensors != null) {
                tensors.close();
            }
            samples.measured().cancel(false);
            samples.close();
            if (failure instanceof CudaException && device.health.fail(failure) instanceof OutOfMemoryError shortage) {
                throw shortage;
            }
            throw failure;
        }
    }

    /** Returns the stream that the tensors name, having made it wait for any event that they name. */
    private long streamAfter(List<Tensor> tensors) {
        List<Long> streams = new ArrayList<>(1);
        for (Tensor tensor : tensors) {
            if (tensor.producer() instanceof Producer.Stream(long stream) && !streams.contains(stream)) {
                device.events.requireUsable(stream, tensor);
                streams.add(stream);
            } else if (tensor.producer() instanceof Producer.Task task && !StepTensors.hasSucceeded(task)) {
                throw new IllegalArgumentException(
                        "a step does not wait for a task: let the producer of " + tensor + " finish first");
            }
        }
        if (streams.size() != 1) {
            throw new IllegalArgumentException("a step on a GPU runs on the engine's stream, and its tensors name "
                    + (streams.isEmpty() ? "none" : "two") + ": give them one stream as their producer");
        }
        for (Tensor tensor : tensors) {
            if (tensor.producer() instanceof Producer.Event(long event)) {
                device.events.order(streams.getFirst(), event);
            }
        }
        return streams.getFirst();
    }

    /** One kernel, and the pinned records that it uses until it has ended. */
    private final class Launch {
        private final List<@Nullable Draw> draws;
        private final StepTensors tensors;
        private final CudaSamples samples;
        private final long sequence = device.nextSequence();
        private final int first;
        private final MemorySegment jobs;
        private final MemorySegment results;

        Launch(List<@Nullable Draw> draws, StepTensors tensors, CudaSamples samples) throws Refusal {
            this.draws = draws;
            this.tensors = tensors;
            this.samples = samples;
            this.first = queued.take(draws.size());
            this.jobs = memory.jobs().asSlice(first * SAMPLE_JOB.byteSize(), draws.size() * SAMPLE_JOB.byteSize());
            this.results = memory.results().asSlice(first * RESULT.byteSize(), draws.size() * RESULT.byteSize());
        }

        /** If it throws, no kernel is left on the stream. */
        void queue(long stream, SampleStep step) {
            try {
                for (int row = 0; row < draws.size(); row++) {
                    Draw draw = draws.get(row);
                    if (draw != null) {
                        step.writeJob(jobs, row, draw, sequence);
                    }
                }
                PinnedMemory pinned = memory.pinned();
                MemorySegment parameter = step.parameter(
                        pinned.deviceAddressOf(jobs), pinned.deviceAddressOf(results), samples.address());
                device.onStream(stream, () -> launch(stream, parameter), this::collect);
            } catch (RuntimeException | Error failure) {
                giveBack();
                throw failure;
            }
        }

        private void launch(long stream, MemorySegment parameter) {
            if (!draws.isEmpty()) {
                device.sample.launch(stream, draws.size(), 1, parameter);
            }
        }

        private void collect(@Nullable Throwable failure) {
            try {
                List<@Nullable Measurement> found;
                try {
                    found = failure == null ? read() : List.of();
                } finally {
                    giveBack();
                    if (tensors.isOwned()) {
                        device.workers.execute(tensors::close); // A deleter may block, and this is the device's thread.
                    }
                }
                var _ = failure == null
                        ? samples.measured().complete(found)
                        : samples.measured().completeExceptionally(failure);
            } catch (RuntimeException | Error thrown) {
                samples.measured().completeExceptionally(device.health.fail(thrown));
            }
        }

        private List<@Nullable Measurement> read() {
            List<@Nullable Measurement> found = new ArrayList<>(draws.size());
            for (int row = 0; row < draws.size(); row++) {
                found.add(
                        draws.get(row) == null
                                ? null
                                : Result.read(results, row, sequence).measurement());
            }
            return Collections.unmodifiableList(found);
        }

        private void giveBack() {
            HostMemory.zero(jobs, 0, jobs.byteSize()); // They hold keys and seeds.
            queued.giveBack(first, draws.size());
        }
    }

    @Override
    public void close() {
        open.close();
    }
}
