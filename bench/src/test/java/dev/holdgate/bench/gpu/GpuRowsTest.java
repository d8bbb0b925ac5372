package dev.holdgate.bench.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.testing.DriverDouble;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/**
 * Runs the body of each GPU benchmark once on the driver double, and counts its work. The large ones are cut down,
 * unless {@code -Dholdgate.bench.fullSize=true} is given.
 */
@Tag("double")
class GpuRowsTest {
    private static final boolean FULL_SIZE = Boolean.getBoolean("holdgate.bench.fullSize");
    private static final int MEBIBYTES = FULL_SIZE ? 64 : 6;
    private static final int COPIES = MEBIBYTES / 2;
    private static final int DIRECT_COPIES = Math.ceilDiv(MEBIBYTES, 4);
    private static final Work ONE_WAIT = new Work(0, 1);

    private OnGpu benchmark;

    @BeforeEach
    void resetDouble() {
        DriverDouble.reset();
    }

    @AfterEach
    void close() throws IOException {
        if (benchmark != null) {
            benchmark.close();
        }
    }

    @Test
    void aSmallActTakesThreeLaunchesAndItsWipe() throws Throwable {
        SmallAct small = open(new SmallAct());

        assertThat(work(small::pinnedCopy)).isEqualTo(ONE_WAIT);
        assertThat(governed(small::governed)).isEqualTo(new Work(4, 4));
        assertThat(small.received.flip()).isEqualTo(small.output.pinned().asByteBuffer());
    }

    @Test
    void aBatchOfSmallActsSharesItsLaunches() throws Throwable {
        SmallBatch batch = open(new SmallBatch());

        assertThat(work(batch::queuedCopies)).isEqualTo(ONE_WAIT);
        assertThat(governed(batch::governed)).isEqualTo(new Work(5, 4));
        assertThat(batch.received.flip()).isEqualTo(batch.output.pinned().asByteBuffer());
    }

    @Test
    void aLargeActTakesALaunchAndTwoWaitsForEachCopy() throws Throwable {
        LargeAct large = new LargeAct();
        large.mebibytes = MEBIBYTES;
        open(large);

        assertThatThrownBy(() -> large.deployment.egress().register(large.received))
                .as("registering its buffer a second time")
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(work(large::pinnedCopy)).isEqualTo(ONE_WAIT);
        assertThat(work(() -> assertThat(large.copyAndHashTwice()).isTrue())).isEqualTo(ONE_WAIT);
        assertThat(governed(large::governed)).isEqualTo(new Work(4 + DIRECT_COPIES, 5 + 2 * DIRECT_COPIES));
        assertThat(large.received.flip().mismatch(large.output.pinned().asByteBuffer()))
                .isEqualTo(-1);
    }

    @Test
    void aSealedActAddsALaunchForEachCopy() throws Throwable {
        SealedAct sealed = new SealedAct();
        sealed.mebibytes = MEBIBYTES;
        open(sealed);
        int sealedBytes = MEBIBYTES * 16 * (65_536 + 16);

        assertThat(work(() -> assertThat(sealed.copyAndEncrypt()).isEqualTo(sealedBytes)))
                .isEqualTo(ONE_WAIT);
        assertThat(governed(() -> {
                    sealed.governed();
                    assertThat(DriverDouble.bytesToHost()).isGreaterThanOrEqualTo(sealedBytes);
                    sealed.awaitOutcome();
                }))
                .isEqualTo(new Work(4 + 2 * COPIES, 5 + 2 * COPIES));
    }

    @Test
    void onlyTheTopFiveCrossTheBus() throws Throwable {
        TopK topK = new TopK();
        topK.rows = FULL_SIZE ? 256 : 4;
        open(topK);

        assertThat(work(topK::pinnedCopy)).isEqualTo(ONE_WAIT);
        assertThat(governed(topK::governed)).isEqualTo(new Work(FULL_SIZE ? 9 : 8, 6));
        assertThat(topK.received.position()).isEqualTo(topK.rows * 5 * 8);
        assertThat(DriverDouble.bytesToHost()).isLessThan(topK.received.position() + 256);
    }

    @Test
    void aGovernedStepBringsEachRowsTokenToTheHost() throws Exception {
        DecodeStep step = new DecodeStep();
        step.rows = FULL_SIZE ? 256 : 2;
        open(step);

        step.governed();

        assertThat(step.requests.finish()).isEqualTo(step.rows);
    }

    /** The double cannot run cuBLAS, so this counts the products instead. */
    @Test
    void bothBusyLoopsSampleAfterEachProduct() throws Exception {
        AtomicInteger products = new AtomicInteger();
        BusyLoop loop = new BusyLoop() {
            @Override
            Runnable product() {
                return products::incrementAndGet;
            }
        };
        loop.rows = FULL_SIZE ? 256 : 1;
        open(loop);

        loop.ungoverned();
        long token = loop.output.pinned().get(ValueLayout.JAVA_LONG, 0);
        loop.governed();

        assertThat(PyTorchStepTest.logit(token)).isGreaterThan(PyTorchStepTest.LIKELY);
        assertThat(products).hasValue(2 * BusyLoop.TURNS);
        assertThat(loop.requests.finish()).isEqualTo((long) loop.rows * BusyLoop.TURNS);
    }

    @Test
    void jmhCannotTimeTheDouble() {
        assertThatThrownBy(new SmallAct()::setUp).hasMessageContaining("is the driver double");
        assertThatThrownBy(new PyTorchStep()::setUp).hasMessageContaining("is the driver double");
    }

    private <T extends OnGpu> T open(T unopened) throws Exception {
        unopened.open();
        benchmark = unopened;
        return unopened;
    }

    /** Closes the controller before it counts, so that wipes in the background are included. */
    private Work governed(Executable body) throws Throwable {
        return work(() -> {
            body.execute();
            benchmark.deployment.egress().close();
        });
    }

    private static Work work(Executable body) throws Throwable {
        DriverDouble.restartCounts();
        body.execute();
        return new Work(DriverDouble.launches(), DriverDouble.synchronisations());
    }

    private record Work(long launches, long synchronisations) {}
}
