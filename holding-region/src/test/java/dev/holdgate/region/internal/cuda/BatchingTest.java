package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.suite.Harness.BUFFER;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Held;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.region.suite.Harness;
import dev.holdgate.testing.DriverDouble;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Acts that wait together share a launch, and a large act shares nothing with them. */
@Tag("double")
class BatchingTest extends OnCuda {
    private static final int ACTS = 100;

    @Test
    void actsThatWaitTogetherShareEachLaunch() {
        byte[] bytes = h.randomBytes(SMALL);
        Tensor tensor = h.source(bytes);
        h.egress();

        Held first = behindOneLaunch("measure_small", () -> h.egress().hold(tensor, BUFFER));
        List<Held> acts = IntStream.range(0, ACTS)
                .mapToObj(_ -> h.egress().hold(tensor, BUFFER))
                .toList();
        DriverDouble.resume();
        acts.forEach(held -> held.sourceReusable().join());
        assertThat(DriverDouble.launches("measure_small")).as("snapshots").isEqualTo(1);

        var _ = behindOneLaunch("measure_small", first::release);
        acts.forEach(Held::release);
        DriverDouble.stall("wipe");
        acts.forEach(held -> h.assertArrivesInBuffer(held, bytes));
        assertThat(DriverDouble.launches("measure_small"))
                .as("second measurements")
                .isEqualTo(1);
        assertThat(DriverDouble.bytesToHost()).isEqualTo((ACTS + 1) * (SMALL + Layouts.RESULT.byteSize()));

        DriverDouble.resume();
        h.reserve(MIB, CHANNEL).cancel(Producer.FINISHED);
        assertThat(DriverDouble.launches("wipe")).as("wipes, with the slot's").isBetween(1L, 4L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeActOnTheGpuDelaysNoSmallOne(boolean inSecondMeasurement) {
        byte[] large = h.randomBytes(LARGE);
        byte[] small = h.randomBytes(SMALL);
        if (!inSecondMeasurement) {
            DriverDouble.stall("measure_large");
        }
        Held held = h.hold(large, CHANNEL);
        if (inSecondMeasurement) {
            held.sourceReusable().join();
            var _ = behindOneLaunch("check_pieces", held::release);
        }

        h.assertArrivesInBuffer(h.hold(small, BUFFER), small);

        assertThat(held.release().future()).isNotDone();
        DriverDouble.resume();
        h.assertArrives(held, large);
    }

    /** Starts work whose launch stalls, so that later work gathers behind it, and counts afresh from there. */
    private static <T> T behindOneLaunch(String kernel, Supplier<T> work) {
        DriverDouble.stall(kernel);
        DriverDouble.restartCounts();
        T started = work.get();
        Harness.await(() -> DriverDouble.launches(kernel) == 1);
        DriverDouble.restartCounts();
        return started;
    }
}
