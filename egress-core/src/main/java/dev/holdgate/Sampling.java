package dev.holdgate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * How one request's tokens are chosen, and where its answer ends. The logits are divided by the temperature, then cut to
 * the top k, then to the top p. Instances are immutable, and a value out of range is an {@link IllegalArgumentException}.
 */
public final class Sampling {
    /** The most alternatives that a request can ask for. */
    public static final int MAX_LOGPROBS = 20;

    /** The most tokens that an answer can have, and the default limit. */
    public static final int MAX_TOKENS = 1 << 20;

    private static final int MAX_STOP_STRINGS = 64;
    private static final int MAX_STOP_CHARS = 1024;
    private static final double MAX_TEMPERATURE = 100;
    private static final Sampling RANDOM =
            new Sampling(1, 0, 1, OptionalLong.empty(), OptionalInt.empty(), MAX_TOKENS, List.of());

    private final double temperature;
    private final int topK;
    private final double topP;
    private final OptionalLong seed;
    private final OptionalInt logprobs;
    private final int maxTokens;
    private final List<String> stop;

    private Sampling(
            double temperature,
            int topK,
            double topP,
            OptionalLong seed,
            OptionalInt logprobs,
            int maxTokens,
            List<String> stop) {
        this.temperature = temperature;
        this.topK = topK;
        this.topP = topP;
        this.seed = seed;
        this.logprobs = logprobs;
        this.maxTokens = maxTokens;
        this.stop = stop;
    }

    /** Returns sampling that takes the likeliest token, and of several that tie, the one with the lowest ID. */
    public static Sampling greedy() {
        return RANDOM.temperature(0);
    }

    /** Returns sampling from the model's whole distribution, with a fresh seed for each request. */
    public static Sampling random() {
        return RANDOM;
    }

    /** Returns a copy with a temperature from 0, which is greedy, to 100. */
    public Sampling temperature(double value) {
        require(value >= 0 && value <= MAX_TEMPERATURE, "temperature is from 0 to 100", value);
        return new Sampling(value, topK, topP, seed, logprobs, maxTokens, stop);
    }

    /** Returns the temperature. */
    public double temperature() {
        return temperature;
    }

    /** Returns a copy that chooses among this many of the likeliest tokens, or with 0 among all. */
    public Sampling topK(int count) {
        require(count >= 0, "top k is 0 or more", count);
        return new Sampling(temperature, count, topP, seed, logprobs, maxTokens, stop);
    }

    /** Returns how many tokens it chooses among, or 0 for all. */
    public int topK() {
        return topK;
    }

    /** Returns a copy that chooses among the fewest of the likeliest tokens that have this much probability, and at least one. */
    public Sampling topP(double share) {
        require(share >= 0 && share <= 1, "top p is from 0 to 1", share);
        return new Sampling(temperature, topK, share, seed, logprobs, maxTokens, stop);
    }

    /** Returns the share of the probability that it chooses among. */
    public double topP() {
        return topP;
    }

    /** Returns a copy that gives the same tokens for the same logits, on every backend and in any row of any batch. */
    public Sampling seed(long value) {
        return new Sampling(temperature, topK, topP, OptionalLong.of(value), logprobs, maxTokens, stop);
    }

    /** Returns the seed, if one was given. */
    public OptionalLong seed() {
        return seed;
    }

    /** Returns a copy that asks for each token's log probability, and for this many alternatives. The policy decides. */
    public Sampling logprobs(int top) {
        require(top >= 0 && top <= MAX_LOGPROBS, "top log probabilities are from 0 to " + MAX_LOGPROBS, top);
        return new Sampling(temperature, topK, topP, seed, OptionalInt.of(top), maxTokens, stop);
    }

    /** Returns how many alternatives it asks for, if it asks for log probabilities. */
    public OptionalInt logprobs() {
        return logprobs;
    }

    /** Returns a copy whose answer ends after this many tokens. */
    public Sampling maxTokens(int count) {
        require(count >= 1 && count <= MAX_TOKENS, "the limit on tokens is from 1 to " + MAX_TOKENS, count);
        return new Sampling(temperature, topK, topP, seed, logprobs, count, stop);
    }

    /** Returns the limit on tokens. */
    public int maxTokens() {
        return maxTokens;
    }

    /**
     * Returns a copy whose answer ends just before the first of these strings. They are looked for after redaction, so they
     * can neither cut a secret in two nor test what it is.
     *
     * @param strings up to 64, each of 1 to 1,024 characters
     */
    public Sampling stop(Collection<String> strings) {
        List<String> all = List.copyOf(strings);
        require(all.size() <= MAX_STOP_STRINGS, "there are at most " + MAX_STOP_STRINGS + " stop strings", all.size());
        for (String each : all) {
            require(
                    !each.isEmpty() && each.length() <= MAX_STOP_CHARS,
                    "a stop string has 1 to " + MAX_STOP_CHARS + " characters",
                    each.length());
            if (!UTF_8.newEncoder().canEncode(each)) {
                throw new IllegalArgumentException("a stop string has half of a surrogate pair");
            }
        }
        return new Sampling(temperature, topK, topP, seed, logprobs, maxTokens, all);
    }

    /** Returns the stop strings. */
    public List<String> stop() {
        return stop;
    }

    private static void require(boolean holds, String rule, Number given) {
        if (!holds) {
            throw new IllegalArgumentException(rule + ", not " + given);
        }
    }
}
