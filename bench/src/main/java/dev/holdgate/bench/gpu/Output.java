package dev.holdgate.bench.gpu;

import static dev.holdgate.cuda.internal.ffm.ContextApi.cuCtxPopCurrent_v2;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuCtxPushCurrent_v2;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuDeviceGet;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuDevicePrimaryCtxRelease_v2;
import static dev.holdgate.cuda.internal.ffm.ContextApi.cuDevicePrimaryCtxRetain;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.cuMemcpyDtoHAsync_v2;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.holdgate.DType;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.DeviceMemory;
import dev.holdgate.cuda.internal.driver.Driver;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.cuda.internal.ffm.Library;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;

/**
 * A model's finished output on the GPU, and the way that a server with no gate would fetch it.
 *
 * <p>It is for one thread, on which it keeps the context current. A copy and a wait are then one driver call each,
 * without the care that Holdgate's own bindings take over a borrowed thread.
 */
final class Output implements AutoCloseable {
    @SuppressWarnings("restricted")
    private static final MethodHandle SYNCHRONISE = Linker.nativeLinker()
            .downcallHandle(
                    Library.open().findOrThrow("cuStreamSynchronize"), FunctionDescriptor.of(JAVA_INT, ADDRESS));

    private final Context context = Driver.load().primaryContext(0);
    private final Stream stream = new Stream(context, false);
    private final MemorySegment streamHandle = MemorySegment.ofAddress(stream.handle());
    private final DeviceMemory onDevice;
    private final PinnedMemory onHost;
    private final Tensor tensor;
    private final List<DeviceMemory> others = new ArrayList<>();

    /** Copies a tensor to the GPU. */
    Output(Tensor values) {
        long bytes = values.sizeBytes();
        onDevice = new DeviceMemory(context, bytes);
        onHost = new PinnedMemory(context, bytes);
        tensor = Tensor.onDevice(onDevice.address(), values.dtype(), values.shape())
                .after(stream.handle());
        makeContextCurrent();
        stream.copyToDevice(pinned().copyFrom(values.memory()), onDevice.address());
        synchronise();
        pinned().fill((byte) 0);
    }

    private static void makeContextCurrent() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment device = arena.allocate(JAVA_INT);
            MemorySegment primary = arena.allocate(ADDRESS);
            check(cuDeviceGet(device, 0));
            check(cuDevicePrimaryCtxRetain(primary, device.get(JAVA_INT, 0)));
            check(cuCtxPushCurrent_v2(primary.get(ADDRESS, 0)));
            // The field's own hold keeps it alive.
            check(cuDevicePrimaryCtxRelease_v2(device.get(JAVA_INT, 0)));
        }
    }

    Tensor tensor() {
        return tensor;
    }

    MemorySegment pinned() {
        return onHost.host();
    }

    long stream() {
        return stream.handle();
    }

    /** Returns another tensor on the model's stream, which is freed with this one. */
    Tensor zeros(DType dtype, long... shape) {
        others.add(new DeviceMemory(context, dtype.sizeBytes(shape)));
        stream.zero(others.getLast().address(), dtype.sizeBytes(shape));
        return Tensor.onDevice(others.getLast().address(), dtype, shape).after(stream.handle());
    }

    /** Queues a copy of a smaller tensor to the start of the pinned memory. */
    void queueCopy(Tensor other) {
        check(cuMemcpyDtoHAsync_v2(pinned(), other.memory().address(), other.sizeBytes(), streamHandle));
    }

    /** Copies it all to pinned memory in equal parts, and waits once. */
    MemorySegment fetch(int parts) {
        long bytes = pinned().byteSize() / parts;
        for (long offset = 0; offset < pinned().byteSize(); offset += bytes) {
            check(cuMemcpyDtoHAsync_v2(pinned().asSlice(offset), onDevice.address() + offset, bytes, streamHandle));
        }
        synchronise();
        return pinned();
    }

    void synchronise() {
        int status;
        try {
            status = (int) SYNCHRONISE.invokeExact(streamHandle);
        } catch (Throwable e) {
            throw new IllegalStateException("cuStreamSynchronize could not be called", e);
        }
        check(status);
    }

    private static void check(int status) {
        if (status != 0) {
            throw new IllegalStateException("the CUDA driver returned error " + status);
        }
    }

    @Override
    public void close() {
        try (context;
                stream;
                onDevice;
                onHost;
                Arena arena = Arena.ofConfined()) {
            others.forEach(DeviceMemory::close);
            check(cuCtxPopCurrent_v2(arena.allocate(ADDRESS)));
        }
    }
}
