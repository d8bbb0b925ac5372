package dev.holdgate.cuda.internal.driver;

import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_ERROR_CAPTURED_EVENT;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_ERROR_INVALID_CONTEXT;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_ERROR_INVALID_HANDLE;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_ERROR_INVALID_VALUE;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_ERROR_NOT_FOUND;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_ERROR_NOT_READY;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_ERROR_OUT_OF_MEMORY;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CUDA_SUCCESS;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuGetErrorName;
import static dev.holdgate.cuda.internal.ffm.Library.C_POINTER;

import dev.holdgate.cuda.internal.ffm.Library;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A driver function that did not succeed. */
public final class CudaException extends IllegalStateException {
    private final String function;
    private final int code;

    private CudaException(String function, int code) {
        super(function + " failed with " + nameOf(code) + " (" + code + ")");
        this.function = function;
        this.code = code;
    }

    public String function() {
        return function;
    }

    /** Returns the {@code CUresult}. */
    public int code() {
        return code;
    }

    /** Returns whether the driver only turned down an address or a handle, and so the context is none the worse. */
    public boolean isBadArgument() {
        return code == CUDA_ERROR_INVALID_VALUE()
                || code == CUDA_ERROR_INVALID_CONTEXT()
                || code == CUDA_ERROR_INVALID_HANDLE()
                || code == CUDA_ERROR_NOT_FOUND()
                || code == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED()
                || (code >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED() && code <= CUDA_ERROR_CAPTURED_EVENT());
    }

    public boolean isOutOfMemory() {
        return code == CUDA_ERROR_OUT_OF_MEMORY();
    }

    static void check(String function, int status) {
        if (status != CUDA_SUCCESS()) {
            throw new CudaException(function, status);
        }
    }

    /** Checks a query, and returns whether its work has finished. */
    static boolean checkReady(String function, int status) {
        if (status == CUDA_ERROR_NOT_READY()) {
            return false;
        }
        check(function, status);
        return true;
    }

    private static String nameOf(int code) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(C_POINTER);
            return cuGetErrorName(code, name) == CUDA_SUCCESS()
                    ? Library.string(name.get(C_POINTER, 0))
                    : "an unknown error";
        }
    }
}
