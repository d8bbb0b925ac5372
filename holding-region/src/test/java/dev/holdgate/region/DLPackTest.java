package dev.holdgate.region;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Structs that no framework should export, and the deleter of each. Real exporters are tested with DJL. */
@SuppressWarnings("restricted")
class DLPackTest {
    private final Arena arena = Arena.ofAuto();
    private final List<Long> deleted = new ArrayList<>();

    /** Lays out a {@code DLManagedTensorVersioned} for a 2 by 3 matrix of F32 on the CPU, by dlpack.h's offsets. */
    private MemorySegment matrix() throws ReflectiveOperationException {
        MethodHandle record = MethodHandles.lookup()
                .findVirtual(List.class, "add", MethodType.methodType(boolean.class, Object.class))
                .bindTo(deleted)
                .asType(MethodType.methodType(void.class, long.class));
        MemorySegment struct = arena.allocate(80, 8);
        struct.set(JAVA_INT, 0, 1);
        struct.set(
                ValueLayout.ADDRESS,
                16,
                Linker.nativeLinker().upcallStub(record, FunctionDescriptor.ofVoid(JAVA_LONG), arena));
        struct.set(ValueLayout.ADDRESS, 32, arena.allocate(32));
        struct.set(JAVA_INT, 40, 1);
        struct.set(JAVA_INT, 48, 2);
        struct.set(JAVA_INT, 52, 1 << 16 | 32 << 8 | 2);
        struct.set(ValueLayout.ADDRESS, 56, arena.allocateFrom(JAVA_LONG, 2, 3));
        struct.set(JAVA_LONG, 72, 8);
        return struct;
    }

    @Test
    void theDeviceAndTheOffsetAreReadFromTheStruct() throws Exception {
        MemorySegment struct = matrix();
        struct.set(JAVA_INT, 40, 2);
        struct.set(JAVA_INT, 44, 3);

        try (ManagedTensor output = ManagedTensor.fromDLPack(struct.address(), new Producer.Stream(7))) {
            Tensor tensor = output.tensor();
            assertThat(tensor).hasToString("F32[2, 3]");
            assertThat(tensor.isOnDevice()).isTrue();
            assertThat(tensor.owner().gpu()).hasValue(3);
            assertThat(tensor.memory().address()).isEqualTo(struct.get(JAVA_LONG, 32) + 8);
            assertThat(tensor.producer()).isEqualTo(new Producer.Stream(7));
            assertThat(deleted).isEmpty();
        }

        assertThat(deleted).containsExactly(struct.address());
    }

    @ParameterizedTest
    @CsvSource({
        "0, 2, not version 2",
        "40, 10, device type 10",
        "48, -1, not -1",
        "48, 65, not 65",
        "52, 0x42002, in 4 lanes",
        "52, 0x10808, type 8",
        "52, 0x18005, 128 bits"
    })
    void whatCannotBeHeldIsNamedAndDeletedOnce(int offset, int value, String cause) throws Exception {
        MemorySegment struct = matrix();
        struct.set(JAVA_INT, offset, value);

        assertRefusedAndDeleted(struct, cause);
    }

    @ParameterizedTest
    @CsvSource({"-3, 1, negative stride", "9223372036854775807, 1, too large"})
    void soAreStridesThatCannotBeFollowed(long first, long second, String cause) throws Exception {
        MemorySegment struct = matrix();
        struct.set(ValueLayout.ADDRESS, 64, arena.allocateFrom(JAVA_LONG, first, second));

        assertRefusedAndDeleted(struct, cause);
    }

    @ParameterizedTest
    @CsvSource({"32, data is null", "56, shape is null"})
    void andNullPointers(int offset, String cause) throws Exception {
        MemorySegment struct = matrix();
        struct.set(JAVA_LONG, offset, 0);

        assertRefusedAndDeleted(struct, cause);
    }

    @Test
    void aTensorNeedHaveNoDeleter() throws Exception {
        MemorySegment struct = matrix();
        struct.set(JAVA_LONG, 16, 0);

        ManagedTensor.fromDLPack(struct.address(), Producer.FINISHED).close();

        assertThat(deleted).isEmpty();
    }

    private void assertRefusedAndDeleted(MemorySegment struct, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ManagedTensor.fromDLPack(struct.address(), Producer.FINISHED))
                .withMessageContaining(cause);
        assertThat(deleted).containsExactly(struct.address());
    }
}
