package dev.holdgate.example.chat;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Decoder;
import dev.holdgate.Generation;
import dev.holdgate.Generation.State;
import dev.holdgate.Tensor;
import dev.holdgate.example.chat.transformer.KvCache;
import dev.holdgate.example.chat.transformer.Model;
import java.nio.FloatBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Continuous batching, on a thread of its own. Requests join and leave at any step, and each step's logits go to Holdgate's
 * decoder, which samples them and releases the text. Any thread may call.
 */
final class Batcher implements AutoCloseable {
    /** The prompt tokens in one step. Prompts share them, so a long one stalls neither answers nor short prompts. */
    private static final int PREFILL_TOKENS = 32;

    /** How long a paused request keeps a row that another is waiting for. */
    private static final long PAUSE_NANOS = Duration.ofSeconds(1).toNanos();

    private static final long POLL_NANOS = Duration.ofMillis(5).toNanos();

    /** A request, which has a row of the batch while it has a cache. */
    private static final class Request {
        final Generation generation;
        final int[] tokens;
        int length;
        int cachedTokens;
        long ranAtNanos;

        @Nullable
        KvCache cache;

        Request(Generation generation, int[] prompt, int context) {
            this.generation = generation;
            tokens = Arrays.copyOf(prompt, context);
            length = prompt.length;
        }

        int uncachedTokens() {
            return length - cachedTokens;
        }

        boolean is(State state) {
            return generation.state() == state;
        }
    }

    private final Model model;
    private final Decoder decoder;
    private final int maxRows;
    private final int context;
    private final Queue<Request> waiting = new ConcurrentLinkedQueue<>();
    private final Queue<Request> rows = new ConcurrentLinkedQueue<>();
    private final Thread thread = new Thread(this::run, "batcher");
    private volatile boolean closed;

    Batcher(Model model, Decoder decoder, int maxRows, int context) {
        this.model = model;
        this.decoder = decoder;
        this.maxRows = maxRows;
        this.context = context;
        thread.start();
    }

    /** Queues a request. Its prompt has at least one token, and is shorter than the context. */
    void add(Generation generation, int[] prompt) {
        waiting.add(new Request(generation, prompt, context));
        LockSupport.unpark(thread);
    }

    int rowsInUse() {
        return rows.size();
    }

    int waiting() {
        return waiting.size();
    }

    private void run() {
        while (!closed) {
            try {
                assignRows();
                List<Request> running =
                        rows.stream().filter(row -> row.is(State.RUNNING)).toList();
                if (!running.isEmpty()) {
                    step(running);
                } else if (rows.isEmpty() && waiting.isEmpty()) {
                    LockSupport.park();
                } else {
                    LockSupport.parkNanos(POLL_NANOS);
                }
            } catch (RuntimeException | OutOfMemoryError e) {
                rows.forEach(row -> row.generation.close());
                rows.clear();
                System.getLogger("chat-server")
                        .log(System.Logger.Level.ERROR, "A step failed, and its requests were cut", e);
            }
        }
    }

    private void assignRows() {
        rows.removeIf(row -> row.is(State.ENDED));
        waiting.removeIf(request -> request.is(State.ENDED));
        for (Request request : List.copyOf(waiting)) {
            if (request.is(State.RUNNING) && (rows.size() < maxRows || evictPaused())) {
                waiting.remove(request);
                request.cache = new KvCache(model.config(), context);
                request.cachedTokens = 0;
                request.ranAtNanos = System.nanoTime();
                rows.add(request);
            }
        }
    }

    /** Sends a paused request back to the queue. If its client reads on, its cache is worked out again from its tokens. */
    private boolean evictPaused() {
        for (Request row : rows) {
            if (row.is(State.PAUSED) && System.nanoTime() - row.ranAtNanos > PAUSE_NANOS) {
                rows.remove(row);
                row.cache = null;
                waiting.add(row);
                return true;
            }
        }
        return false;
    }

    private void step(List<Request> running) {
        int prompts =
                (int) running.stream().filter(row -> row.uncachedTokens() > 1).count();
        int share = Math.ceilDiv(PREFILL_TOKENS, Math.max(1, prompts));
        List<Model.Input> inputs = new ArrayList<>();
        List<Request> ready = new ArrayList<>();
        List<Integer> lastInputs = new ArrayList<>();
        for (Request row : running) {
            row.ranAtNanos = System.nanoTime();
            for (int i = 0; i < share && row.uncachedTokens() > 0; i++, row.cachedTokens++) {
                inputs.add(new Model.Input(requireNonNull(row.cache), row.cachedTokens, row.tokens[row.cachedTokens]));
            }
            if (row.uncachedTokens() == 0) {
                ready.add(row);
                lastInputs.add(inputs.size() - 1);
            }
        }
        float[][] hidden = model.forward(inputs);
        if (!ready.isEmpty()) {
            sample(ready, model.logits(lastInputs.stream().map(i -> hidden[i]).toArray(float[][]::new)));
        }
    }

    private void sample(List<Request> ready, float[][] logits) {
        int vocabulary = logits[0].length;
        FloatBuffer dense = FloatBuffer.allocate(logits.length * vocabulary);
        Arrays.stream(logits).forEach(dense::put);
        int[] next = new int[ready.size()];
        decoder.step(
                Tensor.of(dense.array(), ready.size(), vocabulary),
                ready.stream().map(row -> row.generation).toList(),
                next);
        for (int i = 0; i < next.length; i++) {
            Request row = ready.get(i);
            row.tokens[row.length++] = next[i];
            if (row.length == context) {
                row.generation.finish();
                rows.remove(row);
            }
        }
    }

    /** Stops after the step under way. Closing the decoder then cuts the requests that are left. */
    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        try {
            thread.join();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
