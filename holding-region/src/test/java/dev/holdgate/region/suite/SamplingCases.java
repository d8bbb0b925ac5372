package dev.holdgate.region.suite;

import static dev.holdgate.region.suite.FakeEngine.draw;
import static dev.holdgate.region.suite.FakeEngine.finish;
import static java.lang.Float.NEGATIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.data.Owner;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.internal.host.HostSamples;
import dev.holdgate.spi.backend.Samples;
import dev.holdgate.spi.backend.Samples.RowPermit;
import dev.holdgate.testing.LogitRows;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What every backend's sampler must do. */
interface SamplingCases extends Cases {
    Draw GREEDY = draw(0, 0, 1, 1, 2);

    private FakeEngine engine() {
        return new FakeEngine(harness().rig());
    }

    @Test
    default void aRowWithNothingToChooseFailsAloneAndANullRowGetsZero() throws Refusal {
        try (FakeEngine engine = engine()) {
            Tensor logits = engine.logits(
                    new float[] {1, 3, 3},
                    new float[] {1, 2, Float.NaN},
                    new float[] {1, Float.POSITIVE_INFINITY, 2},
                    new float[] {NEGATIVE_INFINITY, NEGATIVE_INFINITY, NEGATIVE_INFINITY},
                    new float[] {1, 2, 3},
                    new float[] {NEGATIVE_INFINITY, NEGATIVE_INFINITY, -9},
                    new float[] {1, 2, 3});
            Tensor next = engine.buffer(DType.I64, 7);

            List<Sample> samples = finish(engine.sampler.sample(
                    logits, Arrays.asList(GREEDY, GREEDY, GREEDY, GREEDY, null, draw(100, 0, 1, 5, 3)), next));

            assertThat(engine.sampler.custody()).isEqualTo(harness().rig().custody());
            assertThat(engine.read(next)).containsExactly(1, 0, 0, 0, 0, 2, -7);
            assertThat(samples.get(0).alternatives())
                    .extracting(Sample.Alternative::token)
                    .containsExactly(1, 2);
            assertThat(samples.subList(1, 4)).containsOnly(new Sample(Sample.NO_TOKEN, Float.NaN, List.of()));
            assertThat(samples.get(4)).isNull();
            assertThat(samples.get(5)).isEqualTo(new Sample(2, 0, List.of(new Sample.Alternative(2, 0))));
        }
    }

    @Test
    default void everyTypeAndViewGivesWhatDenseLogitsGiveOnTheCpu() throws Refusal {
        SplittableRandom random = new SplittableRandom(2);
        List<Draw> draws = List.of(GREEDY, draw(1, 0, 1, 2, 0), draw(0.8f, 40, 0.9f, 3, 20));
        try (FakeEngine engine = engine()) {
            for (DType dtype : List.of(DType.F32, DType.F16, DType.BF16)) {
                for (FakeEngine.View view : FakeEngine.View.values()) {
                    for (int columns : new int[] {1, 3, 1001}) {
                        float[][] rows = new float[draws.size()][];
                        Arrays.setAll(rows, _ -> LogitRows.FLAT.make(random, columns));
                        engine.assertAgreesWithTheCpu(dtype, view, rows, draws);
                    }
                }
            }
        }
    }

    @Test
    default void anEnginesOwnTokensAreCheckedAndGetTheirLogProbabilities() throws Refusal {
        float[] row = {0, NEGATIVE_INFINITY, 0};
        List<Draw> draws = Collections.nCopies(5, GREEDY);
        try (FakeEngine engine = engine()) {
            Tensor tokens = engine.tokens(DType.I64, 2, 1, 3, -1, (1L << 32) + 2);

            List<Sample> scored =
                    finish(engine.sampler.accept(tokens, engine.logits(row, row, row, row, row), 3, draws));
            List<Sample> bare = finish(engine.sampler.accept(engine.tokens(DType.I32, 2, 1, 3, -1, 0), null, 3, draws));

            assertThat(scored).extracting(Sample::token).containsExactly(2, 1, -1, -1, -1);
            assertThat(scored.get(0).logprob()).isCloseTo((float) Math.log(0.5), within(1e-6f));
            assertThat(scored.get(1).logprob()).isEqualTo(NEGATIVE_INFINITY);
            assertThat(scored.get(1).alternatives())
                    .extracting(Sample.Alternative::token)
                    .containsExactly(0, 2);
            assertThat(bare).extracting(Sample::token).containsExactly(2, 1, -1, -1, 0);
            assertThat(bare).allMatch(sample -> Float.isNaN(sample.logprob()));
            assertThat(engine.read(tokens)).startsWith(2, 1, 3, -1);
        }
    }

