package dev.holdgate.djl;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.region.ManagedTensor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibtorchTest {
    private static final int GPU = 3;

    private final NDManager manager = Torch.newManager();

    @AfterEach
    void close() {
        manager.close();
    }

    /** Returns the real libtorch, but for three functions that place every tensor on a GPU with this stream. */
    private static Libtorch onGpu(long stream) {
        return replacing(Map.of(
                "aoti_torch_get_device_type", answering(Torch.SHIM.constant("device_type_cuda")),
                "aoti_torch_get_device_index", answering(GPU),
                "aoti_torch_get_current_cuda_stream",
                        Native.function(2, arguments -> {
                            Native.at(arguments[1], Long.BYTES).set(JAVA_LONG, 0, stream);
                            return arguments[0] == GPU ? 0 : 1;
                        })));
    }

    private static Libtorch replacing(Map<String, MemorySegment> replaced) {
        SymbolLookup first = name -> Optional.ofNullable(replaced.get(name));
        return new Libtorch(new Shim(first.or(Torch.SYMBOLS)));
    }

    private static MemorySegment answering(int value) {
        return Native.function(2, arguments -> {
            Native.at(arguments[1], Integer.BYTES).set(JAVA_INT, 0, value);
            return 0;
        });
    }

    private Producer producerOnVirtualThread(long stream) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            try (ManagedTensor borrowed = onGpu(stream).borrow(manager.arange(2f))) {
                                return borrowed.tensor().producer();
                            }
                        },
                        Thread::startVirtualThread)
                .join();
    }

    @Test
    void aViewIsBorrowedWhereItLies() {
        NDArray whole = manager.arange(24f).reshape(2, 3, 4);
        long start = Torch.SHIM.longOf(Torch.handle(whole), "data_ptr");

        try (ManagedTensor borrowed = Libtorch.of(whole).borrow(whole.get(":, -1"))) {
            assertThat(borrowed.tensor().memory().address()).isEqualTo(start + 8 * Float.BYTES);
            assertThat(borrowed.tensor().memory().byteSize()).isEqualTo(16 * Float.BYTES);
        }
    }

    @Test
    void theStorageIsKeptThroughSetAndCloseAndDroppedOnce() {
        NDArray array = manager.arange(4f);
        NDArray witness = array.reshape(2, 2).stopGradient();
        long storage = Torch.storage(witness);
        ManagedTensor borrowed = Libtorch.of(array).borrow(array);
        array.set(new float[4]);
        array.close();
        int whileBorrowed = Torch.references(storage);

        assertThat(borrowed.tensor().memory().toArray(JAVA_FLOAT)).containsExactly(0, 1, 2, 3);
        borrowed.close();
        borrowed.close();
        assertThat(Torch.references(storage)).isEqualTo(whileBorrowed - 1);
    }

    @Test
    void aViewThatReachesPastItsStorageIsRefused() {
        NDArray array = manager.arange(8f);
        Libtorch shrunk = replacing(Map.of("aoti_torch_get_storage_size", Native.function(2, arguments -> {
            Native.at(arguments[1], Long.BYTES).set(JAVA_LONG, 0, 7 * Float.BYTES);
            return 0;
        })));

        shrunk.borrow(array.get("4:7")).close();
        assertThatThrownBy(() -> shrunk.borrow(array.get("3::2"))).hasMessageContaining("past its storage");
    }

    @Test
    void aGpuTensorHasItsDeviceAndThatDevicesCurrentStream() {
        NDArray view = manager.arange(24f).reshape(2, 3, 4).get(":, -1");

        try (ManagedTensor borrowed = onGpu(0x7f00).borrow(view)) {
            Tensor tensor = borrowed.tensor();
            assertThat(tensor.isOnDevice()).isTrue();
            assertThat(tensor.owner().gpu()).hasValue(GPU);
            assertThat(tensor.producer()).isEqualTo(new Producer.Stream(0x7f00));
            assertThat(tensor.memory().address()).isEqualTo(Torch.SHIM.longOf(Torch.handle(view), "data_ptr"));
            assertThat(tensor.extentBytes()).isEqualTo(16 * Float.BYTES);
        }
    }

    @Test
    void aVirtualThreadMayUseOnlyTheDefaultStream() {
        assertThat(producerOnVirtualThread(0)).isEqualTo(new Producer.Stream(0));
        assertThatThrownBy(() -> producerOnVirtualThread(0x7f00)).hasMessageContaining("on a platform thread");
    }

    @Test
    void aGpuTensorIsRefusedWhileDjlUsesStreamsThatItDoesNotName() {
        NDArray array = manager.arange(2f);
        int references = Torch.references(Torch.storage(array));
        System.setProperty(Libtorch.POOLED_STREAMS, "true");
        try {
            assertThatIllegalStateException()
                    .isThrownBy(() -> onGpu(0).borrow(array))
                    .withMessageContaining("enable_cuda_stream");
        } finally {
            System.clearProperty(Libtorch.POOLED_STREAMS);
        }
        assertThat(Torch.references(Torch.storage(array))).isEqualTo(references);
    }

    @Test
    void aLibtorchWithoutTheShimIsRefusedByName(@TempDir Path empty) {
        assertThatIllegalStateException()
                .isThrownBy(() -> new Shim(_ -> Optional.empty()))
                .withMessageContaining("PyTorch 2.7 or later");
        assertThatIllegalStateException()
                .isThrownBy(() -> Shim.symbolsIn(empty))
                .withMessageContaining("no libtorch_cpu");
    }
}
