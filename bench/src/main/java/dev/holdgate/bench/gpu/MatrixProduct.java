package dev.holdgate.bench.gpu;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.holdgate.DType;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.stream.Stream;

/**
 * Queues a model's last layer with cuBLAS, in F32: it adds hidden states times weights to the logits. Both factors are zeros,
 * so the logits keep the shape of a real model's. The library and its handle last as long as the JVM.
 */
@SuppressWarnings("restricted")
final class MatrixProduct implements Runnable {
    private static final int WIDTH = 4096;
    private static final int NOT_TRANSPOSED = 0;

    private final SymbolLookup cublas = load();
    private final Runnable multiply;

    MatrixProduct(Output output) {
        int rows = (int) output.tensor().shape()[0];
        int columns = (int) output.tensor().shape()[1];
        MemorySegment weights = output.zeros(DType.F32, WIDTH, columns).memory();
        MemorySegment hidden = output.zeros(DType.F32, rows, WIDTH).memory();
        MemorySegment one = Arena.global().allocateFrom(ValueLayout.JAVA_FLOAT, 1);
        MemorySegment created = Arena.global().allocate(ADDRESS);
        bind("cublasCreate_v2", created).run();
        MemorySegment handle = created.get(ADDRESS, 0);
        bind("cublasSetStream_v2", handle, MemorySegment.ofAddress(output.stream()))
                .run();
        // To cuBLAS, whose matrices go by columns, each of these is its own transpose.
        multiply = bind(
                "cublasSgemm_v2",
                handle,
                NOT_TRANSPOSED,
                NOT_TRANSPOSED,
                columns,
                rows,
                WIDTH,
                one,
                weights,
                columns,
                hidden,
                WIDTH,
                one,
                output.tensor().memory(),
                columns);
    }

    private static SymbolLookup load() {
        String toolkit = System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda") + "/lib64/";
        List<String> names = List.of(toolkit + "libcublas.so", "libcublas.so.13", "libcublas.so.12");
        for (String name : names) {
            try {
                return SymbolLookup.libraryLookup(name, Arena.global());
            } catch (IllegalArgumentException _) {
                // The next may be there.
            }
        }
        throw new IllegalStateException("cuBLAS is needed, and none of " + names + " loads: set CUDA_HOME");
    }

    /** Takes integers and pointers. */
    private Runnable bind(String function, Object... arguments) {
        MemoryLayout[] layouts = Stream.of(arguments)
                .map(argument -> argument instanceof Integer ? JAVA_INT : ADDRESS)
                .toArray(MemoryLayout[]::new);
        MethodHandle call = MethodHandles.insertArguments(
                Linker.nativeLinker()
                        .downcallHandle(cublas.findOrThrow(function), FunctionDescriptor.of(JAVA_INT, layouts)),
                0,
                arguments);
        return () -> {
            int status;
            try {
                status = (int) call.invokeExact();
            } catch (Throwable e) {
                throw new IllegalStateException(function + " could not be called", e);
            }
            if (status != 0) {
                throw new IllegalStateException(function + " returned error " + status);
            }
        };
    }

    @Override
    public void run() {
        multiply.run();
    }
}
