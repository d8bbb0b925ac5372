package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.suite.FakeEngine.draw;
import static dev.holdgate.region.suite.FakeEngine.finish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdgate.DType;
import dev.holdgate.Decoder;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.suite.FakeEngine;
import dev.holdgate.region.suite.Harness;
import dev.holdgate.spi.backend.Sampler;
import dev.holdgate.spi.backend.Samples;
import dev.holdgate.spi.backend.Samples.RowPermit;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.LogitRows;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a step of generation sends to the host, what it launches, and what it leaves behind. */
@Tag("double")
class SampleCrossingTest extends OnCuda {
    private static final long RECORD_BYTES = Layouts.RESULT.byteSize();
    private static final long VERDICT_BYTES = Layouts.offset(Layouts.SAMPLE_OUTBOX, "share");
    private static final Draw SCORED = draw(1, 0, 1, 77, 3);

    private final SplittableRandom random = new SplittableRandom(3);
    private long resources;
    private FakeEngine engine;

    @BeforeEach
    void open() {
        resources = DriverDouble.resources();
        engine = new FakeEngine(rig);
    }

    @AfterEach
    void close() {
        engine.close();
    }

    private Tensor logits(int rows) {
        float[][] values = new float[rows][];
        Arrays.setAll(values, _ -> LogitRows.FLAT.make(random, 40));
        return engine.logits(values);
    }

    private Samples step() throws Refusal {
        return engine.sampler.sample(logits(1), List.of(SCORED), engine.buffer(DType.I32, 1));
    }

    private static byte[] bytesOf(Sample.Alternative alternative) {
        return ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(alternative.token())
                .putFloat(alternative.logprob())
                .array();
    }

    @Test
    void onlyRecordsCrossUntilAPermitAndThenOnlyWhatItAllows() throws Refusal {
        Tensor logits = logits(5);
        Tensor next = engine.buffer(DType.I32, 5);
        List<Draw> draws = Arrays.asList(SCORED, SCORED, SCORED, SCORED, null);
        List<Sample> all = finish(engine.sampler.sample(logits, draws, next));
        DriverDouble.restartCounts();

        try (Samples step = engine.sampler.sample(logits, draws, next)) {
            List<Measurement> measured = step.measured().join();
            assertThat(DriverDouble.bytesToHost()).isEqualTo(4 * RECORD_BYTES);

            var _ = step.copyOut(List.of(
                    new RowPermit(0, measured.get(0), true),
                    new RowPermit(1, measured.get(1), false),
                    new RowPermit(2, measured.get(0), true)));

            assertThat(DriverDouble.bytesToHost())
                    .isEqualTo(4 * RECORD_BYTES + 3 * VERDICT_BYTES + Share.BYTES + Integer.BYTES);
            for (int row = 0; row < 4; row++) {
                byte[] best = bytesOf(all.get(row).alternatives().getFirst());
                assertThat(DriverDouble.hasCrossed(best)).as("row %d", row).isEqualTo(row == 0);
                assertThat(DriverDouble.isInPinnedMemory(best)).isFalse();
            }
            assertThat(DriverDouble.isInPinnedMemory(SCORED.key().toBytes())).isFalse();
        }
    }

    @Test
    void aNullRowIsNotRead() throws Refusal {
        Tensor logits = logits(3);
        Tensor next = engine.buffer(DType.I32, 3);
        DriverDouble.restartCounts();

        var _ = finish(engine.sampler.sample(logits, Collections.nCopies(3, null), next));

        assertThat(DriverDouble.deviceBytesRead()).isZero();
        assertThat(DriverDouble.bytesToHost()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1000})
    void aStepOfAnySizeTakesThreeLaunchesAndNoAllocation(int rows) throws Refusal {
        Tensor logits = logits(rows);
        Tensor next = engine.buffer(DType.I32, rows);
        long pinned = DriverDouble.pinnedBytes();
        DriverDouble.restartCounts();

        var _ = finish(engine.sampler.sample(logits, Collections.nCopies(rows, SCORED), next));

        Harness.await(() -> DriverDouble.launches("wipe") == 1);
        assertThat(DriverDouble.launches("sample_rows")).isOne();
        assertThat(DriverDouble.launches("release_samples")).isOne();
        assertThat(DriverDouble.launches()).isEqualTo(3);
        assertThat(DriverDouble.pinnedBytes()).isEqualTo(pinned);
    }

    @Test
    void anEngineThatIsTooFarAheadIsRefusedAndNothingWaits() throws Refusal {
        Tensor tokens = engine.buffer(DType.I32, Decoder.MAX_ROWS);
        List<Draw> draws = Collections.nCopies(Decoder.MAX_ROWS, null);
        DriverDouble.stall("sample_rows");
        DriverDouble.drop("sample_rows");
        List<Samples> steps = new ArrayList<>();
        while (steps.size() < SamplerMemory.MAX_QUEUED_ROWS / Decoder.MAX_ROWS) {
            steps.add(engine.sampler.accept(tokens, null, 9, draws));
        }

        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> engine.sampler.accept(tokens, null, 9, draws))
                .withMessageContaining("sampler:rows");

        DriverDouble.resume();
        steps.forEach(FakeEngine::finish);
        assertThat(finish(engine.sampler.accept(tokens, null, 9, draws))).hasSize(Decoder.MAX_ROWS);
    }

    @Test
    void aClosedSamplersMemoryServesTheNextAndGoesWithTheDeviceAfterItsLastStep() throws Refusal {
        engine.regions.sampler(false).close();
        long pinned = DriverDouble.pinnedBytes();
        Tensor logits = logits(1);
        Tensor next = engine.buffer(DType.I32, 1);
        Samples step;
        try (Sampler second = engine.regions.sampler(false)) {
            assertThat(DriverDouble.pinnedBytes()).isEqualTo(pinned);
            step = second.sample(logits, List.of(SCORED), next);
        }

        engine.close();

        assertThat(finish(step).getFirst().alternatives()).hasSize(3);
        Harness.await(() -> DriverDouble.resources() == resources + 2); // The test's own two tensors.
    }

    @ParameterizedTest
    @ValueSource(strings = {"cuLaunchKernel", "cuEventCreate", "cuEventRecord"})
    void aShortageEndsThatStepAlone(String function) throws Refusal {
        Tensor logits = logits(1);
        Tensor next = engine.buffer(DType.I32, 1);
        DriverDouble.fail(function, DriverDouble.OUT_OF_MEMORY);

        assertThatExceptionOfType(OutOfMemoryError.class)
                .isThrownBy(() -> engine.sampler.sample(logits, List.of(SCORED), next));

        assertThat(finish(step()).getFirst().alternatives()).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sample_rows", "release_samples"})
    void aKernelThatDidNotRunIsAFault(String kernel) throws Refusal {
        var _ = finish(step());
        DriverDouble.drop(kernel);

        Samples step = step();

        assertThatExceptionOfType(RuntimeException.class)
                .isThrownBy(() -> finish(step))
                .withMessageContaining("stale");
        assertThatIllegalStateException().isThrownBy(this::step).withMessageContaining("the GPU has failed");
        assertThat(engine.faults).hasSize(1);
        engine.faults.clear();
    }
}
