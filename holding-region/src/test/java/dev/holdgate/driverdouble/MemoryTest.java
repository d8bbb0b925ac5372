package dev.holdgate.driverdouble;

import static dev.holdgate.testing.DriverDouble.ILLEGAL_ADDRESS;
import static dev.holdgate.testing.DriverDouble.LAUNCH_TIMEOUT;
import static dev.holdgate.testing.DriverDouble.OUT_OF_MEMORY;
import static dev.holdgate.testing.Framework.call;
import static dev.holdgate.testing.Framework.status;
import static dev.holdgate.testing.Framework.written;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.holdgate.testing.DriverDouble;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryTest extends OnDouble {
    /** The operating system does the touching, since it reports a fault where the JVM would crash. */
    @Test
    @SuppressWarnings("restricted")
    void theHostCannotTouchADeviceAddress(@TempDir Path directory) throws IOException {
        ByteBuffer device = MemorySegment.ofAddress(allocate(8)).reinterpret(8).asByteBuffer();
        try (FileChannel file = FileChannel.open(directory.resolve("out"), CREATE, WRITE)) {
            assertThatIOException().isThrownBy(() -> file.write(device));
        }
    }

    @Test
    void newMemoryIsDirty() {
        assertThat(read(stream(), allocate(64), 64)).doesNotContain(0);
    }

    @Test
    void anAsynchronousCopyRefusesPageableMemory() {
        long pageable = arena.allocate(8).address();

        assertThat(status("cuMemcpyDtoHAsync_v2", pageable, allocate(8), 8, stream()))
                .isEqualTo(INVALID_VALUE);
        assertThat(status("cuMemcpyHtoDAsync_v2", allocate(8), pageable, 8, stream()))
                .isEqualTo(INVALID_VALUE);
    }

    @Test
    void aPointerQueryDescribesAnOrdinaryAllocation() {
        long address = allocate(100);

        assertThat(attribute(CONTEXT, address + 7)).isEqualTo(context);
        assertThat(attribute(RANGE_START, address + 7)).isEqualTo(address);
        assertThat(attribute(RANGE_SIZE, address + 7)).isEqualTo(100);
        assertThat(attribute(MAPPED, address + 7)).isOne();
        assertThat(attribute(MEMPOOL, address + 7)).isZero();
        assertThat(attribute(MAPPED, address + 100)).isZero();
    }

    @Test
    void aFreeWaitsForAllTheWorkOnTheDevice() {
        long address = written(out -> status("cuMemAlloc_v2", out, 8));
        long stream = stream();
        Runnable open = gate(stream);
        Pinned unrelated = marker(stream);
        DriverDouble.freeDeadline(Duration.ofMillis(20));

        assertThat(status("cuMemFree_v2", address)).isEqualTo(LAUNCH_TIMEOUT);
        assertThat(status("cuMemFreeHost", unrelated.address())).isEqualTo(LAUNCH_TIMEOUT);

        open.run();
        assertThat(status("cuMemFree_v2", address)).isZero();
        assertThat(unrelated.bytes()).containsOnly(1);
    }

    @Test
    void aResetDropsWorkThatHungAFree() {
        long address = written(out -> status("cuMemAlloc_v2", out, 8));
        gate(LEGACY);
        DriverDouble.freeDeadline(Duration.ZERO);
        assertThat(status("cuMemFree_v2", address)).isEqualTo(LAUNCH_TIMEOUT);

        DriverDouble.reset();

        assertThat(status("cuMemFree_v2", address)).isZero();
    }

    @Test
    void aUseAfterAFreeIsAFault() {
        long address = written(out -> status("cuMemAlloc_v2", out, 8));
        call("cuMemFree_v2", address);

        copyByKernel(LEGACY, allocate(8), address, 8);

        assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
    }

    @Test
    void anInjectedErrorThatDoesNotStickFailsOneCall() {
        DriverDouble.fail("cuMemAlloc_v2", OUT_OF_MEMORY);

        assertThat(status("cuMemAlloc_v2", words(0).address(), 1)).isEqualTo(OUT_OF_MEMORY);
        assertThat(allocate(1)).isNotZero();
    }

    @Test
    void bytesThatCrossAreCountedWhetherACopyOrAKernelMovesThem() {
        byte[] bytes = randomBytes(104);
        byte[] last = Arrays.copyOfRange(bytes, 100, 104);
        long address = allocate(104);
        call("cuMemcpyHtoD_v2", address, arena.allocateFrom(JAVA_BYTE, bytes).address(), 104);

        read(LEGACY, address, 100);
        assertThat(DriverDouble.bytesToHost()).isEqualTo(100);
        assertThat(DriverDouble.hasCrossed(Arrays.copyOf(bytes, 100))).isTrue();
        assertThat(DriverDouble.hasCrossed(last)).isFalse();

        copyByKernel(LEGACY, pinned(4).device(), address + 100, 4);
        assertThat(finish(LEGACY)).isZero();
        assertThat(DriverDouble.bytesToHost()).isEqualTo(104);
        assertThat(DriverDouble.hasCrossed(last)).isTrue();
        assertThat(DriverDouble.launches()).isOne();
    }
}
