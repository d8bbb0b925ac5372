package dev.holdgate.djl;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.engine.Engine;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.pytorch.engine.PtNDArray;
import ai.djl.pytorch.engine.PtNDManager;
import ai.djl.pytorch.jni.LibUtils;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;

/** Makes the tensors that DJL's API cannot, and looks inside them. */
@SuppressWarnings("restricted")
final class Torch {
    private static final Engine ENGINE = Engine.getEngine("PyTorch");
    static final SymbolLookup SYMBOLS = Shim.symbolsIn(Path.of(LibUtils.getLibtorchPath()));
    static final Shim SHIM = new Shim(SYMBOLS);

    private Torch() {}

    static NDManager newManager() {
        return ENGINE.newBaseManager();
    }

    static long handle(NDArray array) {
        return ((PtNDArray) array).getHandle();
    }

    /** Applies an operator whose further arguments are integers. */
    static NDArray apply(String operator, NDArray array, long... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment stack = arena.allocate(JAVA_LONG, 1L + arguments.length);
            MemorySegment.copy(arguments, 0, stack, JAVA_LONG, Long.BYTES, arguments.length);
            call("new_tensor_handle", handle(array), stack.address());
            call(
                    "call_dispatcher",
                    arena.allocateFrom(operator).address(),
                    arena.allocateFrom("").address(),
                    stack.address());
            return new PtNDArray((PtNDManager) array.getManager(), stack.get(JAVA_LONG, 0));
        }
    }

    /** Returns the same bytes under another of the shim's types, such as {@code uint16}. */
    static NDArray viewAs(String dtype, NDArray array) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            call("view_dtype", handle(array), SHIM.constant("dtype_" + dtype), result.address());
            return new PtNDArray((PtNDManager) array.getManager(), result.get(JAVA_LONG, 0));
        }
    }

    /** Returns a scalar on the device that has shapes and no data. */
    static NDArray onMetaDevice(NDManager manager) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            int meta = SHIM.constant("device_type_meta");
            call("empty_strided", 0, 0, 0, SHIM.constant("dtype_float32"), meta, 0, result.address());
            return new PtNDArray((PtNDManager) manager, result.get(JAVA_LONG, 0));
        }
    }

    /** Returns the address of the array's {@code TensorImpl}. */
    static long implementation(NDArray array) {
        return wordAt(handle(array));
    }

    /** Returns the address of the array's {@code StorageImpl}, which follows the table and the two counts. */
    static long storage(NDArray array) {
        return wordAt(implementation(array) + 16);
    }

    /** Returns the count of a {@code c10::intrusive_ptr_target}, which follows its table of virtual functions. */
    static int references(long target) {
        return MemorySegment.ofAddress(target).reinterpret(12).get(JAVA_INT, 8);
    }

    private static long wordAt(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Long.BYTES).get(JAVA_LONG, 0);
    }

    private static void call(String function, long... arguments) {
        assertThat((int) Native.call(SYMBOLS, "aoti_torch_" + function, arguments))
                .as(function)
                .isZero();
    }
}
