package dev.holdgate.cuda.internal.driver;

import static dev.holdgate.cuda.internal.driver.CudaException.check;
import static dev.holdgate.cuda.internal.ffm.Library.C_INT;
import static dev.holdgate.cuda.internal.ffm.Library.C_POINTER;
import static dev.holdgate.cuda.internal.ffm.ModuleApi.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
import static dev.holdgate.cuda.internal.ffm.ModuleApi.cuFuncGetAttribute;
import static dev.holdgate.cuda.internal.ffm.ModuleApi.cuModuleGetFunction;
import static dev.holdgate.cuda.internal.ffm.ModuleApi.cuModuleLoadData;
import static dev.holdgate.cuda.internal.ffm.ModuleApi.cuModuleUnload;

import java.lang.foreign.MemorySegment;

/** PTX that the driver has compiled and loaded: what CUDA calls a module. */
public final class Program extends Resource {
    private final MemorySegment handle;

    public Program(Context context, String ptx) {
        super(context);
        this.handle = context.call(arena -> {
            MemorySegment out = arena.allocate(C_POINTER);
            check("cuModuleLoadData", cuModuleLoadData(out, arena.allocateFrom(ptx)));
            return out.get(C_POINTER, 0);
        });
    }

    /** Finds a kernel, whose blocks will have this many threads. Finding it loads it, which may wait for the GPU. */
    public Kernel kernel(String name, int threads) {
        return context.call(arena -> {
            MemorySegment out = arena.allocate(C_POINTER);
            check("cuModuleGetFunction", cuModuleGetFunction(out, handle, arena.allocateFrom(name)));
            MemorySegment function = out.get(C_POINTER, 0);
            MemorySegment localBytes = arena.allocate(C_INT);
            check("cuFuncGetAttribute", cuFuncGetAttribute(localBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES(), function));
            return new Kernel(context, function, threads, localBytes.get(C_INT, 0));
        });
    }

    @Override
    void release() {
        context.run("cuModuleUnload", _ -> cuModuleUnload(handle));
    }
}
