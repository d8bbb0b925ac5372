package dev.holdgate.format.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.holdgate.DType;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.testing.LogitRows;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RowSamplerTest {
    private static final DigestKey KEY = new DigestKey(new byte[DigestKey.BYTES]);
    private static final LogprobLimit ALL = new LogprobLimit(20, LogprobLimit.FULL_PRECISION);

    private final SplittableRandom random = new SplittableRandom(16);
    private final RowSampler scalar = new RowSampler(false);
    private final MemorySegment share = MemorySegment.ofArray(new byte[Share.BYTES]);

    private Sample sample(RowSampler sampler, float[] row, Draw draw) {
        var _ = sampler.sample(
                new Logits(DType.F32, row.length, 0, Float.BYTES), MemorySegment.ofArray(row), 0, draw, share, 0);
        return Share.read(share, true);
    }

    private static int[] inOrder(float[] row) {
        return IntStream.range(0, row.length)
                .boxed()
                .sorted(Comparator.comparingDouble(token -> 0.0 - row[token]))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /** Follows Hugging Face's temperature, top k and top p, in double precision. */
    private static double[] exactDistribution(float[] row, float temperature, int topK, float topP) {
        int[] order = inOrder(row);
        double[] weights = IntStream.of(order)
                .limit(topK == 0 ? row.length : topK)
                .mapToDouble(token -> Math.exp(((double) row[token] - row[order[0]]) / temperature))
                .toArray();
        double total = DoubleStream.of(weights).sum();
        double kept = 0;
        int count = 0;
        while (count < weights.length && kept < topP * total) {
            kept += weights[count++];
        }
        double[] distribution = new double[row.length];
        for (int place = 0; place < count; place++) {
            distribution[order[place]] = weights[place] / kept;
        }
        return distribution;
    }

    @ParameterizedTest
    @CsvSource({
        "1, 0, 1, false",
        "1, 0, 1, true",
        "0.5, 0, 1, false",
        "3, 0, 1, false",
        "1, 7, 1, false",
        "2, 0, 0.95, false",
        "1, 0, 0.4, true",
        "0.7, 20, 0.8, false"
    })
    void frequenciesFitTheExactDistribution(float temperature, int topK, float topP, boolean acrossSeeds) {
        int draws = 10_000;
        float[] row = LogitRows.HALF_MASKED.make(random, 200);
        int[] counts = new int[row.length];
        for (int i = 0; i < draws; i++) {
            Draw draw =
                    new Draw(temperature, topK, topP, acrossSeeds ? i : 7, acrossSeeds ? 0 : i, LogprobLimit.NONE, KEY);
            counts[sample(scalar, row, draw).token()]++;
        }

        // Pearson's test, with rare tokens pooled until each cell expects at least ten.
        double[] exact = exactDistribution(row, temperature, topK, topP);
        double statistic = 0;
        int cells = 0;
        double expected = 0;
        int observed = 0;
        for (int token : inOrder(row)) {
            assertThat(exact[token] > 0 || counts[token] == 0)
                    .as("token %d is cut", token)
                    .isTrue();
            expected += exact[token] * draws;
            observed += counts[token];
            if (expected >= 10) {
                statistic += Math.pow(observed - expected, 2) / expected;
                cells++;
                expected = 0;
                observed = 0;
            }
        }
        // Wilson and Hilferty's approximation of the quantile that is passed once in 10,000 times.
        double spread = 2.0 / (9 * (cells - 1));
        assertThat(cells).isGreaterThan(5);
        assertThat(statistic).isLessThan((cells - 1) * Math.pow(1 - spread + 3.72 * Math.sqrt(spread), 3));
    }

    @ParameterizedTest
    @EnumSource
    void itChoosesWhatSortingTheRowWould(LogitRows kind) {
        for (int columns : new int[] {1, 5, 257, 3001}) {
            float[] row = kind.make(random, columns);
            int[] order = inOrder(row);
            for (int i = 0; i < 40; i++) {
                Draw draw = randomDraw();
                Sample sample = sample(scalar, row, draw);

                assertThat(sample.token()).as("%s", draw).isEqualTo(bySorting(row, order, draw));
                assertThat(row[sample.token()]).isFinite();
                assertThat(sample.alternatives().stream()
                                .mapToInt(Sample.Alternative::token)
                                .toArray())
                        .isEqualTo(IntStream.of(order)
                                .limit(20)
                                .filter(token -> Float.isFinite(row[token]))
                                .toArray());
            }
        }
    }

    private Draw randomDraw() {
        float temperature = new float[] {0, Float.MIN_VALUE, 0.7f, 1, 100}[random.nextInt(5)];
        int topK = new int[] {0, 0, 1, 40, 256, 257, 2000, Integer.MAX_VALUE}[random.nextInt(8)];
        float topP = new float[] {1, 1, 0, 0.5f, 0.999f}[random.nextInt(5)];
        return new Draw(temperature, topK, topP, random.nextLong(), random.nextInt(1 << 20), ALL, KEY);
    }

    private static int bySorting(float[] row, int[] order, Draw draw) {
        if (draw.temperature() == 0) {
            return order[0];
        }
        long[] running = IntStream.of(order)
                .limit(draw.topK() == 0 ? row.length : draw.topK())
                .mapToLong(token -> Weights.of(row[token], row[order[0]], Weights.scale(draw.temperature())))
                .toArray();
        Arrays.parallelPrefix(running, Long::sum);
        long total = running[running.length - 1];
        long least = draw.topP() == 1 ? total : Weights.share(total, (long) (draw.topP() * 0x1p32) << 32);
        long kept =
                LongStream.of(running).filter(sum -> sum >= least).findFirst().orElseThrow();
        long target = Weights.share(kept, Philox.random(draw.seed(), draw.position()));
        return order[(int) LongStream.of(running).filter(sum -> sum <= target).count()];
    }

    @ParameterizedTest
    @EnumSource
    void vectorsGiveTheSameBits(LogitRows kind) {
        RowSampler wide = new RowSampler(true);
        for (int i = 0; i < 12; i++) {
            float[] row = kind.make(random, 1 + random.nextInt(1500));
            Draw draw = randomDraw();
            assertThat(sample(wide, row, draw)).isEqualTo(sample(scalar, row, draw));
        }
    }

    /** A long tail of tiny probabilities is where whole-number weights would lose the most. */
    @Test
    void logProbabilitiesAreTrueOnesWhateverTheDraw() {
        float[] longTail = new float[Logits.MAX_COLUMNS];
        longTail[9] = 19;
        for (float[] row : List.of(
                longTail, LogitRows.FLAT.make(random, Logits.MAX_COLUMNS), LogitRows.PEAKED.make(random, 50_257))) {
            double log = Math.log(IntStream.range(0, row.length)
                    .mapToDouble(i -> Math.exp(row[i]))
                    .sum());

            Sample sample = sample(scalar, row, new Draw(5, 300, 0.9f, 1, 0, ALL, KEY));

            assertThat((double) sample.logprob()).isCloseTo(row[sample.token()] - log, within(1e-5));
            assertThat(sample.alternatives())
                    .hasSize(20)
                    .allSatisfy(each ->
                            assertThat((double) each.logprob()).isCloseTo(row[each.token()] - log, within(1e-5)));
        }
    }

    @Test
    void logProbabilitiesAreRoundedToTheNearestValueOfTheLimit() {
        float[] row = LogitRows.PEAKED.make(random, 100);
        Sample exact = sample(scalar, row, new Draw(0, 0, 1, 0, 0, ALL, KEY));
        for (int bits = 0; bits <= LogprobLimit.FULL_PRECISION; bits++) {
            Sample rounded = sample(scalar, row, new Draw(0, 0, 1, 0, 0, new LogprobLimit(20, bits), KEY));

            assertThat(Share.measure(share, KEY).mantissaBits()).isBetween(Math.max(0, bits - 1), bits);
            for (int i = 0; i < 20; i++) {
                float value = exact.alternatives().get(i).logprob();
                assertThat(Math.abs(rounded.alternatives().get(i).logprob() - value))
                        .isLessThanOrEqualTo(Math.scalb(1f, Math.getExponent(value) - bits - 1));
            }
        }
    }

    @Test
    void topPKeepsTheFewestTokensThatReachItAndTheLowestIdsInATie() {
        float[] row = {1, 1, 1, 1};

        assertThat(IntStream.range(0, 100)
                        .map(i -> sample(scalar, row, new Draw(1, 0, 0.5f, 3, i, LogprobLimit.NONE, KEY))
                                .token()))
                .containsOnly(0, 1);
    }

    /** The known answer that Random123 publishes for a key and a counter of zeros. */
    @Test
    void theGeneratorIsPhilox() {
        assertThat(Philox.random(0, 0)).isEqualTo(0xE169C58D_6627E8D5L);
    }
}
