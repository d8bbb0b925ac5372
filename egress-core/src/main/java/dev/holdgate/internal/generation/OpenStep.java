package dev.holdgate.internal.generation;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Decoder;
import dev.holdgate.Refusal;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.internal.sink.Sink;
import dev.holdgate.internal.sink.TokenAllowance;
import dev.holdgate.spi.backend.Samples;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/** One step's samples on their way off the device: in one copy, apart from the rows of requests that must first wait. */
final class OpenStep implements Decoder.Step {
    /** How long a late row on a GPU waits for others to share its launch. */
    private static final long GATHER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Completes once every row has been copied, dropped or left to its request's worker. It never fails. */
    final CompletableFuture<Boolean> admitted = new CompletableFuture<>();

    private final List<@Nullable OpenGeneration> requests;
    private final List<@Nullable Draw> draws;
    private final Samples samples;
    private final LateRows late;
    private final AtomicIntegerArray tokens;
    private final Set<OpenGeneration> lateRequests = ConcurrentHashMap.newKeySet();
    private final AtomicInteger users = new AtomicInteger(1);

    /** @param requests null for each row that has no draw */
    OpenStep(List<@Nullable OpenGeneration> requests, List<@Nullable Draw> draws, Samples samples, boolean onGpu) {
        this.requests = requests;
        this.draws = draws;
        this.samples = samples;
        this.late = new LateRows(samples, onGpu ? GATHER_NANOS : 0);
        late.expect(); // Until it is known which rows are late.
        int[] none = new int[requests.size()];
        Arrays.fill(none, Sample.NO_TOKEN);
        this.tokens = new AtomicIntegerArray(none);
    }

    /** Runs once its samples are measured and the step before it is admitted. It waits for its own copy alone. */
    void admit() {
        try {
            List<@Nullable Measurement> found = samples.measured().join();
            List<Samples.RowPermit> permits = new ArrayList<>(requests.size());
            for (int row = 0; row < requests.size(); row++) {
                OpenGeneration request = requests.get(row);
                Samples.RowPermit permit =
                        request == null ? null : request.admit(new Row(row, requireNonNull(found.get(row))));
                if (permit != null) {
                    permits.add(permit);
                }
            }
            List<@Nullable Sample> copied = permits.isEmpty() ? List.of() : samples.copyOut(permits);
            for (int i = 0; i < permits.size(); i++) {
                int row = permits.get(i).row();
                OpenGeneration request = requireNonNull(requests.get(row));
                Sample sample = copied.get(i);
                if (sample == null) {
                    request.stop(Sink.altered());
                } else {
                    tokens.set(row, sample.token());
                    request.receive(sample);
                }
            }
            end(null);
        } catch (RuntimeException | Error thrown) {
            end(thrown);
        }
    }

    /** Ends its admission. A failure ends all of its requests, since each would be short of a token. */
    void end(@Nullable Throwable failure) {
        if (admitted.isDone()) {
            return;
        }
        try {
            for (int row = 0; failure != null && row < requests.size(); row++) {
                OpenGeneration request = requests.get(row);
                if (request != null) {
                    request.fail(failure);
                }
            }
        } finally {
            admitted.complete(true);
            late.drop();
            release();
        }
    }

    boolean isClosed() {
        return users.get() == 0;
    }

    /** Returns how many of the sampler's rows it keeps only for the sake of late ones. */
    int pinnedRows() {
        return admitted.isDone() && !isClosed() ? requests.size() : 0;
    }

    /** Cuts short the requests that keep it open. */
    void unpin() {
        lateRequests.forEach(request -> request.stop(GenerationDenials.NOT_READ));
    }

    private void release() {
        if (users.decrementAndGet() == 0) {
            samples.close();
        }
    }

    @Override
    public OptionalInt token(int row) {
        admitted.join();
        int token = tokens.get(Objects.checkIndex(row, requests.size()));
        return token == Sample.NO_TOKEN ? OptionalInt.empty() : OptionalInt.of(token);
    }

    /** One request's sample, as it was first measured. */
    final class Row {
        private final int index;
        private final Measurement found;
        private boolean isCopied;

        private Row(int index, Measurement found) {
            this.index = index;
            this.found = found;
        }

        Samples.@Nullable RowPermit tryConsume(TokenAllowance allowance) throws Refusal {
            return allowance.tryConsume(
                    index, found, requireNonNull(draws.get(index)).logprobs());
        }

        /** Keeps the step's samples until {@link #release}. */
        void keep() {
            users.incrementAndGet();
            late.expect();
            lateRequests.add(requireNonNull(requests.get(index)));
        }

        Sample copyOut(Samples.RowPermit permit) throws Refusal {
            isCopied = true;
            Sample sample = late.copyOut(permit);
            if (sample == null) {
                throw new Refusal(Sink.altered());
            }
            tokens.set(index, sample.token());
            return sample;
        }

        void release() {
            if (!isCopied) {
                late.drop();
            }
            lateRequests.remove(requests.get(index));
            OpenStep.this.release();
        }
    }
}
