package dev.holdgate.driverdouble;

import static dev.holdgate.testing.DriverDouble.ILLEGAL_ADDRESS;
import static dev.holdgate.testing.Framework.allocateAsync;
import static dev.holdgate.testing.Framework.call;
import static dev.holdgate.testing.Framework.freeAsync;
import static dev.holdgate.testing.Framework.status;
import static dev.holdgate.testing.Framework.written;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.DriverDouble;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolsTest extends OnDouble {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theNextAllocationOnAStreamHasTheSameAddressAndEachOwnerItsOwnBytes(boolean eager) {
        DriverDouble.eager(eager);
        long stream = stream();
        Pinned firstOwner = pinned(64);
        long address = allocateAsync(64, stream);
        fill(stream, address, 1, 64);
        copyByKernel(stream, firstOwner.device(), address, 64);

        freeAsync(address, stream);
        long other = stream();
        long elsewhere = allocateAsync(64, other);
        assertThat(elsewhere).isNotEqualTo(address);
        assertThat(allocateAsync(128, stream)).isEqualTo(address);
        fill(stream, address, 2, 128);

        assertThat(read(stream, address, 128)).containsOnly(2);
        assertThat(firstOwner.bytes()).containsOnly(1);
        freeAsync(address, stream);
        freeAsync(elsewhere, other);
    }

    @Test
    void theDriverForgetsAnAddressAsSoonAsItsFreeIsQueued() {
        long address = allocateAsync(64, LEGACY);
        assertThat(attribute(MEMPOOL, address)).isNotZero();
        assertThat(attribute(CONTEXT, address)).isZero();
        assertThat(attribute(RANGE_SIZE, address)).isEqualTo(64);

        freeAsync(address, LEGACY);

        assertThat(attribute(MEMORY_TYPE, address)).isZero();
        assertThat(status("cuMemGetAddressRange_v2", 0, 0, address)).isEqualTo(NOT_FOUND);
        assertThat(status("cuMemFreeAsync", address, LEGACY)).isEqualTo(INVALID_VALUE);
    }

    @Test
    void aUseThatIsNotOrderedAfterTheAllocationIsAFault() {
        long stream = stream();
        long address = allocateAsync(64, stream);
        fill(LEGACY, address, 1, 64);
        freeAsync(address, stream);

        assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
    }

    @Test
    void aUseThatIsNotOrderedBeforeTheFreeIsAFault() {
        long stream = stream();
        long address = allocateAsync(64, stream);
        fill(LEGACY, address, 1, 64);
        freeAsync(address, stream);

        assertThat(finish(stream)).isZero();
        assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
    }

    @Test
    void aLateReadSeesTheNextOwnersBytes() {
        long stream = stream();
        long address = allocateAsync(64, stream);
        Pinned late = pinned(64);
        fill(stream, address, 1, 64);
        copyByKernel(LEGACY, late.device(), address, 64);
        freeAsync(address, stream);
        fill(stream, allocateAsync(64, stream), 2, 64);

        assertThat(finish(stream)).isZero();
        assertThat(finish(LEGACY)).isZero();

        assertThat(late.bytes()).containsOnly(2);
        freeAsync(address, stream);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKernelThatIsLaunchedAfterTheFreeFaultsEvenIfItRunsFirst(boolean pooled) {
        long stream = stream();
        long address = pooled ? allocateAsync(64, stream) : written(out -> status("cuMemAlloc_v2", out, 64));
        assertThat(finish(stream)).isZero();
        freeAsync(address, stream);

        copyByKernel(LEGACY, allocate(64), address, 64);

        assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
    }

    @Test
    void anOrdinaryFreeOfPooledMemoryWaitsForNothing() {
        long address = allocateAsync(64, LEGACY);
        fill(LEGACY, address, 1, 64);

        call("cuMemFree_v2", address);

        assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
    }
}
