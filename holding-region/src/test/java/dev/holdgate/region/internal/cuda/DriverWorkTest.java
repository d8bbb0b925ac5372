package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.suite.Harness.BUFFER;
import static dev.holdgate.region.suite.Harness.LIMITS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Intent;
import dev.holdgate.Producer;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.region.suite.FakeEngine;
import dev.holdgate.region.suite.Harness;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.Framework;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** All that one act or step asks of the driver, from its producer's stream to its wipe. */
@Tag("double")
class DriverWorkTest extends OnCuda {
    /** Each entry makes the context current, and costs a virtual thread a hand-off. Those of polls are left out. */
    private record Work(long launches, long copies, long waits, long entries) {}

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSmallActIsCopiedMeasuredTwiceAndWiped(boolean virtual) throws Exception {
        Tensor tensor = h.source(h.randomBytes(SMALL));
        FutureTask<Work> act = new FutureTask<>(() -> work(tensor, BUFFER));

        (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(act);

        assertThat(act.get()).isEqualTo(new Work(4, 0, 4, 7));
    }

    @Test
    void aReductionAndItsMeasurementShareOneWait() {
        Tensor logits = h.source(DType.F32, h.randomBytes(SMALL));

        assertThat(work(logits.reduced(Reduction.topK(5)), BUFFER)).isEqualTo(new Work(7, 0, 6, 9));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRegisteredBufferHalvesTheCopiesAndLeavesNothingInStaging(boolean registered) {
        h.declare("response", new Declaration(Declaration.CALLER, null, null, null, null));
        h.start(LIMITS.capacityBytes(8 * MIB));
        ByteBuffer buffer = ByteBuffer.allocateDirect(8 * MIB);
        if (registered) {
            var _ = h.egress().register(buffer);
        }
        byte[] bytes = h.randomBytes(8 * MIB);
        Tensor tensor = h.source(bytes);
        int windows = registered ? 2 : 4;

        Work work = work(tensor, Intent.to("response").into(Destination.buffer(buffer)));

        // One more copy brings the pieces' nodes.
        assertThat(work)
                .isEqualTo(new Work(4 + windows, 1 + windows, 5 + 2 * windows, 7 + 2 * windows + Math.min(3, windows)));
        rig.write(tensor.memory().address(), new byte[bytes.length]);
        assertThat(DriverDouble.isInDeviceMemory(Arrays.copyOfRange(bytes, bytes.length - 32, bytes.length)))
                .isFalse();
    }

    @Test
    void aStepOfGenerationIsSampledCopiedOutAndWiped() throws Refusal {
        try (FakeEngine engine = new FakeEngine(rig)) {
            Tensor logits = engine.logits(new float[16][40]);
            Tensor next = engine.buffer(DType.I32, 16);
            DriverDouble.restartCounts();

            var _ = FakeEngine.finish(
                    engine.sampler.sample(logits, Collections.nCopies(16, FakeEngine.draw(1, 0, 0.9f, 7, 5)), next));
            Harness.await(() -> DriverDouble.synchronisations() >= 3);

            assertThat(counted()).isEqualTo(new Work(3, 0, 3, 6));
        }
    }

    private Work work(Tensor tensor, Intent intent) {
        Tensor queued = tensor.after(new Producer.Stream(0));
        h.egress();
        DriverDouble.restartCounts();
        h.egress().hold(queued, intent).release().join().orElseThrow();
        Harness.await(() -> h.egress().status().poolBytes() == 0);
        return counted();
    }

    private static Work counted() {
        return new Work(
                DriverDouble.launches(),
                calls("cuMemcpyDtoHAsync_v2"),
                DriverDouble.synchronisations(),
                calls("cuCtxPushCurrent_v2") - calls("cuEventQuery"));
    }

    private static long calls(String function) {
        try (Arena arena = Arena.ofConfined()) {
            return Framework.invoke(
                    "double_count", arena.allocateFrom("calls:" + function).address(), 0);
        }
    }
}
