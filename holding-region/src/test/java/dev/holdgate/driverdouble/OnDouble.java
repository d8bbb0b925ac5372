package dev.holdgate.driverdouble;

import static dev.holdgate.testing.Framework.call;
import static dev.holdgate.testing.Framework.status;
import static dev.holdgate.testing.Framework.written;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.DriverDouble;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

/**
 * The other CUDA tests prove something only if the double is as strict as it claims. These tests call it directly, with
 * kernels of its own, in the primary context of device 0 and with lazy streams.
 */
@Tag("double")
abstract class OnDouble {
    static final int INVALID_VALUE = 1;
    static final int INVALID_DEVICE = 101;
    static final int INVALID_CONTEXT = 201;
    static final int INVALID_HANDLE = 400;
    static final int NOT_FOUND = 500;
    static final int NOT_READY = 600;

    static final int CONTEXT = 1;
    static final int MEMORY_TYPE = 2;
    static final int DEVICE_POINTER = 3;
    static final int DEVICE_ORDINAL = 9;
    static final int RANGE_START = 11;
    static final int RANGE_SIZE = 12;
    static final int MAPPED = 13;
    static final int MEMPOOL = 17;

    static final int THREADS = 256;
    static final long LEGACY = 0;

    final Arena arena = Arena.ofAuto();
    private final Deque<Runnable> undo = new ArrayDeque<>();
    private final Deque<Runnable> gates = new ArrayDeque<>();
    private long resourcesBefore;
    long context;

    /** Pinned memory, as the host and a kernel address it. */
    record Pinned(MemorySegment host, long device) {
        long address() {
            return host.address();
        }

        byte[] bytes() {
            return host.toArray(JAVA_BYTE);
        }
    }

    @BeforeEach
    final void enter() {
        DriverDouble.reset();
        DriverDouble.eager(false);
        DriverDouble.restartCounts();
        resourcesBefore = DriverDouble.resources();
        assertThat(status("cuInit", 0)).isZero();
        context = retain(0);
        assertThat(status("cuCtxPushCurrent_v2", context)).isZero();
        undo.push(() -> status("cuCtxPopCurrent_v2", 0));
    }

    @AfterEach
    final void giveEverythingBack() {
        DriverDouble.reset();
        gates.forEach(Runnable::run);
        undo.forEach(Runnable::run);
        assertThat(DriverDouble.resources()).isEqualTo(resourcesBefore);
    }

    long retain(int device) {
        undo.push(() -> status("cuDevicePrimaryCtxRelease_v2", device));
        return written(out -> status("cuDevicePrimaryCtxRetain", out, device));
    }

    long stream() {
        return owned("cuStreamDestroy_v2", written(out -> status("cuStreamCreate", out, 1)));
    }

    long blockingStream() {
        return owned("cuStreamDestroy_v2", written(out -> status("cuStreamCreate", out, 0)));
    }

    long event() {
        return owned("cuEventDestroy_v2", written(out -> status("cuEventCreate", out, 0)));
    }

    long recorded(long stream) {
        long event = event();
        call("cuEventRecord", event, stream);
        return event;
    }

    long allocate(long sizeBytes) {
        return owned("cuMemFree_v2", written(out -> status("cuMemAlloc_v2", out, sizeBytes)));
    }

    /** Returns zeroed memory. */
    @SuppressWarnings("restricted")
    Pinned pinned(long sizeBytes) {
        long host = owned("cuMemFreeHost", written(out -> status("cuMemHostAlloc", out, sizeBytes, 2)));
        return new Pinned(
                MemorySegment.ofAddress(host).reinterpret(sizeBytes).fill((byte) 0),
                written(out -> status("cuMemHostGetDevicePointer_v2", out, host, 0)));
    }

    /** Queues work that shows when it has run, by turning the returned zeros into ones. */
    Pinned marker(long stream) {
        Pinned marker = pinned(4);
        fill(stream, marker.device(), 1, 4);
        return marker;
    }

    /** Holds a stream back until the result is run. */
    Runnable gate(long stream) {
        Pinned word = pinned(4);
        call("cuStreamWaitValue32_v2", stream, word.device(), 1, 0);
        Runnable open = () -> word.host().set(JAVA_INT, 0, 1);
        gates.push(open);
        return open;
    }

    static void fill(long stream, long address, int value, long sizeBytes) {
        call("cuMemsetD8Async", address, value, sizeBytes, stream);
    }

    byte[] read(long stream, long address, int sizeBytes) {
        Pinned target = pinned(sizeBytes);
        call("cuMemcpyDtoHAsync_v2", target.address(), address, sizeBytes, stream);
        assertThat(finish(stream)).isZero();
        return target.bytes();
    }

    static int finish(long stream) {
        return status("cuStreamSynchronize", stream);
    }

    /** Asks twice, as the first query of a lazy stream never finds new work finished. */
    static int poll(long stream) {
        status("cuStreamQuery", stream);
        return status("cuStreamQuery", stream);
    }

    /** Loads a kernel of {@code probes.cuh} in the current context. */
    long kernel(String name) {
        long ptx = arena.allocateFrom("\n.version 8.0\n.target sm_75\n.entry " + name + "(")
                .address();
        long module = owned("cuModuleUnload", written(out -> status("cuModuleLoadData", out, ptx)));
        return written(out -> status(
                "cuModuleGetFunction", out, module, arena.allocateFrom(name).address()));
    }

    int launch(long kernel, int blocks, long stream, MemorySegment... arguments) {
        MemorySegment pointers =
                words(Arrays.stream(arguments).mapToLong(MemorySegment::address).toArray());
        return status("cuLaunchKernel", kernel, blocks, 1, 1, THREADS, 1, 1, 0, stream, pointers.address(), 0);
    }

    void copyByKernel(long stream, long to, long from, long sizeBytes) {
        assertThat(launch(kernel("probe_copy"), 1, stream, words(to), words(from), words(sizeBytes)))
                .isZero();
    }

    MemorySegment words(long... values) {
        return arena.allocateFrom(JAVA_LONG, values);
    }

    long attribute(int attribute, long address) {
        long attributes = arena.allocateFrom(JAVA_INT, attribute).address();
        return written(out ->
                status("cuPointerGetAttributes", 1, attributes, words(out).address(), address));
    }

    static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        new Random(count).nextBytes(bytes);
        return bytes;
    }

    private long owned(String destructor, long handle) {
        undo.push(() -> call(destructor, handle));
        return handle;
    }
}
