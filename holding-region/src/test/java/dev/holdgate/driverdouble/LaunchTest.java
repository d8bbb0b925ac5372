package dev.holdgate.driverdouble;

import static dev.holdgate.testing.DriverDouble.ILLEGAL_ADDRESS;
import static dev.holdgate.testing.DriverDouble.LAUNCH_FAILED;
import static dev.holdgate.testing.Framework.status;
import static dev.holdgate.testing.Framework.written;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.DriverDouble;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LaunchTest extends OnDouble {
    private static final int MISALIGNED_ADDRESS = 716;
    private static final int LOCAL_SIZE_BYTES = 3;

    /** Two threads write a word each, so the bytes cross in order only when the threads ran in order. */
    @Test
    void theOrderOfAKernelsThreadsChangesWithTheSeed() {
        byte[] bytes = randomBytes(8);
        Pinned source = pinned(8);
        source.host().copyFrom(MemorySegment.ofArray(bytes));
        Set<Boolean> inOrder = new HashSet<>();

        for (int run = 0; run < 64 && inOrder.size() < 2; run++) {
            DriverDouble.reset();
            DriverDouble.restartCounts();
            copyByKernel(LEGACY, pinned(8).device(), source.device(), 8);
            assertThat(finish(LEGACY)).isZero();
            inOrder.add(DriverDouble.hasCrossed(bytes));
        }

        assertThat(inOrder).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"4, " + ILLEGAL_ADDRESS, "1, " + MISALIGNED_ADDRESS})
    void aKernelsBadAccessSticksToTheContext(int offset, int error) {
        copyByKernel(LEGACY, allocate(64), allocate(64) + offset, 64);

        assertThat(finish(LEGACY)).isEqualTo(error);
        assertThat(status("cuMemAlloc_v2", words(0).address(), 1)).isEqualTo(error);
    }

    @ParameterizedTest
    @CsvSource({THREADS + ", 0", "1, " + LAUNCH_FAILED})
    void threadsMustAllMeetAtABarrier(int threadsThatWait, int result) {
        assertThat(launch(kernel("probe_barrier"), 1, LEGACY, words(threadsThatWait)))
                .isZero();

        assertThat(finish(LEGACY)).isEqualTo(result);
    }

    @Test
    void aParameterOfFourKibibytesIsCopiedAtTheLaunch() {
        byte[] bytes = randomBytes(4088);
        Pinned target = pinned(bytes.length);
        MemorySegment parameter = arena.allocate(4096, 8);
        parameter.set(JAVA_LONG, 0, target.device());
        parameter.asSlice(8).copyFrom(MemorySegment.ofArray(bytes));

        assertThat(launch(kernel("probe_parameter"), 1, LEGACY, parameter)).isZero();
        parameter.fill((byte) 0);

        assertThat(finish(LEGACY)).isZero();
        assertThat(target.bytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void everyBlockStartsWithPoisonAndWhatItLeavesIsRecorded(int wordsLeft) {
        Pinned found = pinned(2 * 4);

        assertThat(launch(kernel("probe_shared"), 2, LEGACY, words(found.device()), words(wordsLeft)))
                .isZero();
        copyByKernel(LEGACY, allocate(4), allocate(4), 4);
        assertThat(finish(LEGACY)).isZero();

        assertThat(found.bytes()).containsOnly(0xCD);
        assertThat(DriverDouble.sharedResidue("probe_shared")).isEqualTo(4L * wordsLeft);
        assertThat(DriverDouble.sharedResidue("probe_copy")).isZero();
        assertThat(DriverDouble.sharedResidue()).isEqualTo(4L * wordsLeft);
        DriverDouble.restartCounts();
        assertThat(DriverDouble.sharedResidue()).isZero();
    }

    @Test
    void aKernelSpillsOnlyWhenATestSaysSo() {
        DriverDouble.spill("probe_copy", 24);
        assertThat(localBytes("probe_copy")).isEqualTo(24);
        assertThat(localBytes("probe_shared")).isZero();

        DriverDouble.reset();

        assertThat(localBytes("probe_copy")).isZero();
    }

    private long localBytes(String name) {
        return written(out -> status("cuFuncGetAttribute", out, LOCAL_SIZE_BYTES, kernel(name)));
    }
}
