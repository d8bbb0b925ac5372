package dev.holdgate.testing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;

/** Calls the CUDA driver as the host's own framework would, around Holdgate's bindings. Every argument is a word. */
@SuppressWarnings("restricted")
public final class Framework {
    private static final Map<String, MethodHandle> LINKED = new ConcurrentHashMap<>();

    private Framework() {}

    /** Puts at least one byte in new device memory, and returns its address. It lasts as long as the process. */
    public static long upload(byte[] bytes) {
        assertThat(status("cuInit", 0)).isZero();
        written(out -> status("cuDevicePrimaryCtxRetain", out, 0));
        long address = inContext(() -> written(out -> status("cuMemAlloc_v2", out, bytes.length)));
        try (Arena arena = Arena.ofConfined()) {
            call(
                    "cuMemcpyHtoD_v2",
                    address,
                    arena.allocateFrom(JAVA_BYTE, bytes).address(),
                    bytes.length);
        }
        call("cuStreamSynchronize", 0);
        return address;
    }

    /** Allocates from the pool of device 0, in the order of a stream. */
    public static long allocateAsync(long sizeBytes, long stream) {
        return inContext(() -> written(out -> status("cuMemAllocAsync", out, sizeBytes, stream)));
    }

    public static void freeAsync(long address, long stream) {
        call("cuMemFreeAsync", address, stream);
    }

    /** Calls any function of the library, and returns its whole result register. */
    public static long invoke(String function, long... arguments) {
        MethodHandle handle = LINKED.computeIfAbsent(
                function,
                _ -> Linker.nativeLinker()
                        .downcallHandle(
                                SymbolLookup.libraryLookup("libcuda.so.1", Arena.global())
                                        .findOrThrow(function),
                                FunctionDescriptor.of(
                                        JAVA_LONG,
                                        Collections.nCopies(arguments.length, JAVA_LONG)
                                                .toArray(MemoryLayout[]::new))));
        try {
            return (long)
                    handle.invokeWithArguments(Arrays.stream(arguments).boxed().toList());
        } catch (Throwable e) {
            throw new IllegalStateException(function, e);
        }
    }

    public static int status(String function, long... arguments) {
        return (int) invoke(function, arguments);
    }

    /** Calls a function that must succeed, in the primary context. */
    public static void call(String function, long... arguments) {
        assertThat(inContext(() -> status(function, arguments))).as(function).isZero();
    }

    /** Returns the word that a call writes through the pointer that it is given. */
    public static long written(LongUnaryOperator call) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            assertThat(call.applyAsLong(out.address())).isZero();
            return out.get(JAVA_LONG, 0);
        }
    }

    public static <T> T inContext(Supplier<T> calls) {
        return inContext(0, calls);
    }

    /** On a GPU, what the calls create outlasts them only if something else retains the device's primary context. */
    public static <T> T inContext(int device, Supplier<T> calls) {
        long context = written(out -> status("cuDevicePrimaryCtxRetain", out, device));
        assertThat(status("cuCtxPushCurrent_v2", context)).isZero();
        try {
            return calls.get();
        } finally {
            written(out -> status("cuCtxPopCurrent_v2", out));
            status("cuDevicePrimaryCtxRelease_v2", device);
        }
    }
}
