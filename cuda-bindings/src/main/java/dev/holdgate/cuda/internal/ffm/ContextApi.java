package dev.holdgate.cuda.internal.ffm;

import static dev.holdgate.cuda.internal.ffm.Library.C_INT;
import static dev.holdgate.cuda.internal.ffm.Library.C_POINTER;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The driver, its devices and their contexts. */
@SuppressWarnings("IdentifierName") // The names are those of cuda.h.
public final class ContextApi {
    private ContextApi() {}

    public static int CUDA_SUCCESS() {
        return 0;
    }

    public static int CUDA_ERROR_INVALID_VALUE() {
        return 1;
    }

    public static int CUDA_ERROR_INVALID_CONTEXT() {
        return 201;
    }

    public static int CUDA_ERROR_INVALID_HANDLE() {
        return 400;
    }

    public static int CUDA_ERROR_NOT_FOUND() {
        return 500;
    }

    public static int CUDA_ERROR_NOT_READY() {
        return 600;
    }

    public static int CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED() {
        return 900;
    }

    public static int CUDA_ERROR_CAPTURED_EVENT() {
        return 907;
    }

    public static int CU_STREAM_CAPTURE_MODE_RELAXED() {
        return 2;
    }

    public static int CUDA_ERROR_OUT_OF_MEMORY() {
        return 2;
    }

    public static int CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED() {
        return 712;
    }

    private static final class cuInit {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_INT);
        static final MethodHandle HANDLE = Library.link("cuInit", DESC);
    }

    public static int cuInit(int Flags) {
        try {
            return (int) cuInit.HANDLE.invokeExact(Flags);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuDriverGetVersion {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuDriverGetVersion", DESC);
    }

    public static int cuDriverGetVersion(MemorySegment driverVersion) {
        try {
            return (int) cuDriverGetVersion.HANDLE.invokeExact(driverVersion);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuGetErrorName {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuGetErrorName", DESC);
    }

    public static int cuGetErrorName(int error, MemorySegment pStr) {
        try {
            return (int) cuGetErrorName.HANDLE.invokeExact(error, pStr);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuDeviceGetCount {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuDeviceGetCount", DESC);
    }

    public static int cuDeviceGetCount(MemorySegment count) {
        try {
            return (int) cuDeviceGetCount.HANDLE.invokeExact(count);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuDeviceGet {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_INT);
        static final MethodHandle HANDLE = Library.link("cuDeviceGet", DESC);
    }

    public static int cuDeviceGet(MemorySegment device, int ordinal) {
        try {
            return (int) cuDeviceGet.HANDLE.invokeExact(device, ordinal);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuDeviceGetName {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_INT, C_INT);
        static final MethodHandle HANDLE = Library.link("cuDeviceGetName", DESC);
    }

    public static int cuDeviceGetName(MemorySegment name, int len, int dev) {
        try {
            return (int) cuDeviceGetName.HANDLE.invokeExact(name, len, dev);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuDevicePrimaryCtxRetain {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_INT);
        static final MethodHandle HANDLE = Library.link("cuDevicePrimaryCtxRetain", DESC);
    }

    public static int cuDevicePrimaryCtxRetain(MemorySegment pctx, int dev) {
        try {
            return (int) cuDevicePrimaryCtxRetain.HANDLE.invokeExact(pctx, dev);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuDevicePrimaryCtxRelease_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_INT);
        static final MethodHandle HANDLE = Library.link("cuDevicePrimaryCtxRelease_v2", DESC);
    }

    public static int cuDevicePrimaryCtxRelease_v2(int dev) {
        try {
            return (int) cuDevicePrimaryCtxRelease_v2.HANDLE.invokeExact(dev);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuCtxGetCurrent {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuCtxGetCurrent", DESC);
    }

    public static int cuCtxGetCurrent(MemorySegment pctx) {
        try {
            return (int) cuCtxGetCurrent.HANDLE.invokeExact(pctx);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuCtxPushCurrent_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuCtxPushCurrent_v2", DESC);
    }

    public static int cuCtxPushCurrent_v2(MemorySegment ctx) {
        try {
            return (int) cuCtxPushCurrent_v2.HANDLE.invokeExact(ctx);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuCtxPopCurrent_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuCtxPopCurrent_v2", DESC);
    }

    public static int cuCtxPopCurrent_v2(MemorySegment pctx) {
        try {
            return (int) cuCtxPopCurrent_v2.HANDLE.invokeExact(pctx);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuThreadExchangeStreamCaptureMode {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuThreadExchangeStreamCaptureMode", DESC);
    }

    public static int cuThreadExchangeStreamCaptureMode(MemorySegment mode) {
        try {
            return (int) cuThreadExchangeStreamCaptureMode.HANDLE.invokeExact(mode);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }
}
