package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.suite.Harness.CHANNEL;
import static dev.holdgate.region.suite.Harness.LIMITS;
import static dev.holdgate.testing.VirtualRange.Chunk.READ_ONLY;
import static dev.holdgate.testing.VirtualRange.Chunk.READ_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.DeviceMemory;
import dev.holdgate.cuda.internal.driver.Driver;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.region.ManagedTensor;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.Framework;
import dev.holdgate.testing.VirtualRange;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Memory that is mapped chunk by chunk, as PyTorch's expandable segments are, and memory of a second GPU. */
@Tag("cuda")
class VirtualMemoryTest extends OnCuda {
    @Test
    void aTensorMaySpanSeveralChunks() {
        h.start(LIMITS.capacityBytes(8 * MIB));
        try (VirtualRange range = new VirtualRange(READ_WRITE, READ_WRITE, READ_WRITE)) {
            byte[] bytes = h.randomBytes((int) range.chunkBytes() + SMALL);
            long address = range.address() + range.chunkBytes() - 100;
            rig.write(address, bytes);

            for (Producer producer : List.of(Producer.FINISHED, new Producer.Stream(0))) {
                Held held = h.egress().hold(rig.tensorAt(address, producer, DType.U8, bytes.length), CHANNEL);

                assertThat(held.custody()).isEqualTo(Custody.DEVICE);
                h.assertArrives(held, bytes);
            }
        }
    }

    @Test
    void aChunkNeedOnlyBeReadable() {
        try (VirtualRange range = new VirtualRange(READ_WRITE, READ_ONLY)) {
            Tensor tensor = across(range);

            h.assertArrives(
                    h.egress().hold(tensor, CHANNEL), rig.read(tensor.memory().address(), SMALL));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"NO_ACCESS", "UNMAPPED"})
    void aChunkThatKernelsCouldNotReadIsMisuse(VirtualRange.Chunk chunk) {
        try (VirtualRange range = new VirtualRange(READ_WRITE, chunk)) {
            assertMisuse(across(range), "ends after 100");
            assertMisuse(
                    rig.viewAt(range.address(), DType.U8, new long[] {2}, new long[] {range.chunkBytes()}),
                    "ends after");
            assertMisuse(rig.tensorAt(range.address() + range.chunkBytes(), Producer.FINISHED, DType.U8, 1), "is not");
        }
    }

    @Test
    void aTensorEndsWithItsRange() {
        try (VirtualRange range = new VirtualRange(READ_WRITE)) {
            assertMisuse(across(range), "ends after 100");
        }
    }

    @Test
    @Tag("double")
    void whatBelongsToASecondGpuIsMisuseAndHarmsNothing() {
        DriverDouble.devices(2);
        h.egress();
        try (Context second = Driver.load().primaryContext(1);
                DeviceMemory memory = new DeviceMemory(second, SMALL);
                Stream stream = new Stream(second, false);
                VirtualRange range = new VirtualRange(READ_WRITE, VirtualRange.Chunk.SECOND_DEVICE)) {
            assertMisuse(rig.tensorAt(memory.address(), Producer.FINISHED, DType.U8, SMALL), "CUDA device 0");
            assertMisuse(across(range), "ends after 100");
            assertMisuse(h.source(new byte[8]).after(new Producer.Stream(stream.handle())), "CUDA device 0");
        }

        h.assertArrives(h.hold(new byte[8], CHANNEL), new byte[8]);
    }

    /** PyTorch gives 0 for any GPU's default stream, whichever is the thread's current one. */
    @Test
    @Tag("double")
    void aFrameworkThatNamesItsGpuMeansThatGpusDefaultStream() {
        DriverDouble.devices(2);
        h.egress();
        byte[] bytes = h.randomBytes(SMALL);

        try (ManagedTensor output = rig.lend(h.upload(bytes), SMALL, () -> {})) {
            h.assertArrives(
                    Framework.inContext(
                            1, () -> h.egress().hold(output.tensor().after(new Producer.Stream(0)), CHANNEL)),
                    bytes);
        }
    }

    private Tensor across(VirtualRange range) {
        return rig.tensorAt(range.address() + range.chunkBytes() - 100, Producer.FINISHED, DType.U8, SMALL);
    }

    private void assertMisuse(Tensor tensor, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> h.egress().hold(tensor, CHANNEL))
                .withMessageContaining(cause);
    }
}
