package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.suite.Harness.CHANNEL;
import static dev.holdgate.region.suite.Harness.LIMITS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Producer;
import dev.holdgate.Registration;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.Mapping;
import dev.holdgate.region.suite.Harness;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.testing.DriverDouble;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("cuda")
class RegisteredBufferTest extends OnCuda {
    /** Four windows, so that a staging buffer is used twice. */
    private static final int SIZE = 12 * MIB + 5;

    private final ByteBuffer slab = ByteBuffer.allocateDirect(13 * MIB);
    private final ByteBuffer slice = slab.slice(1000, SIZE + 3).position(3);
    private final Intent intent = Intent.to("response").into(Destination.buffer(slice));

    @BeforeEach
    void start() {
        h.declare("response", new Declaration(Declaration.CALLER, null, null, null, null));
        h.start(LIMITS.capacityBytes(13 * MIB));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeOutputArrivesInASliceWhetherOrNotTheRegistrationIsClosed(boolean closed) {
        byte[] bytes = h.randomBytes(SIZE);
        Registration registration = h.egress().register(slab);
        if (closed) {
            registration.close();
        }

        Outcome.Released released = h.hold(bytes, intent).release().join().orElseThrow();

        registration.close();
        assertThat(released.offset()).hasValue(3);

        byte[] expected = new byte[slab.capacity()];
        System.arraycopy(bytes, 0, expected, 1003, SIZE);
        assertThat(slab.mismatch(ByteBuffer.wrap(expected))).isEqualTo(-1);
    }

    @Test
    @Tag("double")
    void theGpuWritesItItself() {
        byte[] bytes = h.randomBytes(SIZE);
        try (Registration _ = h.egress().register(slab)) {
            Held held = h.hold(bytes, intent);
            held.sourceReusable().join();
            DriverDouble.stall("check_pieces");
            DriverDouble.restartCounts();
            held.release();

            Harness.await(() -> DriverDouble.launches("check_pieces") == 3);
            assertThat(slice.position())
                    .as("while three windows wait for their check")
                    .isEqualTo(3);
            DriverDouble.fail("cuMemcpyDtoHAsync_v2", DriverDouble.LAUNCH_TIMEOUT);
            h.expectFault();
            DriverDouble.resume();

            // Through staging, a copy that fails would come before the buffer is claimed, and so be a denial.
            assertThat(held.release().join()).isInstanceOf(Outcome.InDoubt.class);
            Harness.await(() -> slice.position() == SIZE + 3);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 12 * MIB})
    void aPieceThatHasChangedIsNeverWritten(int offset) {
        long region = h.poolBase();
        byte[] bytes = h.randomBytes(SIZE);
        h.whileAuthorising(_ -> rig.write(region + offset, new byte[] {(byte) ~bytes[offset]}));

        try (Registration _ = h.egress().register(slab)) {
            assertThat(h.hold(bytes, intent).release().join())
                    .isInstanceOf(offset == 0 ? Outcome.Denied.class : Outcome.InDoubt.class);
        }

        byte[] expected = Arrays.copyOf(Arrays.copyOf(bytes, offset), SIZE);
        assertThat(slab.slice(1003, SIZE).mismatch(ByteBuffer.wrap(expected))).isEqualTo(-1);
    }

    @Test
    void aRegistrationMayCloseStraightAfterAHoldFromItsBuffer() {
        byte[] bytes = h.randomBytes(SMALL);
        Tensor tensor = Tensor.onHost(MemorySegment.ofBuffer(slab.put(0, bytes)).asSlice(0, SMALL), DType.U8, SMALL);
        Held held;

        try (Registration _ = h.egress().register(slab)) {
            held = h.egress().hold(tensor.after(new Producer.Stream(0)), CHANNEL);
        }

        h.assertArrives(held, bytes);
    }

    @Test
    void whatCannotBeRegisteredIsMisuseAndHarmsNothing() {
        try (Registration _ = h.egress().register(slab)) {
            for (ByteBuffer buffer :
                    List.of(slab, ByteBuffer.allocate(8), slab.asReadOnlyBuffer(), ByteBuffer.allocateDirect(0))) {
                assertThatIllegalArgumentException().isThrownBy(() -> h.egress().register(buffer));
            }
        }

        h.egress().register(slab).close();
    }

    @Test
    void closingTheControllerEndsItsRegistrations() {
        Registration registration = h.egress().register(slab);

        h.egress().close();

        long address = MemorySegment.ofBuffer(slab).address();
        Harness.await(() -> Mapping.of(rig.context, address).kind() == Mapping.Kind.UNKNOWN);
        registration.close();
        assertThatIllegalStateException()
                .isThrownBy(() -> h.egress().register(slab))
                .withMessageContaining("closed");
    }
}
