package dev.holdgate.internal.generation;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Custody;
import dev.holdgate.Decoder;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Tensor;
import dev.holdgate.Vocabulary;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.internal.sink.Latch;
import dev.holdgate.internal.stream.Receiver;
import dev.holdgate.internal.stream.Streams;
import dev.holdgate.internal.stream.TextWriter;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.StackRoom;
import dev.holdgate.spi.backend.Sampler;
import dev.holdgate.spi.backend.Samples;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens requests as text streams, and starts their steps on a backend's sampler. */
final class OpenDecoder implements Decoder {
    final Vocabulary vocabulary;
    final Latch latch;
    final Workers workers;

    private final int leastColumns;
    private final Sampler sampler;
    private final Streams streams;
    private final Platform platform;
    private final Consumer<OpenDecoder> onClose;
    private final Set<OpenGeneration> open = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    // Guarded by this, which only a step and closing take.
    private CompletableFuture<?> lastAdmitted = CompletableFuture.completedFuture(true);
    private final List<OpenStep> openSteps = new ArrayList<>();
    private long steps;

    OpenDecoder(
            Vocabulary vocabulary,
            Sampler sampler,
            Streams streams,
            Latch latch,
            Platform platform,
            Consumer<OpenDecoder> onClose) {
        this.vocabulary = vocabulary;
        this.leastColumns = StepTensors.leastColumns(vocabulary);
        this.sampler = sampler;
        this.streams = streams;
        this.latch = latch;
        this.platform = platform;
        this.onClose = onClose;
        this.workers = new Workers(platform.scheduler(), latch);
    }

    @Override
    public Generation open(Intent intent, Sampling sampling, Flow.Subscriber<? super Generation.Chunk> receiver)
            throws StreamCutException {
        return start(intent, sampling, Receiver.ofChunks(receiver));
    }

    @Override
    public Generation open(Intent intent, Sampling sampling) throws StreamCutException {
        return start(intent, sampling, null);
    }

    private Generation start(Intent intent, Sampling sampling, @Nullable Receiver receiver) throws StreamCutException {
        Map<String, Value> attributes = new HashMap<>();
        attributes.put(Subject.MAX_TOKENS, new Value.Whole(sampling.maxTokens()));
        sampling.logprobs().ifPresent(top -> attributes.put(Subject.LOGPROBS, new Value.Whole(top)));
        long seed = sampling.seed()
                .orElseGet(
                        () -> ByteBuffer.wrap(platform.randomBytes(Long.BYTES)).getLong());
        TextWriter writer = streams.open(requireNonNull(intent, "intent"), sampler.custody(), attributes, receiver);
        try {
            OpenGeneration request = new OpenGeneration(this, writer, sampling, seed);
            open.add(request);
            var _ = writer.outcome().whenComplete((_, _) -> request.end());
            if (closed) {
                request.close();
                throw writer.cut();
            }
            return request;
        } catch (OutOfMemoryError | StackOverflowError shortage) {
            writer.stop(GenerationDenials.CANCELLED); // Its caller gets nothing to close it with.
            throw shortage;
        }
    }

    void forget(OpenGeneration request) {
        open.remove(request);
    }

    @Override
    public Step step(Tensor logits, List<? extends @Nullable Generation> rows, Tensor nextTokens) {
        StepTensors.requireLogits(logits, rows.size(), leastColumns);
        StepTensors.requireTokens(nextTokens, rows.size());
        return run(rows, draws -> sampler.sample(logits, draws, nextTokens));
    }

    @Override
    public Step accept(Tensor tokens, List<? extends @Nullable Generation> rows) {
        StepTensors.requireTokens(tokens, rows.size());
        return run(rows, draws -> sampler.accept(tokens, null, vocabulary.size(), draws));
    }

    @Override
    public Step accept(Tensor tokens, Tensor logits, List<? extends @Nullable Generation> rows) {
        StepTensors.requireLogits(logits, rows.size(), leastColumns);
        StepTensors.requireTokens(tokens, rows.size());
        return run(rows, draws -> sampler.accept(tokens, logits, vocabulary.size(), draws));
    }

    private synchronized Step run(List<? extends @Nullable Generation> rows, Launch launch) {
        StackRoom.require();
        List<@Nullable OpenGeneration> requests = own(rows);
        Step empty = row -> {
            Objects.checkIndex(row, requests.size());
            return OptionalInt.empty();
        };
        if (closed) {
            return empty;
        }
        workers.summon();
        try {
            unpinOldSteps();
            List<@Nullable Draw> draws = new ArrayList<>(requests.size());
            for (int row = 0; row < requests.size(); row++) {
                OpenGeneration request = requests.get(row);
                draws.add(request == null ? null : request.nextDraw());
                requests.set(row, draws.getLast() == null ? null : request);
            }
            Samples samples = launch.start(draws);
            OpenStep step = new OpenStep(requests, draws, samples, sampler.custody() == Custody.DEVICE);
            forEach(requests, OpenGeneration::drew);
            admitInTurn(step, samples.measured());
            openSteps.add(step);
            return step;
        } catch (IllegalArgumentException misuse) {
            throw misuse;
        } catch (Refusal | RuntimeException | OutOfMemoryError thrown) {
            forEach(requests, request -> request.fail(thrown));
            return empty;
        }
    }

    /** One late row keeps its whole step. Before that could leave no room for other requests, the longest stalled are cut short. */
    private void unpinOldSteps() {
        openSteps.removeIf(OpenStep::isClosed);
        long pinned = 0;
        for (OpenStep step : openSteps.reversed()) {
            pinned += step.pinnedRows();
            if (pinned > Sampler.MAX_OPEN_ROWS / 2) {
                step.unpin();
            }
        }
    }

    /** A copy from a GPU waits for its launch, so a worker makes it. */
    private void admitInTurn(OpenStep step, CompletableFuture<?> measured) {
        CompletableFuture<?> before = lastAdmitted;
        if (before.isDone() && measured.isDone() && sampler.custody() != Custody.DEVICE) {
            step.admit();
            return;
        }
        var _ = CompletableFuture.allOf(before, measured)
                .whenCompleteAsync((_, _) -> step.admit(), platform.scheduler())
                .whenComplete((_, noThread) -> step.end(noThread));
        lastAdmitted = step.admitted;
    }

    private List<@Nullable OpenGeneration> own(List<? extends @Nullable Generation> rows) {
        steps++;
        List<@Nullable OpenGeneration> requests = new ArrayList<>(rows.size());
        for (Generation row : rows) {
            if (row == null) {
                requests.add(null);
            } else if (!(row instanceof OpenGeneration request) || !request.decoder.equals(this)) {
                throw new IllegalArgumentException("row " + requests.size() + " is not a request of this decoder");
            } else if (request.listedIn == steps) {
                throw new IllegalArgumentException(
                        "row " + requests.size() + " has the same request as an earlier row");
            } else {
                request.listedIn = steps;
                requests.add(request);
            }
        }
        return requests;
    }

    private static void forEach(List<@Nullable OpenGeneration> requests, Consumer<OpenGeneration> action) {
        for (OpenGeneration request : requests) {
            if (request != null) {
                action.accept(request);
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        open.forEach(OpenGeneration::close);
        sampler.close();
        onClose.accept(this);
    }

    private interface Launch {
        Samples start(List<@Nullable Draw> draws) throws Refusal;
    }
}
