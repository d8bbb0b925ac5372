package dev.holdgate.region.internal.cuda;

import static dev.holdgate.DType.U8;
import static dev.holdgate.region.suite.Harness.LIMITS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Producer;
import dev.holdgate.Release;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import dev.holdgate.region.suite.Expected;
import dev.holdgate.region.suite.Harness;
import dev.holdgate.region.suite.Tiers;
import dev.holdgate.testing.DriverDouble;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The launches of a batch of exact, reduced and denied rows do not depend on how many rows it has. */
@Tag("double")
class BatchLaunchesTest extends OnCuda {
    private static final List<String> KERNELS =
            List.of("measure_small", "measure_large", "merge_nodes", "check_pieces", "reduce", "wipe");

    /** A snapshot, the exact rows again, the results twice, the reduction, and wipes of the parents and of the rest. */
    @ParameterizedTest
    @CsvSource({"buffer, 6", "buffer, 256", "channel, 6", "channel, 256"})
    void smallRowsTakeSevenLaunchesAtMost(String destination, int count) {
        // If the channel's worker is late, the exact rows and the results share their second measurement.
        assertThat(launches(Intent.to(destination), count, 384))
                .isIn(
                        Map.of("measure_small", 4L, "reduce", 1L, "wipe", 2L),
                        Map.of("measure_small", 3L, "reduce", 1L, "wipe", 2L));
    }

    /** The rows have a level to merge, and the small results are wiped apart from them. Each exact row is checked as it leaves. */
    @ParameterizedTest
    @ValueSource(ints = {6, 24})
    void largeRowsTakeEightAndOneForEachThatLeavesWhole(int count) {
        h.start(LIMITS.capacityBytes(8 * MIB));

        assertThat(launches(Harness.CHANNEL, count, 70_000))
                .isEqualTo(Map.of(
                        "measure_large",
                        1L,
                        "merge_nodes",
                        1L,
                        "check_pieces",
                        count / 3L,
                        "measure_small",
                        2L,
                        "reduce",
                        1L,
                        "wipe",
                        3L));
    }

    @Test
    void rowsWhoseTreesDifferInHeightAreMeasuredTogether() {
        int longest = 64 * MIB + 5;
        h.start(LIMITS.capacityBytes(66 * MIB));
        long address = rig.allocate(3L * longest);
        byte[] bytes = h.randomBytes(300 * KIB);
        int[] lengths = {70 * KIB, longest, bytes.length};
        for (int row = 0; row < 3; row++) {
            rig.write(address + (long) row * longest, Arrays.copyOf(bytes, lengths[row]));
        }
        Intent intent = Harness.CHANNEL;
        Tensor tensor = rig.tensorAt(address, Producer.FINISHED, U8, 3, longest);

        List<Release> releases = h.egress()
                .hold(
                        tensor,
                        List.of(
                                Rows.at(0, intent).positions(0, lengths[0]),
                                Rows.at(1, intent),
                                Rows.at(2, intent).positions(0, lengths[2])))
                .release();

        for (int row = 0; row < 3; row++) {
            Outcome.Released released = (Outcome.Released) releases.get(row).join();
            assertThat(released.digest())
                    .isEqualTo(Expected.digest(released.digestKey(), Arrays.copyOf(bytes, lengths[row])));
        }
    }

    private Map<String, Long> launches(Intent intent, int count, int columns) {
        Tiers tiers = new Tiers(h, count, columns);
        Tensor batch = tiers.batch();
        h.egress();
        DriverDouble.restartCounts();

        tiers.assertServed(h.egress().hold(batch, tiers.rows(intent)).release(), intent);
        h.egress().close();

        Map<String, Long> launches = new HashMap<>();
        KERNELS.forEach(kernel -> launches.put(kernel, DriverDouble.launches(kernel)));
        launches.values().removeIf(launched -> launched == 0);
        return launches;
    }
}
