package dev.holdgate.driverdouble;

import static dev.holdgate.testing.DriverDouble.ILLEGAL_ADDRESS;
import static dev.holdgate.testing.Framework.call;
import static dev.holdgate.testing.Framework.inContext;
import static dev.holdgate.testing.Framework.status;
import static dev.holdgate.testing.Framework.written;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdgate.testing.DriverDouble;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DevicesTest extends OnDouble {
    private long second;

    @BeforeEach
    void addADevice() {
        DriverDouble.devices(2);
        second = retain(1);
    }

    @Test
    void aContextIsCurrentOnOneThreadOnly() {
        Supplier<Integer> query = () -> status("cuStreamQuery", LEGACY);

        assertThat(query.get()).isZero();
        assertThat(CompletableFuture.supplyAsync(query, Thread.ofPlatform()::start)
                        .join())
                .isEqualTo(INVALID_CONTEXT);
    }

    @Test
    void aResetLeavesOneDevice() {
        assertThat(written(out -> status("cuDeviceGetCount", out))).isEqualTo(2);

        DriverDouble.reset();

        assertThat(written(out -> status("cuDeviceGetCount", out))).isOne();
        assertThat(status("cuDeviceGet", words(0).address(), 1)).isEqualTo(INVALID_DEVICE);
        assertThatIllegalArgumentException().isThrownBy(() -> DriverDouble.devices(3));
    }

    @Test
    void aStreamBelongsToTheContextThatMadeIt() {
        long foreign = inContext(1, this::stream);

        assertThat(written(out -> status("cuStreamGetCtx", foreign, out)))
                .isEqualTo(second)
                .isNotEqualTo(context);
        assertThat(written(out -> status("cuStreamGetCtx", LEGACY, out))).isEqualTo(context);
        assertThat(status("cuStreamGetCtx", 24, words(0).address())).isEqualTo(INVALID_HANDLE);
    }

    @Test
    void aKernelIsLaunchedOnlyInItsOwnContextAndOnItsStreams() {
        long foreignKernel = inContext(1, () -> kernel("probe_barrier"));
        long foreignStream = inContext(1, this::stream);

        assertThat(launch(foreignKernel, 1, stream(), words(0))).isEqualTo(INVALID_HANDLE);
        assertThat(launch(kernel("probe_barrier"), 1, foreignStream, words(0))).isEqualTo(INVALID_HANDLE);
        assertThat(inContext(1, () -> launch(foreignKernel, 1, foreignStream, words(0))))
                .isZero();
        assertThat(finish(foreignStream)).isZero();
    }

    @Test
    void anEventOfAnotherDeviceCanBeWaitedForButNotRecorded() {
        long foreignStream = inContext(1, this::stream);
        long foreignEvent = inContext(1, this::event);
        long stream = stream();
        Pinned marker = marker(foreignStream);

        assertThat(status("cuEventRecord", foreignEvent, stream)).isEqualTo(INVALID_HANDLE);
        call("cuEventRecord", foreignEvent, foreignStream);
        call("cuStreamWaitEvent", stream, foreignEvent, 0);

        assertThat(finish(stream)).isZero();
        assertThat(marker.bytes()).containsOnly(1);
    }

    @Test
    void aCopyReachesAnotherDevicesMemoryButAKernelFaults() {
        long foreign = inContext(1, () -> allocate(4));

        assertThat(attribute(CONTEXT, foreign)).isEqualTo(second);
        assertThat(attribute(DEVICE_ORDINAL, foreign)).isOne();
        assertThat(attribute(DEVICE_POINTER, foreign)).isZero();
        assertThat(read(LEGACY, foreign, 4)).doesNotContain(0);
        copyByKernel(LEGACY, allocate(4), foreign, 4);
        assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
    }
}
