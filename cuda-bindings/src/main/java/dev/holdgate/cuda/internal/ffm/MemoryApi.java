package dev.holdgate.cuda.internal.ffm;

import static dev.holdgate.cuda.internal.ffm.Library.C_CHAR;
import static dev.holdgate.cuda.internal.ffm.Library.C_INT;
import static dev.holdgate.cuda.internal.ffm.Library.C_LONG;
import static dev.holdgate.cuda.internal.ffm.Library.C_LONG_LONG;
import static dev.holdgate.cuda.internal.ffm.Library.C_POINTER;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Memory and copies. */
@SuppressWarnings("IdentifierName") // The names are those of cuda.h.
public final class MemoryApi {
    private MemoryApi() {}

    public static int CU_IPC_HANDLE_SIZE() {
        return 64;
    }

    public static int CU_MEMHOSTALLOC_DEVICEMAP() {
        return 2;
    }

    public static int CU_MEMORYTYPE_HOST() {
        return 1;
    }

    public static int CU_MEMORYTYPE_DEVICE() {
        return 2;
    }

    public static int CU_POINTER_ATTRIBUTE_CONTEXT() {
        return 1;
    }

    public static int CU_POINTER_ATTRIBUTE_MEMORY_TYPE() {
        return 2;
    }

    public static int CU_POINTER_ATTRIBUTE_DEVICE_POINTER() {
        return 3;
    }

    public static int CU_POINTER_ATTRIBUTE_IS_MANAGED() {
        return 8;
    }

    public static int CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL() {
        return 9;
    }

    public static int CU_POINTER_ATTRIBUTE_RANGE_START_ADDR() {
        return 11;
    }

    public static int CU_POINTER_ATTRIBUTE_RANGE_SIZE() {
        return 12;
    }

    public static int CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE() {
        return 17;
    }

    public static int CU_MEM_LOCATION_TYPE_DEVICE() {
        return 1;
    }

    public static int CU_MEM_ACCESS_FLAGS_PROT_READ() {
        return 1;
    }

    public static int CU_MEM_ACCESS_FLAGS_PROT_READWRITE() {
        return 3;
    }

    private static final class cuMemAlloc_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_LONG);
        static final MethodHandle HANDLE = Library.link("cuMemAlloc_v2", DESC);
    }

    public static int cuMemAlloc_v2(MemorySegment dptr, long bytesize) {
        try {
            return (int) cuMemAlloc_v2.HANDLE.invokeExact(dptr, bytesize);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemFree_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_LONG_LONG);
        static final MethodHandle HANDLE = Library.link("cuMemFree_v2", DESC);
    }

    public static int cuMemFree_v2(long dptr) {
        try {
            return (int) cuMemFree_v2.HANDLE.invokeExact(dptr);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemHostAlloc {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_LONG, C_INT);
        static final MethodHandle HANDLE = Library.link("cuMemHostAlloc", DESC);
    }

    public static int cuMemHostAlloc(MemorySegment pp, long bytesize, int Flags) {
        try {
            return (int) cuMemHostAlloc.HANDLE.invokeExact(pp, bytesize, Flags);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemHostGetDevicePointer_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER, C_INT);
        static final MethodHandle HANDLE = Library.link("cuMemHostGetDevicePointer_v2", DESC);
    }

    public static int cuMemHostGetDevicePointer_v2(MemorySegment pdptr, MemorySegment p, int Flags) {
        try {
            return (int) cuMemHostGetDevicePointer_v2.HANDLE.invokeExact(pdptr, p, Flags);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemFreeHost {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuMemFreeHost", DESC);
    }

    public static int cuMemFreeHost(MemorySegment p) {
        try {
            return (int) cuMemFreeHost.HANDLE.invokeExact(p);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemGetAddressRange_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER, C_LONG_LONG);
        static final MethodHandle HANDLE = Library.link("cuMemGetAddressRange_v2", DESC);
    }

    public static int cuMemGetAddressRange_v2(MemorySegment pbase, MemorySegment psize, long dptr) {
        try {
            return (int) cuMemGetAddressRange_v2.HANDLE.invokeExact(pbase, psize, dptr);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuPointerGetAttributes {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_INT, C_POINTER, C_POINTER, C_LONG_LONG);
        static final MethodHandle HANDLE = Library.link("cuPointerGetAttributes", DESC);
    }

    public static int cuPointerGetAttributes(
            int numAttributes, MemorySegment attributes, MemorySegment data, long ptr) {
        try {
            return (int) cuPointerGetAttributes.HANDLE.invokeExact(numAttributes, attributes, data, ptr);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemcpyHtoDAsync_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_LONG_LONG, C_POINTER, C_LONG, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuMemcpyHtoDAsync_v2", DESC);
    }

    public static int cuMemcpyHtoDAsync_v2(
            long dstDevice, MemorySegment srcHost, long ByteCount, MemorySegment hStream) {
        try {
            return (int) cuMemcpyHtoDAsync_v2.HANDLE.invokeExact(dstDevice, srcHost, ByteCount, hStream);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemcpyDtoHAsync_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_LONG_LONG, C_LONG, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuMemcpyDtoHAsync_v2", DESC);
    }

    public static int cuMemcpyDtoHAsync_v2(
            MemorySegment dstHost, long srcDevice, long ByteCount, MemorySegment hStream) {
        try {
            return (int) cuMemcpyDtoHAsync_v2.HANDLE.invokeExact(dstHost, srcDevice, ByteCount, hStream);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemsetD8Async {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_LONG_LONG, C_CHAR, C_LONG, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuMemsetD8Async", DESC);
    }

    public static int cuMemsetD8Async(long dstDevice, byte uc, long N, MemorySegment hStream) {
        try {
            return (int) cuMemsetD8Async.HANDLE.invokeExact(dstDevice, uc, N, hStream);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuIpcGetMemHandle {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_LONG_LONG);
        static final MethodHandle HANDLE = Library.link("cuIpcGetMemHandle", DESC);
    }

    public static int cuIpcGetMemHandle(MemorySegment pHandle, long dptr) {
        try {
            return (int) cuIpcGetMemHandle.HANDLE.invokeExact(pHandle, dptr);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemGetAccess {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER, C_LONG_LONG);
        static final MethodHandle HANDLE = Library.link("cuMemGetAccess", DESC);
    }

    public static int cuMemGetAccess(MemorySegment flags, MemorySegment location, long ptr) {
        try {
            return (int) cuMemGetAccess.HANDLE.invokeExact(flags, location, ptr);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemHostRegister_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_LONG, C_INT);
        static final MethodHandle HANDLE = Library.link("cuMemHostRegister_v2", DESC);
    }

    public static int cuMemHostRegister_v2(MemorySegment p, long bytesize, int Flags) {
        try {
            return (int) cuMemHostRegister_v2.HANDLE.invokeExact(p, bytesize, Flags);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuMemHostUnregister {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuMemHostUnregister", DESC);
    }

    public static int cuMemHostUnregister(MemorySegment p) {
        try {
            return (int) cuMemHostUnregister.HANDLE.invokeExact(p);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }
}
