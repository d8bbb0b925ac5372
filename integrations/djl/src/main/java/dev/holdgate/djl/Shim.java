package dev.holdgate.djl;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Calls libtorch's stable C shim, the functions named {@code aoti_torch_*}. A tensor is the address of an {@code
 * at::Tensor}, which is also what DJL's handle is. Pointers travel as 64-bit words. Any thread may call.
 */
@SuppressWarnings("restricted")
final class Shim {
    private final SymbolLookup symbols;
    private final Map<String, MethodHandle> functions = new ConcurrentHashMap<>();

    Shim(SymbolLookup symbols) {
        this.symbols = symbols;
        // The newest function that every hold needs.
        var _ = find("call_dispatcher");
    }

    /** Returns the symbols of the libtorch in a directory. The process must have loaded that libtorch already. */
    static SymbolLookup symbolsIn(Path directory) {
        return Stream.of("torch_cpu", "torch_cuda")
                .map(name -> directory.resolve(System.mapLibraryName(name)))
                .filter(Files::exists)
                .map(library -> SymbolLookup.libraryLookup(library, Arena.global()))
                .reduce(SymbolLookup::or)
                .orElseThrow(() -> new IllegalStateException("there is no libtorch_cpu in " + directory));
    }

    /** Returns the number that this libtorch gives to a name such as {@code dtype_float32}. */
    int constant(String name) {
        return invoke(name);
    }

    /** Returns an {@code int32_t} property of a tensor, such as {@code dtype}. */
    int intOf(long tensor, String property) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_INT);
            call("get_" + property, tensor, result.address());
            return result.get(JAVA_INT, 0);
        }
    }

    /** Returns an {@code int64_t} or pointer property of a tensor, such as {@code dim}. */
    long longOf(long tensor, String property) {
        return word("get_" + property, tensor);
    }

    /** Returns a property that has a value for each dimension: {@code sizes} or {@code strides}. */
    long[] arrayOf(long tensor, String property) {
        return MemorySegment.ofAddress(longOf(tensor, property))
                .reinterpret(longOf(tensor, "dim") * Long.BYTES)
                .toArray(JAVA_LONG);
    }

    /** Returns a new tensor that shares the storage of another, from the same first element. */
    long newView(long tensor, long[] shape, long[] strides) {
        try (Arena arena = Arena.ofConfined()) {
            return word(
                    "_reinterpret_tensor",
                    tensor,
                    shape.length,
                    arena.allocateFrom(JAVA_LONG, shape).address(),
                    arena.allocateFrom(JAVA_LONG, strides).address(),
                    0);
        }
    }

    /** Returns the new tensor that an operator of one tensor gives, such as {@code aten::resolve_neg}. */
    long apply(String operator, long tensor) {
        try (Arena arena = Arena.ofConfined()) {
            // The dispatcher takes over the handle on its stack, and leaves the result's there.
            MemorySegment stack = arena.allocateFrom(JAVA_LONG, word("new_tensor_handle", tensor));
            call(
                    "call_dispatcher",
                    arena.allocateFrom(operator).address(),
                    arena.allocateFrom("").address(),
                    stack.address());
            return stack.get(JAVA_LONG, 0);
        }
    }

    void delete(long tensor) {
        call("delete_tensor_object", tensor);
    }

    /** Returns the CUDA stream that PyTorch uses for a device on the calling native thread. */
    long currentStream(int device) {
        return word("get_current_cuda_stream", device);
    }

    /** Calls a function whose last parameter points at its result. */
    private long word(String function, long... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            long[] all = Arrays.copyOf(arguments, arguments.length + 1);
            all[arguments.length] = result.address();
            call(function, all);
            return result.get(JAVA_LONG, 0);
        }
    }

    private void call(String function, long... arguments) {
        int status = invoke(function, arguments);
        if (status != 0) {
            throw new Failure("libtorch's aoti_torch_" + function + " failed with status " + status);
        }
    }

    /** Each argument is an integer or a pointer, which 64-bit calling conventions pass in a whole register. */
    private int invoke(String function, long... arguments) {
        MethodHandle handle = functions.computeIfAbsent(function, name -> bind(name, arguments.length));
        try {
            return (int) handle.invokeExact(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("libtorch's aoti_torch_" + function + " could not be called", e);
        }
    }

    private MethodHandle bind(String function, int parameters) {
        MemoryLayout[] words = Collections.nCopies(parameters, JAVA_LONG).toArray(MemoryLayout[]::new);
        return Linker.nativeLinker()
                .downcallHandle(find(function), FunctionDescriptor.of(JAVA_INT, words))
                .asSpreader(long[].class, parameters);
    }

    private MemorySegment find(String function) {
        return symbols.find("aoti_torch_" + function)
                .orElseThrow(() -> new IllegalStateException("this libtorch has no aoti_torch_" + function
                        + ": Holdgate needs the C shim of PyTorch 2.7 or later"));
    }

    /** A function returned an error. libtorch prints the reason on standard error, and gives only a status. */
    static final class Failure extends IllegalStateException {
        Failure(String message) {
            super(message);
        }
    }
}
