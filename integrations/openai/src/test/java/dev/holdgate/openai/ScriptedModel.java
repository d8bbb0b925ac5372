package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.DType;
import dev.holdgate.Decoder;
import dev.holdgate.Egress;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Tensor;
import dev.holdgate.Vocabulary;
import dev.holdgate.testkit.Site;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * An engine whose logits spell its prompt back, a byte to a token. After the prompt it stops, unless the prompt ends in
 * {@link #FOREVER} or {@link #HANG}.
 */
final class ScriptedModel implements AutoCloseable {
    /** The answer goes on without end. */
    static final String FOREVER = " and on";

    /** The row gets no more steps. */
    static final String HANG = " then nothing more. ";

    static final int CONTEXT = 4096;

    private static final int STOP = 256;
    private static final int WIDTH = STOP + 1;

    /** By prompt. */
    final Map<String, Generation> generations = new ConcurrentHashMap<>();

    private final List<Row> rows = new CopyOnWriteArrayList<>();
    private final Decoder decoder;
    private final Thread loop;
    private volatile boolean closed;

    ScriptedModel(Egress egress) {
        List<byte[]> tokens = IntStream.range(0, WIDTH)
                .mapToObj(id -> id == STOP ? new byte[0] : new byte[] {(byte) id})
                .toList();
        decoder = egress.decoder(Vocabulary.of(tokens).stopAt(STOP));
        loop = Thread.ofPlatform().start(this::run);
    }

    Answer answer(String prompt, Intent intent, Sampling sampling, Flow.Subscriber<Generation.Chunk> receiver)
            throws ApiException, StreamCutException {
        byte[] bytes = prompt.getBytes(UTF_8);
        if (bytes.length >= CONTEXT) {
            throw ApiException.contextLengthExceeded(bytes.length, CONTEXT);
        }
        Generation generation = decoder.open(intent, sampling, receiver);
        generations.put(prompt, generation);
        rows.add(new Row(generation, prompt, bytes));
        return new Answer(generation, bytes.length);
    }

    void await(String prompt, Generation.State state) {
        Site.await(
                () -> generations.containsKey(prompt) && generations.get(prompt).state() == state);
    }

    private void run() {
        while (!closed) {
            rows.removeIf(row -> row.generation.state() == Generation.State.ENDED);
            List<Row> batch = rows.stream().filter(Row::isDue).toList();
            if (batch.isEmpty()) {
                LockSupport.parkNanos(200_000);
                continue;
            }
            float[] logits = new float[batch.size() * WIDTH];
            for (int i = 0; i < batch.size(); i++) {
                // The runners-up are the same at every step: '~', then '}', and so on downwards.
                for (int id = 0; id < WIDTH; id++) {
                    logits[i * WIDTH + id] = id <= '~' ? -40 - ('~' - id) : Float.NEGATIVE_INFINITY;
                }
                logits[i * WIDTH + batch.get(i).next()] = 0;
            }
            var _ = decoder.step(
                    Tensor.onHost(MemorySegment.ofArray(logits), DType.F32, batch.size(), WIDTH),
                    batch.stream().map(row -> row.generation).toList(),
                    new int[batch.size()]);
        }
    }

    @Override
    public void close() {
        closed = true;
        Site.await(() -> !loop.isAlive());
        decoder.close();
    }

    private static final class Row {
        private final Generation generation;
        private final String prompt;
        private final byte[] bytes;
        private int position;

        Row(Generation generation, String prompt, byte[] bytes) {
            this.generation = generation;
            this.prompt = prompt;
            this.bytes = bytes;
        }

        boolean isDue() {
            return generation.state() == Generation.State.RUNNING
                    && !(prompt.endsWith(HANG) && position == bytes.length);
        }

        int next() {
            return position < bytes.length || prompt.endsWith(FOREVER) ? bytes[position++ % bytes.length] & 0xff : STOP;
        }
    }
}
