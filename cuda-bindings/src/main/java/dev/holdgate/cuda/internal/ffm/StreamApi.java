package dev.holdgate.cuda.internal.ffm;

import static dev.holdgate.cuda.internal.ffm.Library.C_INT;
import static dev.holdgate.cuda.internal.ffm.Library.C_POINTER;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Streams and events. */
@SuppressWarnings("IdentifierName") // The names are those of cuda.h.
public final class StreamApi {
    private StreamApi() {}

    public static int CU_STREAM_NON_BLOCKING() {
        return 1;
    }

    public static int CU_STREAM_CAPTURE_STATUS_NONE() {
        return 0;
    }

    public static int CU_EVENT_DISABLE_TIMING() {
        return 2;
    }

    private static final class cuStreamCreateWithPriority {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_INT, C_INT);
        static final MethodHandle HANDLE = Library.link("cuStreamCreateWithPriority", DESC);
    }

    public static int cuStreamCreateWithPriority(MemorySegment phStream, int flags, int priority) {
        try {
            return (int) cuStreamCreateWithPriority.HANDLE.invokeExact(phStream, flags, priority);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuStreamDestroy_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuStreamDestroy_v2", DESC);
    }

    public static int cuStreamDestroy_v2(MemorySegment hStream) {
        try {
            return (int) cuStreamDestroy_v2.HANDLE.invokeExact(hStream);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuStreamQuery {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuStreamQuery", DESC);
    }

    public static int cuStreamQuery(MemorySegment hStream) {
        try {
            return (int) cuStreamQuery.HANDLE.invokeExact(hStream);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuStreamWaitEvent {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER, C_INT);
        static final MethodHandle HANDLE = Library.link("cuStreamWaitEvent", DESC);
    }

    public static int cuStreamWaitEvent(MemorySegment hStream, MemorySegment hEvent, int Flags) {
        try {
            return (int) cuStreamWaitEvent.HANDLE.invokeExact(hStream, hEvent, Flags);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuStreamIsCapturing {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuStreamIsCapturing", DESC);
    }

    public static int cuStreamIsCapturing(MemorySegment hStream, MemorySegment captureStatus) {
        try {
            return (int) cuStreamIsCapturing.HANDLE.invokeExact(hStream, captureStatus);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuEventCreate {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_INT);
        static final MethodHandle HANDLE = Library.link("cuEventCreate", DESC);
    }

    public static int cuEventCreate(MemorySegment phEvent, int Flags) {
        try {
            return (int) cuEventCreate.HANDLE.invokeExact(phEvent, Flags);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuEventDestroy_v2 {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuEventDestroy_v2", DESC);
    }

    public static int cuEventDestroy_v2(MemorySegment hEvent) {
        try {
            return (int) cuEventDestroy_v2.HANDLE.invokeExact(hEvent);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuEventRecord {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuEventRecord", DESC);
    }

    public static int cuEventRecord(MemorySegment hEvent, MemorySegment hStream) {
        try {
            return (int) cuEventRecord.HANDLE.invokeExact(hEvent, hStream);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuEventQuery {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuEventQuery", DESC);
    }

    public static int cuEventQuery(MemorySegment hEvent) {
        try {
            return (int) cuEventQuery.HANDLE.invokeExact(hEvent);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }

    private static final class cuStreamGetCtx {
        static final FunctionDescriptor DESC = FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER);
        static final MethodHandle HANDLE = Library.link("cuStreamGetCtx", DESC);
    }

    public static int cuStreamGetCtx(MemorySegment hStream, MemorySegment pctx) {
        try {
            return (int) cuStreamGetCtx.HANDLE.invokeExact(hStream, pctx);
        } catch (Throwable failure) {
            throw Library.unchecked(failure);
        }
    }
}
