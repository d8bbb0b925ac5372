package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.suite.Harness.CHANNEL;
import static dev.holdgate.region.suite.Harness.LIMITS;
import static dev.holdgate.region.suite.Harness.SEALED_BUFFER;
import static dev.holdgate.region.suite.ParkingCases.parked;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Outcome;
import dev.holdgate.Producer;
import dev.holdgate.Reduction;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.region.suite.FakeEngine;
import dev.holdgate.region.suite.ViewCases;
import dev.holdgate.testing.ExactReduction;
import dev.holdgate.testing.LogitRows;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A short way through every kernel, which the GPU pack also runs under compute-sanitizer. */
@Tag("cuda")
@Tag("sanitizer")
class EveryKernelTest extends OnCuda {
    @ParameterizedTest
    @ValueSource(ints = {383, 70_001})
    void aViewItsRowsItsReductionAndItsCiphertextAllArrive(int columns) throws Exception {
        h.start(LIMITS.capacityBytes(4 * MIB));
        int rowBytes = columns * Float.BYTES;
        byte[] memory = h.randomBytes(4 * rowBytes);
        long[] shape = {2, columns};
        long[] strides = {2L * columns, 1};
        byte[] dense = ViewCases.gathered(memory, 0, Float.BYTES, shape, strides);
        Tensor view = rig.viewAt(h.upload(memory), DType.F32, shape, strides).after(new Producer.Stream(0));
        Tensor whole = rig.tensorAt(h.upload(dense), Producer.FINISHED, DType.F32, shape);

        h.assertArrives(h.egress().hold(view, CHANNEL), dense);
        List<Held> rows = h.egress()
                .hold(whole, List.of(Rows.at(0, CHANNEL), Rows.at(1, CHANNEL)))
                .acts();
        h.assertArrives(rows.get(0), Arrays.copyOf(dense, rowBytes));
        h.assertArrives(parked(rows.get(1)), Arrays.copyOfRange(dense, rowBytes, 2 * rowBytes));
        h.assertArrives(
                h.egress().hold(whole.reduced(Reduction.topK(5)), CHANNEL),
                ExactReduction.of(Reduction.topK(5), DType.F32, columns, dense));
        assertThat(h.egress().hold(whole, SEALED_BUFFER).release().join()).isInstanceOf(Outcome.Released.class);
    }

    /** Flat rows make the kernel use its histograms, and equal ones overfill its list of leaders. */
    @ParameterizedTest
    @EnumSource(names = {"F32", "BF16"})
    void aStepIsSampledAndCopiedOut(DType dtype) throws Exception {
        SplittableRandom random = new SplittableRandom(1);
        float[][] rows = {LogitRows.FLAT.make(random, 5003), LogitRows.EQUAL.make(random, 5003), new float[5003]};
        List<Draw> draws = Arrays.asList(FakeEngine.draw(1, 900, 0.9f, 1, 20), FakeEngine.draw(1, 0, 1, 2, 5), null);
        try (FakeEngine engine = new FakeEngine(rig)) {
            engine.assertAgreesWithTheCpu(dtype, FakeEngine.View.DENSE, rows, draws);
        }
    }
}
