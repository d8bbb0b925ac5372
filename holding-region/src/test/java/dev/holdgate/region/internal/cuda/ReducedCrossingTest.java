package dev.holdgate.region.internal.cuda;

import static dev.holdgate.DType.F32;
import static dev.holdgate.Reduction.mantissaBits;
import static dev.holdgate.Reduction.topK;
import static dev.holdgate.region.suite.Expected.assertRefused;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Held;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.spi.backend.Regions;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.ExactReduction;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Of a tensor that is reduced on the GPU, only the result reaches the host. */
@Tag("double")
class ReducedCrossingTest extends OnCuda {
    /** Three measurements, of the parent and twice of the result, and the word that says the reduction has run. */
    private static final long BOOKKEEPING_BYTES = 3 * Layouts.RESULT.byteSize() + Long.BYTES;

    @Test
    void onlyTheValuesAndIndicesOfATopFiveCross() {
        int vocabulary = 128_256;
        byte[] logits = h.randomBytes(2 * vocabulary * Float.BYTES);
        Tensor tensor = rig.tensorAt(h.upload(logits), Producer.FINISHED, F32, 2, vocabulary);
        byte[] top = ExactReduction.of(topK(5), F32, vocabulary, logits);
        h.egress();
        DriverDouble.restartCounts();

        h.assertArrives(h.egress().hold(tensor.reduced(topK(5)), CHANNEL), top);

        assertThat(top).hasSize(2 * 5 * (Float.BYTES + Integer.BYTES));
        assertThat(DriverDouble.bytesToHost()).isEqualTo(top.length + BOOKKEEPING_BYTES);
        assertThat(DriverDouble.hasCrossed(Arrays.copyOf(top, 16))).isTrue();
    }

    @Test
    void aSmallSourceMayHaveALargeResult() {
        byte[] values = h.randomBytes(64 * KIB);
        Tensor tensor = rig.tensorAt(h.upload(values), Producer.FINISHED, F32, 128, 128);
        byte[] top = ExactReduction.of(topK(65), F32, 128, values);

        h.assertArrives(h.egress().hold(tensor.reduced(topK(65)), CHANNEL), top);

        assertThat(top).hasSizeGreaterThan(Math.toIntExact(Regions.SMALL_BYTES));
    }

    @Test
    void noExactValueCrossesWhenATensorIsRounded() {
        byte[] exact = h.randomBytes(SMALL);
        Tensor tensor = h.source(F32, exact);
        h.egress();
        DriverDouble.restartCounts();

        h.assertArrives(
                h.egress().hold(tensor.reduced(mantissaBits(7)), CHANNEL),
                ExactReduction.of(mantissaBits(7), F32, SMALL / 4, exact));

        assertThat(DriverDouble.bytesToHost()).isEqualTo(SMALL + BOOKKEEPING_BYTES);
        for (int at = 0; at < SMALL; at += Float.BYTES) {
            assertThat(DriverDouble.hasCrossed(Arrays.copyOfRange(exact, at, at + Float.BYTES)))
                    .isFalse();
        }
    }

    @Test
    void aReductionThatDidNotRunReleasesNothingAndLatches() {
        h.expectFault();
        Held held = h.egress().hold(h.source(F32, h.randomBytes(SMALL)).reduced(mantissaBits(7)), CHANNEL);
        DriverDouble.drop("reduce");

        assertRefused(held.release().join(), "egress:latch");
        assertThat(h.egress().fault().orElseThrow()).hasMessageContaining("stale");
        h.assertNothingLeft();
    }
}
