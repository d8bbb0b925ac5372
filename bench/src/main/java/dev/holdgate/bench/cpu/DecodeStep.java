package dev.holdgate.bench.cpu;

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
import dev.holdgate.bench.Deployment;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Logits;
import dev.holdgate.format.sampling.RowSampler;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.Backends;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/**
 * One step of generation with top-p and five log probabilities, governed or not. Both use the same sampler on the same logits.
 * The governed step also has every detector, a budget of tokens, and a subscriber for each request.
 */
@State(Scope.Thread)
public abstract class DecodeStep {
    private static final int VOCABULARY = 128_256;
    private static final int LOGPROBS = 5;
    private static final int LIKELY_TOKENS = 40;
    private static final int TOKENS_PER_ANSWER = 1000;
    private static final float TOP_P = 0.9f;
    private static final float TEMPERATURE = 0.8f;
    private static final String POLICY = """
            version: 1
            destinations:
              client: {type: caller}
            rules:
              - name: chat
                effect: allow
                class: DATA_EXPORT
                to: client
                when: act.model == "llama"
                durability: process
                logprobs: {top: 5, mantissa_bits: 7}
                budget: {tokens: 1000000000, per: tenant, window: 1d}
                content:
                  - {detect: [email, phone, us_ssn, card, iban, ip_address, secrets], action: redact}
            """;

    public static class Of32 extends DecodeStep {
        public Of32() {
            super(32);
        }
    }

    public static class Of256 extends DecodeStep {
        public Of256() {
            super(256);
        }
    }

    private final int rows;
    private final Tensor logits;
    private final int[] next;
    private final List<Generation> requests = new ArrayList<>();
    private final LongAdder received = new LongAdder();
    private final RowSampler sampler = new RowSampler();
    private final MemorySegment shares;
    private final DigestKey key = new DigestKey(new byte[DigestKey.BYTES]);
    private Deployment deployment;
    private Decoder decoder;
    private int position;

    DecodeStep(int rows) {
        this.rows = rows;
        this.logits = logits(rows);
        this.next = new int[rows];
        this.shares = Arena.ofAuto().allocate((long) rows * Share.BYTES, 64);
    }

    /** As a model's do, a few dozen tokens have nearly all of a row's probability. */
    private static Tensor logits(int rows) {
        SplittableRandom random = new SplittableRandom(1);
        MemorySegment values = Arena.ofAuto().allocate((long) rows * VOCABULARY * Float.BYTES, 64);
        for (long start = 0; start < (long) rows * VOCABULARY; start += VOCABULARY) {
            for (int i = 0; i < VOCABULARY; i++) {
                values.setAtIndex(ValueLayout.JAVA_FLOAT, start + i, (float) random.nextGaussian(0, 2));
            }
            for (int rank = 1; rank <= LIKELY_TOKENS; rank++) {
                values.setAtIndex(ValueLayout.JAVA_FLOAT, start + random.nextInt(VOCABULARY), (float)
                        (18 - 1.5 * Math.log(rank)));
            }
        }
        return Tensor.onHost(values, DType.F32, rows, VOCABULARY);
    }

    @Setup
    public void open() throws IOException {
        deployment = Deployment.start(POLICY, Egress.builder().backend(Backends.cpu()));
        decoder = deployment
                .egress()
                .decoder(Vocabulary.of(IntStream.range(0, VOCABULARY)
                        .mapToObj(id -> DetectChunk.TOKENS[id % DetectChunk.TOKENS.length].getBytes(UTF_8))
                        .toList()));
        for (int row = 0; row < rows; row++) {
            requests.add(request(row));
        }
    }

    private Generation request(int row) throws StreamCutException {
        return decoder.open(
                Intent.to("client").purpose("chat").model("llama").tenant("tenant-" + row % 16),
                Sampling.random()
                        .temperature(TEMPERATURE)
                        .topP(TOP_P)
                        .seed(row)
                        .logprobs(LOGPROBS)
                        .maxTokens(TOKENS_PER_ANSWER),
                new Client());
    }

    /** Waiting for paused requests keeps the workers within a few steps, so their time counts too. */
    @Benchmark
    public Decoder.Step governed() throws StreamCutException {
        for (int row = 0; row < rows; row++) {
            while (requests.get(row).state() == Generation.State.PAUSED) {
                Thread.onSpinWait();
            }
            if (requests.get(row).state() == Generation.State.ENDED) {
                var _ = requests.get(row).outcome().join();
                requests.set(row, request(row));
            }
        }
        return decoder.step(logits, requests, next);
    }

    @Benchmark
    public void ungoverned(Blackhole results) {
        Logits layout = Logits.of(logits);
        LogprobLimit logprobs = new LogprobLimit(LOGPROBS, LogprobLimit.FULL_PRECISION);
        position++;
        for (int row = 0; row < rows; row++) {
            Draw draw = new Draw(TEMPERATURE, 0, TOP_P, row, position, logprobs, key);
            next[row] = sampler.sample(layout, logits.memory(), row, draw, shares, (long) row * Share.BYTES);
        }
        results.consume(next);
    }

    @TearDown
    public void close() throws IOException {
        deployment.close();
    }

    private final class Client implements Flow.Subscriber<Generation.Chunk> {
        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(Generation.Chunk chunk) {
            received.add(chunk.tokens().size());
        }

        @Override
        public void onError(Throwable cut) {}

        @Override
        public void onComplete() {}
    }
}
