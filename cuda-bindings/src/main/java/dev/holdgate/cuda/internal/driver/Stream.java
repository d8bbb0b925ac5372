package dev.holdgate.cuda.internal.driver;

import static dev.holdgate.cuda.internal.driver.CudaException.check;
import static dev.holdgate.cuda.internal.driver.CudaException.checkReady;
import static dev.holdgate.cuda.internal.ffm.Library.C_INT;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.cuMemcpyDtoHAsync_v2;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.cuMemcpyHtoDAsync_v2;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.cuMemsetD8Async;
import static dev.holdgate.cuda.internal.ffm.StreamApi.CU_STREAM_CAPTURE_STATUS_NONE;
import static dev.holdgate.cuda.internal.ffm.StreamApi.CU_STREAM_NON_BLOCKING;
import static dev.holdgate.cuda.internal.ffm.StreamApi.cuStreamCreateWithPriority;
import static dev.holdgate.cuda.internal.ffm.StreamApi.cuStreamDestroy_v2;
import static dev.holdgate.cuda.internal.ffm.StreamApi.cuStreamGetCtx;
import static dev.holdgate.cuda.internal.ffm.StreamApi.cuStreamIsCapturing;
import static dev.holdgate.cuda.internal.ffm.StreamApi.cuStreamQuery;
import static dev.holdgate.cuda.internal.ffm.StreamApi.cuStreamWaitEvent;

import java.lang.foreign.MemorySegment;

/** A stream that does not order with the default one. Its methods queue work, and none waits for it. */
public final class Stream extends Resource {
    /** The handle of the calling thread's own default stream. Those below it name the context's default stream. */
    public static final long PER_THREAD = 2;

    final MemorySegment handle;

    /** Makes a stream. The blocks of an urgent one run before those that are waiting on others. */
    public Stream(Context context, boolean urgent) {
        super(context);
        int priority = urgent ? Short.MIN_VALUE : 0; // The driver clamps it to the highest that there is.
        this.handle = MemorySegment.ofAddress(context.create(
                "cuStreamCreateWithPriority",
                out -> cuStreamCreateWithPriority(out, CU_STREAM_NON_BLOCKING(), priority)));
    }

    /** Returns whether work on somebody's stream would go into a graph instead of running. */
    public static boolean isCapturing(Context context, long stream) {
        return context.call(arena -> {
            MemorySegment status = arena.allocate(C_INT);
            check("cuStreamIsCapturing", cuStreamIsCapturing(MemorySegment.ofAddress(stream), status));
            return status.get(C_INT, 0) != CU_STREAM_CAPTURE_STATUS_NONE();
        });
    }

    /** Returns whether somebody's stream belongs to another context. */
    public static boolean isForeign(Context context, long stream) {
        long owner = context.create("cuStreamGetCtx", out -> cuStreamGetCtx(MemorySegment.ofAddress(stream), out));
        return context.isAnother(MemorySegment.ofAddress(owner));
    }

    public long handle() {
        return handle.address();
    }

    /** Returns whether all its work has finished, and so whether the host sees what that work wrote. */
    public boolean isIdle() {
        return context.call(_ -> checkReady("cuStreamQuery", cuStreamQuery(handle)));
    }

    /** Holds later work on any stream back until what somebody's event now stands for has finished. */
    public static void waitFor(Context context, long stream, long event) {
        context.run(
                "cuStreamWaitEvent",
                _ -> cuStreamWaitEvent(MemorySegment.ofAddress(stream), MemorySegment.ofAddress(event), 0));
    }

    public void copyToDevice(MemorySegment pinned, long address) {
        context.run("cuMemcpyHtoDAsync_v2", _ -> cuMemcpyHtoDAsync_v2(address, pinned, pinned.byteSize(), handle));
    }

    public void copyToHost(long address, MemorySegment pinned) {
        context.run("cuMemcpyDtoHAsync_v2", _ -> cuMemcpyDtoHAsync_v2(pinned, address, pinned.byteSize(), handle));
    }

    public void zero(long address, long sizeBytes) {
        context.run("cuMemsetD8Async", _ -> cuMemsetD8Async(address, (byte) 0, sizeBytes, handle));
    }

    /** Work that is already on it still runs. */
    @Override
    void release() {
        context.run("cuStreamDestroy_v2", _ -> cuStreamDestroy_v2(handle));
    }
}
