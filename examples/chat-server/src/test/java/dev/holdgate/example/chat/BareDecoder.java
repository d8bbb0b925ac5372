package dev.holdgate.example.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Decoder;
import dev.holdgate.Egress;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Sampling;
import dev.holdgate.Tensor;
import dev.holdgate.Vocabulary;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Logits;
import dev.holdgate.format.sampling.RowSampler;
import dev.holdgate.format.sampling.Share;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What the server would have in the place of Holdgate's decoder: the same sampler, and each token's text sent on at once by a
 * worker. It has no stop strings or log probabilities, and does not join a character that is split between tokens.
 */
final class BareDecoder implements Decoder {
    private static final DigestKey NO_KEY = new DigestKey(new byte[DigestKey.BYTES]);

    private final ExecutorService worker = Executors.newSingleThreadExecutor();
    private final RowSampler sampler = new RowSampler();
    private final MemorySegment share = Arena.ofAuto().allocate(Share.BYTES);
    private final Vocabulary vocabulary;

    private BareDecoder(Vocabulary vocabulary) {
        this.vocabulary = vocabulary;
    }

    /** Returns as much of a controller as the server uses. */
    static Egress egress() {
        return (Egress) Proxy.newProxyInstance(
                Egress.class.getClassLoader(),
                new Class<?>[] {Egress.class},
                (_, method, arguments) -> switch (method.getName()) {
                    case "decoder" -> new BareDecoder((Vocabulary) arguments[0]);
                    case "isReady" -> true;
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }

    @Override
    public Generation open(Intent intent, Sampling sampling, Flow.Subscriber<? super Generation.Chunk> receiver) {
        Request request = new Request(sampling);
        request.chunks.subscribe(receiver);
        return request;
    }

    @Override
    public Step step(Tensor logits, List<? extends @Nullable Generation> rows, Tensor nextTokens) {
        Logits layout = Logits.of(logits);
        MemorySegment tokens = nextTokens.memory();
        for (int row = 0; row < rows.size(); row++) {
            if (rows.get(row) instanceof Request request) {
                int token = sampler.sample(layout, logits.memory(), row, request.draw(), share, 0);
                tokens.setAtIndex(ValueLayout.JAVA_INT, row, token);
                request.add(token);
            }
        }
        return row -> OptionalInt.of(tokens.getAtIndex(ValueLayout.JAVA_INT, row));
    }

    @Override
    public Generation open(Intent intent, Sampling sampling) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Step accept(Tensor tokens, List<? extends @Nullable Generation> rows) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Step accept(Tensor tokens, Tensor logits, List<? extends @Nullable Generation> rows) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
        worker.close();
    }

    private final class Request implements Generation {
        final SubmissionPublisher<Chunk> chunks = new SubmissionPublisher<>(worker, Flow.defaultBufferSize());
        private final Sampling sampling;
        private final long seed;
        private volatile @Nullable FinishReason reason;
        private final AtomicInteger tokens = new AtomicInteger();

        Request(Sampling sampling) {
            this.sampling = sampling;
            this.seed = sampling.seed().orElseGet(System::nanoTime);
        }

        Draw draw() {
            return new Draw(
                    (float) sampling.temperature(),
                    sampling.topK(),
                    (float) sampling.topP(),
                    seed,
                    tokens.get(),
                    LogprobLimit.NONE,
                    NO_KEY);
        }

        void add(int token) {
            boolean isLast = tokens.incrementAndGet() == sampling.maxTokens();
            if (vocabulary.isStop(token)) {
                end(FinishReason.STOP);
                return;
            }
            if (!vocabulary.isSpecial(token)) {
                chunks.submit(new Chunk(new String(vocabulary.bytes(token), UTF_8), List.of()));
            }
            if (isLast) {
                finish();
            }
        }

        private void end(FinishReason why) {
            reason = why;
            chunks.close();
        }

        @Override
        public String id() {
            return Long.toString(seed);
        }

        @Override
        public State state() {
            return chunks.isClosed() ? State.ENDED : State.RUNNING;
        }

        @Override
        public long tokenCount() {
            return tokens.get();
        }

        @Override
        public Optional<FinishReason> finishReason() {
            return Optional.ofNullable(reason);
        }

        @Override
        public void finish() {
            end(FinishReason.LENGTH);
        }

        @Override
        public CompletableFuture<Outcome.Released> outcome() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {
            chunks.close();
        }
    }
}
