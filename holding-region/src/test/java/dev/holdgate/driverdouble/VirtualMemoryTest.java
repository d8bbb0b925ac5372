package dev.holdgate.driverdouble;

import static dev.holdgate.testing.DriverDouble.ILLEGAL_ADDRESS;
import static dev.holdgate.testing.Framework.call;
import static dev.holdgate.testing.Framework.status;
import static dev.holdgate.testing.Framework.written;
import static dev.holdgate.testing.VirtualRange.Chunk.READ_WRITE;
import static dev.holdgate.testing.VirtualRange.Chunk.UNMAPPED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.VirtualRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class VirtualMemoryTest extends OnDouble {
    @Test
    void theAddressRangeIsOneChunkAndTheAttributesGiveTheReservation() {
        try (VirtualRange range = new VirtualRange(READ_WRITE, READ_WRITE, UNMAPPED)) {
            long second = range.address() + range.chunkBytes();
            long hole = second + range.chunkBytes();

            assertThat(written(out -> status("cuMemGetAddressRange_v2", out, 0, second + 5)))
                    .isEqualTo(second);
            assertThat(written(out -> status("cuMemGetAddressRange_v2", 0, out, second)))
                    .isEqualTo(range.chunkBytes());
            assertThat(attribute(RANGE_START, second)).isEqualTo(range.address());
            assertThat(attribute(RANGE_SIZE, second)).isEqualTo(3 * range.chunkBytes());
            assertThat(attribute(CONTEXT, second)).isZero();
            assertThat(attribute(MAPPED, second)).isOne();
            assertThat(attribute(MAPPED, hole)).isZero();
            assertThat(status("cuMemGetAddressRange_v2", 0, 0, hole)).isEqualTo(NOT_FOUND);
        }
    }

    @Test
    void kernelsAndCopiesCrossAdjacentChunks() {
        byte[] bytes = randomBytes(64);
        try (VirtualRange range = new VirtualRange(READ_WRITE, READ_WRITE)) {
            long across = range.address() + range.chunkBytes() - 24;
            Pinned target = pinned(64);

            call("cuMemcpyHtoD_v2", across, arena.allocateFrom(JAVA_BYTE, bytes).address(), 64);
            copyByKernel(LEGACY, target.device(), across, 64);

            assertThat(read(LEGACY, across, 64)).isEqualTo(bytes);
            assertThat(target.bytes()).isEqualTo(bytes);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"UNMAPPED", "NO_ACCESS", "SECOND_DEVICE"})
    void aKernelFaultsOnAChunkThatItMayNotRead(VirtualRange.Chunk chunk) {
        DriverDouble.devices(2);
        try (VirtualRange range = new VirtualRange(READ_WRITE, chunk)) {
            copyByKernel(LEGACY, allocate(8), range.address() + range.chunkBytes() - 4, 8);

            assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"UNMAPPED", "NO_ACCESS", "READ_ONLY"})
    void aCopyFaultsOnAChunkThatItMayNotWrite(VirtualRange.Chunk chunk) {
        try (VirtualRange range = new VirtualRange(READ_WRITE, chunk)) {
            call(
                    "cuMemcpyHtoDAsync_v2",
                    range.address() + range.chunkBytes() - 4,
                    pinned(8).address(),
                    8,
                    LEGACY);

            assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
        }
    }

    @ParameterizedTest
    @CsvSource({"READ_WRITE, 3, 0", "READ_ONLY, 1, 0", "NO_ACCESS, 0, 0", "SECOND_DEVICE, 0, 1"})
    void eachChunkHasItsOwnAccessAndDevice(VirtualRange.Chunk chunk, long flags, long device) {
        DriverDouble.devices(2);
        try (VirtualRange range = new VirtualRange(READ_WRITE, chunk)) {
            long second = range.address() + range.chunkBytes();

            assertThat(written(out -> accessOf(second, out))).isEqualTo(flags);
            assertThat(attribute(DEVICE_ORDINAL, second)).isEqualTo(device);
        }
    }

    @Test
    void onlyAMappedChunkHasAccessFlags() {
        try (VirtualRange range = new VirtualRange(UNMAPPED)) {
            assertThat(accessOf(range.address(), words(0).address())).isEqualTo(INVALID_VALUE);
            assertThat(accessOf(allocate(8), words(0).address())).isEqualTo(INVALID_VALUE);
        }
    }

    @Test
    void aMappingEndsWholeAndBeforeItsReservation() {
        try (VirtualRange range = new VirtualRange(READ_WRITE)) {
            assertThat(status("cuMemUnmap", range.address(), range.chunkBytes() / 2))
                    .isEqualTo(INVALID_VALUE);
            assertThat(status("cuMemAddressFree", range.address(), range.chunkBytes()))
                    .isEqualTo(INVALID_VALUE);
            assertThat(status("cuMemFree_v2", range.address())).isEqualTo(INVALID_VALUE);
        }
    }

    @Test
    void unmappingUnderQueuedWorkIsAFault() {
        try (VirtualRange range = new VirtualRange(READ_WRITE)) {
            fill(LEGACY, range.address(), 1, 8);
        }

        assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
    }

    private int accessOf(long address, long out) {
        return status("cuMemGetAccess", out, arena.allocateFrom(JAVA_INT, 1, 0).address(), address);
    }
}
