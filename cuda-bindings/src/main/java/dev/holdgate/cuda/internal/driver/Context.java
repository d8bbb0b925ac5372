package dev.holdgate.cuda.internal.driver;

import static dev.holdgate.cuda.internal.driver.CudaException.check;
import static dev.holdgate.cuda.internal.ffm.ContextApi.CU_STREAM_CAPTURE_MODE_RELAXED;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuCtxGetCurrent;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuCtxPopCurrent_v2;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuCtxPushCurrent_v2;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuDevicePrimaryCtxRelease_v2;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuDevicePrimaryCtxRetain;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuThreadExchangeStreamCaptureMode;
import static dev.holdgate.cuda.internal.ffm.Library.C_INT;
import static dev.holdgate.cuda.internal.ffm.Library.C_POINTER;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * A hold on a device's primary context. The host's frameworks share that context, so nothing here resets or synchronises
 * it. Close what was made in it first.
 */
public final class Context implements AutoCloseable {
    private static final int PROXY_THREADS = 4;

    /** The context that {@link #together} has made current on this thread. */
    private static final ScopedValue<Context> ENTERED = ScopedValue.newInstance();

    private final int ordinal;
    private final int device;
    private final MemorySegment handle;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** A context is current on an OS thread, which a virtual thread may leave at any time. These call for it. */
    private final ExecutorService proxies = Executors.newFixedThreadPool(
            PROXY_THREADS,
            Thread.ofPlatform().name("holdgate-cuda-proxy-", 0).daemon().factory());

    Context(int ordinal, int device) {
        this.ordinal = ordinal;
        this.device = device;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(C_POINTER);
            check("cuDevicePrimaryCtxRetain", cuDevicePrimaryCtxRetain(out, device));
            this.handle = out.get(C_POINTER, 0);
        }
    }

    public int ordinal() {
        return ordinal;
    }

    /** Returns whether the calling platform thread has made some other context current. */
    public boolean isAnotherCurrent() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(C_POINTER);
            check("cuCtxGetCurrent", cuCtxGetCurrent(out));
            return isAnother(out.get(C_POINTER, 0));
        }
    }

    boolean isAnother(MemorySegment context) {
        return context.address() != 0 && context.address() != handle.address();
    }

    /**
     * Runs work that makes several calls, and makes the context current once for all of them. A virtual thread hands the
     * whole work to a proxy, so it must not wait, use confined memory or run the host's code.
     */
    public <T> T together(Supplier<T> work) {
        return call(_ -> ScopedValue.where(ENTERED, this).call(work::get));
    }

    /** Calls a function that returns only its status. */
    void run(String function, ToIntFunction<Arena> call) {
        check(function, call(call::applyAsInt));
    }

    /** Calls a function that writes one handle or address. */
    long create(String function, ToIntFunction<MemorySegment> call) {
        return call(arena -> {
            MemorySegment out = arena.allocate(C_POINTER);
            check(function, call.applyAsInt(out));
            return out.get(C_POINTER, 0).address();
        });
    }

    /** Runs driver calls with this context current, on the calling thread unless that is virtual. */
    <T> T call(Function<Arena, T> calls) {
        if (closed.get()) {
            throw new IllegalStateException("the CUDA context was used after it was closed");
        }
        if (!Thread.currentThread().isVirtual()) {
            return callHere(calls);
        }
        FutureTask<T> task = new FutureTask<>(() -> callHere(calls));
        proxies.execute(task);
        awaitEnd(task);
        if (task.state() == Future.State.SUCCESS) {
            return task.resultNow();
        }
        if (task.exceptionNow() instanceof Error error) {
            throw error;
        }
        throw (RuntimeException) task.exceptionNow();
    }

    /** Neither an interrupt nor a full heap ends the wait, since the caller must know what has been queued. */
    private static void awaitEnd(Future<?> task) {
        boolean interrupted = false;
        while (!task.isDone()) {
            try {
                var _ = task.get();
            } catch (InterruptedException _) {
                interrupted = true;
            } catch (ExecutionException | OutOfMemoryError _) {
                // The task keeps its own failure.
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    // In the default capture mode, even a query of our own stream would spoil a graph that the host is capturing.
    private <T> T callHere(Function<Arena, T> calls) {
        try (Arena arena = Arena.ofConfined()) {
            if (ENTERED.isBound() && equals(ENTERED.get())) {
                return calls.apply(arena);
            }
            MemorySegment popped = arena.allocate(C_POINTER);
            MemorySegment mode = arena.allocateFrom(C_INT, CU_STREAM_CAPTURE_MODE_RELAXED());
            check("cuCtxPushCurrent_v2", cuCtxPushCurrent_v2(handle));
            try {
                check("cuThreadExchangeStreamCaptureMode", cuThreadExchangeStreamCaptureMode(mode));
                try {
                    return calls.apply(arena);
                } finally {
                    check("cuThreadExchangeStreamCaptureMode", cuThreadExchangeStreamCaptureMode(mode));
                }
            } finally {
                check("cuCtxPopCurrent_v2", cuCtxPopCurrent_v2(popped));
            }
        }
    }

    /** Gives up the hold. It can be repeated. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            proxies.shutdown();
            check("cuDevicePrimaryCtxRelease_v2", cuDevicePrimaryCtxRelease_v2(device));
        }
    }
}
