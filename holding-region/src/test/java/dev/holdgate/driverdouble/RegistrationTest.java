package dev.holdgate.driverdouble;

import static dev.holdgate.testing.DriverDouble.ILLEGAL_ADDRESS;
import static dev.holdgate.testing.Framework.call;
import static dev.holdgate.testing.Framework.status;
import static dev.holdgate.testing.Framework.written;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.DriverDouble;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class RegistrationTest extends OnDouble {
    private static final int DEVICE_MAP = 2;
    private static final int READ_ONLY = 8;
    private static final int ALREADY_REGISTERED = 712;
    private static final int NOT_REGISTERED = 713;

    private final MemorySegment buffer = arena.allocate(64, 16);
    private final long host = buffer.address();

    @Test
    void memoryIsPinnedWhileItIsRegistered() {
        long source = allocate(64);
        fill(LEGACY, source, 7, 64);
        call("cuMemHostRegister_v2", host, 64, 0);

        call("cuMemcpyDtoHAsync_v2", host, source, 64, LEGACY);
        assertThat(finish(LEGACY)).isZero();
        assertThat(buffer.toArray(JAVA_BYTE)).containsOnly(7);
        assertThat(DriverDouble.bytesToHost()).isEqualTo(64);
        assertThat(attribute(MEMORY_TYPE, host + 1)).isOne();
        assertThat(status("cuMemcpyDtoHAsync_v2", host + 1, source, 64, LEGACY)).isEqualTo(INVALID_VALUE);

        call("cuMemHostUnregister", host);
        assertThat(attribute(MEMORY_TYPE, host)).isZero();
        assertThat(status("cuMemcpyDtoHAsync_v2", host, source, 64, LEGACY)).isEqualTo(INVALID_VALUE);
    }

    @Test
    void aRangeIsRegisteredOnceAndUnregisteredByItsStart() {
        call("cuMemHostRegister_v2", host + 16, 16, 0);

        assertThat(status("cuMemHostRegister_v2", host, 17, 0)).isEqualTo(ALREADY_REGISTERED);
        assertThat(status("cuMemHostRegister_v2", host + 31, 8, 0)).isEqualTo(ALREADY_REGISTERED);
        assertThat(status("cuMemHostUnregister", host + 17)).isEqualTo(INVALID_VALUE);
        assertThat(status("cuMemFreeHost", host + 16)).isEqualTo(INVALID_VALUE);
        assertThat(status("cuMemHostUnregister", host + 16)).isZero();
        assertThat(status("cuMemHostUnregister", host + 16)).isEqualTo(NOT_REGISTERED);
    }

    @Test
    void unregisteringUnderAQueuedCopyIsAFault() {
        call("cuMemHostRegister_v2", host, 64, 0);
        call("cuMemcpyDtoHAsync_v2", host, allocate(64), 64, LEGACY);

        call("cuMemHostUnregister", host);

        assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
        assertThat(buffer.toArray(JAVA_BYTE)).containsOnly(0);
    }

    @Test
    void onlyMappedMemoryHasADeviceAddressWhichKeepsItsAlignment() {
        call("cuMemHostRegister_v2", host, 16, 0);
        call("cuMemHostRegister_v2", host + 19, 16, DEVICE_MAP);

        assertThat(status("cuMemHostGetDevicePointer_v2", words(0).address(), host, 0))
                .isEqualTo(INVALID_VALUE);
        assertThat(written(out -> status("cuMemHostGetDevicePointer_v2", out, host + 19, 0)) % 16)
                .isEqualTo(3);

        call("cuMemHostUnregister", host);
        call("cuMemHostUnregister", host + 19);
    }

    @Test
    void aCopyIntoMemoryThatIsRegisteredForReadingIsAFault() {
        call("cuMemHostRegister_v2", host, 64, READ_ONLY);

        call("cuMemcpyDtoHAsync_v2", host, allocate(64), 64, LEGACY);

        assertThat(finish(LEGACY)).isEqualTo(ILLEGAL_ADDRESS);
        DriverDouble.reset();
        call("cuMemHostUnregister", host);
    }
}