    @Test
    default void aPermitLetsOutOnlyItsOwnRowAndOnlyTheTokenIfItSaysSo() throws Refusal {
        float[] row = {1, 2, 4};
        try (FakeEngine engine = engine();
                Samples step = engine.sampler.sample(
                        engine.logits(row, row, row),
                        List.of(GREEDY, draw(0, 0, 1, 2, 2), draw(0, 0, 1, 3, 2)),
                        engine.buffer(DType.I32, 3))) {
            List<Measurement> measured = step.measured().join();
            Measurement coarser = new Measurement(measured.get(2).digest(), 7);

            assertThat(step.copyOut(List.of(
                            new RowPermit(1, measured.get(0), true),
                            new RowPermit(2, coarser, true),
                            new RowPermit(0, measured.get(0), false))))
                    .containsExactly(null, null, new Sample(2, Float.NaN, List.of()));
        }
    }

    @Test
    default void aChangedShareIsCaughtAndAllAreWiped() throws Refusal {
        Rig rig = harness().rig();
        float[] row = {1, 2, 4};
        try (FakeEngine engine = engine()) {
            Samples step = engine.sampler.sample(
                    engine.logits(row, row, row), List.of(GREEDY, GREEDY, GREEDY), engine.buffer(DType.I32, 3));
            Measurement expected = step.measured().join().getFirst();
            long shares = step instanceof HostSamples host
                    ? host.shares().address()
                    : (long) Parcels.field(step, "memory", "shares", "address");
            rig.write(shares + Share.TOKEN, new byte[] {1});
            rig.write(shares + 2 * Share.BYTES - 1, new byte[] {1});

            List<Sample> samples = step.copyOut(List.of(
                    new RowPermit(0, expected, false),
                    new RowPermit(1, expected, true),
                    new RowPermit(2, expected, true)));
            step.close();

            assertThat(samples).extracting(sample -> sample == null).containsExactly(true, true, false);
            Harness.await(() -> Arrays.equals(rig.read(shares, 3 * Share.BYTES), new byte[3 * Share.BYTES]));
        }
    }

    @Test
    default void aFrameworkKeepsItsMemoryUntilTheStepHasReadIt() throws Refusal {
        AtomicInteger users = new AtomicInteger();
        AtomicInteger uses = new AtomicInteger();
        try (FakeEngine engine = engine()) {
            Tensor logits = engine.logits(new float[] {1, 2});
            if (harness().rig().custody() == Custody.EMULATED) {
                logits = Tensor.of(new float[] {1, 2}, 1, 2); // This backend's frameworks compute on the CPU.
            }
            Tensor owned = logits.ownedBy(new Owner() {
                @Override
                public OptionalInt gpu() {
                    return OptionalInt.empty();
                }

                @Override
                public void requireOpen() {}

                @Override
                public void retain() {
                    users.incrementAndGet();
                    uses.incrementAndGet();
                }

                @Override
                public void release() {
                    users.decrementAndGet();
                }
            });

            assertThat(finish(engine.sampler.sample(owned, List.of(GREEDY), engine.buffer(DType.I32, 1))))
                    .extracting(Sample::token)
                    .containsExactly(1);

            assertThat(uses).hasValue(1);
            Harness.await(() -> users.get() == 0);
        }
    }

    @Test
    default void aStepThatWouldWaitOrOverrunItsTensorsIsMisuse() {
        try (FakeEngine engine = engine()) {
            Tensor logits = engine.logits(new float[] {1, 2});
            Tensor next = engine.buffer(DType.I32, 2);
            Tensor unfinished = logits.after(new Producer.Task(new CompletableFuture<>()));
            List<Draw> two = List.of(GREEDY, GREEDY);

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> engine.sampler.sample(unfinished, List.of(GREEDY), next))
                    .withMessageContaining("finish first");
            assertThatIllegalArgumentException().isThrownBy(() -> engine.sampler.sample(logits, two, next));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> engine.sampler.accept(engine.buffer(DType.I32, 1), null, 2, two));
            assertThat(engine.read(next)).containsOnly(-7);
        }
    }
}
