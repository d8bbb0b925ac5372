package dev.holdgate.region;

import static dev.holdgate.region.suite.Expected.assertRefused;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static dev.holdgate.region.suite.Harness.LIMITS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdgate.Backend;
import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Landing;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.region.suite.BackendSuite;
import dev.holdgate.region.suite.Harness;
import dev.holdgate.region.suite.Rig;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuBackendTest extends BackendSuite {
    @Override
    protected Rig openRig() {
        return new HostRig() {
            @Override
            public Backend backend(PoolLimits limits) {
                return Backends.cpu(limits);
            }

            @Override
            public Custody custody() {
                return Custody.HOST;
            }

            @Override
            public Tensor tensorAt(long address, Producer producer, DType dtype, long... shape) {
                return Tensor.onHost(at(address, dtype.sizeBytes(shape)), dtype, shape)
                        .after(producer);
            }

            @Override
            public Tensor viewAt(long address, DType dtype, long[] shape, long[] strides) {
                return Tensor.onHost(at(address, 1L << 40), dtype, shape, strides);
            }
        };
    }

    @Test
    void gpuAddressesStreamsAndEventsAreMisuse() {
        Harness h = harness();
        Landing slot = h.reserve(SMALL, CHANNEL);
        for (Tensor tensor : List.of(
                Tensor.onDevice(slot.address(), DType.U8, 1).after(Producer.FINISHED),
                Tensor.onHost(slot.memory(), DType.U8, SMALL).after(new Producer.Stream(0)),
                Tensor.onHost(slot.memory(), DType.U8, SMALL).after(new Producer.Event(7)))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> h.egress().hold(tensor, CHANNEL))
                    .withMessageContaining("Backends.cuda");
            assertThatIllegalArgumentException().isThrownBy(() -> slot.hold(tensor));
        }
        assertThatIllegalArgumentException().isThrownBy(() -> slot.cancel(new Producer.Stream(0)));
        slot.cancel(Producer.FINISHED);
        h.assertNothingLeft();
    }

    @Test
    void aRuntimeCanWriteToASlotAsHostMemory() {
        Harness h = harness();
        byte[] bytes = h.randomBytes(SMALL);
        Landing slot = h.reserve(SMALL, CHANNEL);

        MemorySegment memory = slot.memory().copyFrom(MemorySegment.ofArray(bytes));

        h.assertArrives(slot.hold(Tensor.onHost(memory, DType.U8, SMALL)), bytes);
        h.egress().close();
        assertThat(memory.scope().isAlive()).as("the pool after its close").isFalse();
    }

    @Test
    void aMappedFileThatIsCutShortIsADenial(@TempDir Path directory) throws IOException {
        Harness h = harness();
        Path file = Files.write(directory.resolve("tensor"), h.randomBytes(LARGE));
        try (Arena arena = Arena.ofConfined();
                FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MemorySegment mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, LARGE, arena);
            channel.truncate(SMALL);

            Held held = h.egress().hold(Tensor.onHost(mapped, DType.U8, LARGE), CHANNEL);

            assertRefused(held.release().join(), "region:source");
        }
        h.assertNothingLeft();
    }

    @Test
    void aPoolThatTheHostCannotGiveIsNamed() {
        assertThatIllegalStateException()
                .isThrownBy(() -> harness().start(LIMITS.capacityBytes(1L << 48)))
                .withMessageContaining("capacityBytes");
    }
}
