package dev.holdgate.region.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.holdgate.Backend;
import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.cuda.CudaDriver;
import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.DeviceMemory;
import dev.holdgate.cuda.internal.driver.Driver;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.cuda.internal.driver.Resource;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.region.Backends;
import dev.holdgate.region.ManagedTensor;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.region.suite.Rig;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.Framework;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.ArrayList;
import java.util.List;

/** Device 0 of whichever driver is on the library path: a GPU's, or the double. */
final class CudaRig implements Rig {
    private static final int STAGING_BYTES = 2 << 20;

    final Context context;
    private final List<Resource> resources = new ArrayList<>();
    private final List<SlowProducer> producers = new ArrayList<>();
    private final Stream stream;
    private final MemorySegment staging;
    private final PinnedMemory producerMemory;
    private final SegmentAllocator producerAllocator;

    CudaRig() {
        requireDriver();
        context = Driver.load().primaryContext(0);
        stream = own(new Stream(context, false));
        staging = own(new PinnedMemory(context, STAGING_BYTES)).host();
        producerMemory = own(new PinnedMemory(context, STAGING_BYTES));
        producerAllocator = SegmentAllocator.slicingAllocator(producerMemory.host());
    }

    /** Skips the test if it is to run on a GPU and there is none, or with {@code -Dholdgate.gpu} fails it. */
    static void requireDriver() {
        if (DriverDouble.isInUse()) {
            DriverDouble.reset();
            return;
        }
        try {
            var _ = CudaDriver.probe();
        } catch (IllegalStateException e) {
            assertNull(System.getProperty("holdgate.gpu"), e.getMessage());
            abort("it needs a GPU: " + e.getMessage());
        }
    }

    synchronized <T extends Resource> T own(T resource) {
        resources.add(resource);
        return resource;
    }

    @Override
    public Backend backend(PoolLimits limits) {
        return Backends.cuda(0, limits);
    }

    @Override
    public Custody custody() {
        return Custody.DEVICE;
    }

    @Override
    public long allocate(long sizeBytes) {
        return own(new DeviceMemory(context, sizeBytes)).address();
    }

    @Override
    public synchronized void write(long address, byte[] bytes) {
        for (int done = 0; done < bytes.length; done += STAGING_BYTES) {
            int count = Math.min(STAGING_BYTES, bytes.length - done);
            MemorySegment.copy(bytes, done, staging, JAVA_BYTE, 0, count);
            stream.copyToDevice(staging.asSlice(0, count), address + done);
            Framework.call("cuStreamSynchronize", stream.handle());
        }
        staging.asSlice(0, Math.min(STAGING_BYTES, bytes.length)).fill((byte) 0);
    }

    @Override
    public synchronized byte[] read(long address, int sizeBytes) {
        byte[] bytes = new byte[sizeBytes];
        for (int done = 0; done < sizeBytes; done += STAGING_BYTES) {
            int count = Math.min(STAGING_BYTES, sizeBytes - done);
            stream.copyToHost(address + done, staging.asSlice(0, count));
            Framework.call("cuStreamSynchronize", stream.handle());
            MemorySegment.copy(staging, JAVA_BYTE, 0, bytes, done, count);
        }
        return bytes;
    }

    @Override
    public ManagedTensor lend(long address, long sizeBytes, Runnable deleter) {
        return ManagedTensor.onCuda(
                0, address, DType.U8, new long[] {1, sizeBytes}, new long[] {sizeBytes, 1}, Producer.FINISHED, deleter);
    }

    @Override
    public SlowProducer writeLater(long address, byte[] bytes) {
        return writeLater(own(new Stream(context, false)).handle(), address, bytes);
    }

    /** Queues a copy behind a gate: a word in pinned memory that the stream waits on. */
    synchronized SlowProducer writeLater(long onStream, long address, byte[] bytes) {
        MemorySegment gate = producerAllocator.allocateFrom(JAVA_INT, 0);
        MemorySegment output = producerAllocator.allocateFrom(JAVA_BYTE, bytes);
        Framework.call("cuStreamWaitValue32_v2", onStream, producerMemory.deviceAddressOf(gate), 1, 0);
        Framework.call("cuMemcpyHtoDAsync_v2", address, output.address(), bytes.length, onStream);
        producers.add(new SlowProducer(
                new Producer.Stream(onStream), () -> JAVA_INT.varHandle().setVolatile(gate, 0L, 1)));
        return producers.getLast();
    }

    @Override
    public synchronized void close() {
        producers.forEach(SlowProducer::finish);
        long residue = 0;
        if (DriverDouble.isInUse()) {
            residue = DriverDouble.sharedResidue();
            DriverDouble.reset();
        }
        try (context) {
            resources.reversed().forEach(Resource::close);
        }
        assertThat(residue).as("bytes that a kernel left in shared memory").isZero();
    }
}
