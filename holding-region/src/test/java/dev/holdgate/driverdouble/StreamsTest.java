package dev.holdgate.driverdouble;

import static dev.holdgate.testing.Framework.call;
import static dev.holdgate.testing.Framework.status;
import static dev.holdgate.testing.Framework.written;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.DriverDouble;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StreamsTest extends OnDouble {
    @Test
    void lazyWorkWaitsUntilSomethingOrdersIt() {
        long stream = stream();
        Pinned marker = marker(stream);

        assertThat(finish(stream())).isZero();
        assertThat(status("cuStreamQuery", stream)).isEqualTo(NOT_READY);
        assertThat(marker.bytes()).containsOnly(0);
        assertThat(status("cuStreamQuery", stream)).isZero();
        assertThat(marker.bytes()).containsOnly(1);
    }

    @Test
    void aQueryOfAnEventDrivesALazyStreamOnlyThatFar() {
        long stream = stream();
        Pinned before = marker(stream);
        long event = recorded(stream);
        Pinned after = marker(stream);

        assertThat(status("cuEventQuery", event)).isEqualTo(NOT_READY);
        assertThat(status("cuEventQuery", event)).isZero();

        assertThat(before.bytes()).containsOnly(1);
        assertThat(after.bytes()).containsOnly(0);
    }

    @Test
    void eagerWorkRunsAsSoonAsItIsQueued() {
        DriverDouble.eager(true);

        assertThat(marker(stream()).bytes()).containsOnly(1);
    }

    @Test
    void eagerWorkThatHadToWaitResumesAtAnyLaterCall() {
        DriverDouble.eager(true);
        long waiter = stream();
        long gated = stream();
        Runnable open = gate(gated);
        call("cuStreamWaitEvent", waiter, recorded(gated), 0);
        Pinned marker = marker(waiter);
        assertThat(marker.bytes()).containsOnly(0);

        open.run();
        written(out -> status("cuDeviceGetCount", out));

        assertThat(marker.bytes()).containsOnly(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResetRestoresTheStreamsThatTheEnvironmentAsksFor(boolean eager) {
        DriverDouble.eager(eager);
        assertThat(DriverDouble.isEager()).isEqualTo(eager);

        DriverDouble.reset();

        assertThat(DriverDouble.isEager()).isEqualTo("eager".equals(System.getenv("HOLDGATE_DOUBLE_STREAMS")));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void findingNewWorkFinishedCountsAsOneSynchronisation(boolean eager) {
        DriverDouble.eager(eager);
        long stream = stream();
        marker(stream);
        long event = recorded(stream);

        for (int i = 0; i < 3; i++) {
            status("cuEventQuery", event);
        }
        assertThat(poll(stream)).isZero();
        assertThat(DriverDouble.synchronisations()).isOne();

        marker(stream);
        assertThat(poll(stream)).isZero();
        assertThat(DriverDouble.synchronisations()).isEqualTo(2);
    }

    @Test
    void workOutlivesItsStream() {
        long stream = written(out -> status("cuStreamCreate", out, 1));
        Pinned marker = marker(stream);

        call("cuStreamDestroy_v2", stream);
        call("cuCtxSynchronize");

        assertThat(marker.bytes()).containsOnly(1);
    }

    @Test
    void streamsAreCountedNowAndAtTheirPeak() {
        long before = DriverDouble.streams();
        stream();
        call("cuStreamDestroy_v2", written(out -> status("cuStreamCreate", out, 1)));

        assertThat(DriverDouble.streams()).isEqualTo(before + 1);
        assertThat(DriverDouble.mostStreams()).isEqualTo(before + 2);
        DriverDouble.restartCounts();
        assertThat(DriverDouble.mostStreams()).isEqualTo(before + 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBusyDeviceRunsCopiesButNoKernel(boolean eager) {
        DriverDouble.eager(eager);
        long stream = stream();
        long source = allocate(4);
        DriverDouble.busy(true);

        copyByKernel(stream, allocate(4), source, 4);

        assertThat(read(stream(), source, 4)).doesNotContain(0);
        assertThat(poll(stream)).isEqualTo(NOT_READY);
        DriverDouble.busy(false);
        assertThat(poll(stream)).isZero();
    }

    /** Streams that other tests have left decide which of them shares, but 8 queues cannot keep 64 apart. */
    @ParameterizedTest
    @CsvSource({"false, 0, 0", "true, 6, 9"})
    void streamsThatShareAHardwareQueueWaitForEachOther(boolean shared, long fewest, long most) {
        DriverDouble.shareQueues(shared);
        long gated = stream();
        long[] others = LongStream.generate(this::stream).limit(63).toArray();
        Runnable open = gate(gated);
        Arrays.stream(others).forEach(this::marker);

        assertThat(Arrays.stream(others)
                        .filter(other -> poll(other) == NOT_READY)
                        .count())
                .isBetween(fewest, most);
        open.run();
        assertThat(Arrays.stream(others).mapToInt(OnDouble::poll)).containsOnly(0);
    }

    @Test
    void theLegacyStreamHoldsBackBlockingStreamsOnly() {
        long blocking = blockingStream();
        long free = stream();
        Runnable open = gate(LEGACY);
        marker(blocking);
        marker(free);

        assertThat(poll(free)).isZero();
        assertThat(poll(blocking)).isEqualTo(NOT_READY);
        open.run();
        assertThat(poll(blocking)).isZero();
    }

    @Test
    void theLegacyStreamWaitsForBlockingStreamsOnly() {
        gate(stream());
        Runnable open = gate(blockingStream());
        marker(LEGACY);

        assertThat(poll(LEGACY)).isEqualTo(NOT_READY);
        open.run();
        assertThat(poll(LEGACY)).isZero();
    }
}
