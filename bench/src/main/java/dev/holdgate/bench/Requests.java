package dev.holdgate.bench;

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
import dev.holdgate.bench.cpu.DetectChunk;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.sampling.Draw;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A batch of requests that a decoder answers, with top-p and five log probabilities. Each has every detector, a budget of
 * tokens and a subscriber, and is replaced when it ends.
 */
public final class Requests {
    public static final int VOCABULARY = 128_256;
    public static final int LOGPROBS = 5;
    public static final float TOP_P = 0.9f;
    public static final float TEMPERATURE = 0.8f;
    public static final String POLICY = """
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

    private static final int LIKELY_TOKENS = 40;
    private static final int TOKENS_PER_ANSWER = 1000;
    private static final LogprobLimit UNLIMITED = new LogprobLimit(LOGPROBS, LogprobLimit.FULL_PRECISION);
    private static final DigestKey NO_KEY = new DigestKey(new byte[DigestKey.BYTES]);

    private final List<Generation> requests = new ArrayList<>();
    private final Decoder decoder;

    /** Takes a controller that has {@link #POLICY}. */
    public Requests(Egress egress, int rows, int vocabulary) {
        decoder = egress.decoder(Vocabulary.of(IntStream.range(0, vocabulary)
                .mapToObj(id -> DetectChunk.TOKENS[id % DetectChunk.TOKENS.length].getBytes(UTF_8))
                .toList()));
        for (int row = 0; row < rows; row++) {
            requests.add(open(row));
        }
    }

    /** As a model's do, a few dozen tokens have nearly all of a row's probability. */
    public static Tensor logits(int rows, int vocabulary) {
        SplittableRandom random = new SplittableRandom(1);
        MemorySegment values = Arena.ofAuto().allocate((long) rows * vocabulary * Float.BYTES, 64);
        for (long start = 0; start < (long) rows * vocabulary; start += vocabulary) {
            for (int i = 0; i < vocabulary; i++) {
                values.setAtIndex(ValueLayout.JAVA_FLOAT, start + i, (float) random.nextGaussian(0, 2));
            }
            for (int rank = 1; rank <= LIKELY_TOKENS; rank++) {
                values.setAtIndex(ValueLayout.JAVA_FLOAT, start + random.nextInt(vocabulary), (float)
                        (18 - 1.5 * Math.log(rank)));
            }
        }
        return Tensor.onHost(values, DType.F32, rows, vocabulary);
    }

    /** Returns the same sampling as a row's request has, for a sampler that is called with no decoder. */
    public static Draw draw(int row, int position) {
        return new Draw(TEMPERATURE, 0, TOP_P, row, position, UNLIMITED, NO_KEY);
    }

    private Generation open(int row) {
        try {
            return decoder.open(
                    Intent.to("client").purpose("chat").model("llama").tenant("tenant-" + row % 16),
                    Sampling.random()
                            .temperature(TEMPERATURE)
                            .topP(TOP_P)
                            .seed(row)
                            .logprobs(LOGPROBS)
                            .maxTokens(TOKENS_PER_ANSWER),
                    new EagerClient());
        } catch (StreamCutException denied) {
            throw new IllegalStateException(denied);
        }
    }

    /** Waiting for paused requests keeps the workers within a few steps, so their time counts too. */
    public Decoder.Step step(Tensor logits, Tensor nextTokens) {
        for (int row = 0; row < requests.size(); row++) {
            while (requests.get(row).state() == Generation.State.PAUSED) {
                Thread.onSpinWait();
            }
            if (requests.get(row).state() == Generation.State.ENDED) {
                var _ = requests.get(row).outcome().join();
                requests.set(row, open(row));
            }
        }
        return decoder.step(logits, requests, nextTokens);
    }

    /** Waits for a row of the last step, which is late if its budget had to be paid first. It throws if none comes. */
    public void awaitToken(Decoder.Step step, int row) {
        while (step.token(row).isEmpty()) {
            if (requests.get(row).outcome().isDone() && step.token(row).isEmpty()) {
                throw new IllegalStateException("row " + row + " ended without its token");
            }
            Thread.onSpinWait();
        }
    }

    /** Ends every answer, and returns how many tokens they had between them. */
    public long finish() {
        requests.forEach(Generation::finish);
        requests.forEach(request -> request.outcome().join());
        return requests.stream().mapToLong(Generation::tokenCount).sum();
    }
}
