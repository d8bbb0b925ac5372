package dev.holdgate.region.internal.pool;

import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.region.internal.device.Bulk;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.DeviceCipher;
import dev.holdgate.region.internal.device.PieceCheck;
import dev.holdgate.region.internal.device.SlotMemory;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.region.internal.host.HostSampler;
import dev.holdgate.spi.backend.Region;
import dev.holdgate.spi.backend.Sampler;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A device with no memory, whose captures and wipes end only when the test ends them. */
final class SlowDevice implements Device {
    final List<CompletableFuture<Measurement>> captures = new CopyOnWriteArrayList<>();
    final List<CompletableFuture<Void>> wipes = new CopyOnWriteArrayList<>();
    final List<CompletableFuture<Void>> watched = new CopyOnWriteArrayList<>();
    final List<CompletableFuture<Void>> queued = new CopyOnWriteArrayList<>();
    final AtomicInteger closes = new AtomicInteger();

    @Override
    public Sampler sampler() {
        return new HostSampler();
    }

    @Override
    public long base() {
        return 1 << 20;
    }

    @Override
    public Custody custodyOf(Tensor source) {
        return Custody.DEVICE;
    }

    @Override
    public CompletableFuture<Void> whenFinished(Producer producer) {
        return start(watched);
    }

    @Override
    public CompletableFuture<Measurement> capture(Tensor source, Contents target) {
        return start(captures);
    }

    @Override
    public CompletableFuture<Void> wipe(Span span) {
        return start(wipes);
    }

    @Override
    public List<Measurement> measureAgain(List<Contents> batch, List<Measurement> expected) {
        throw new AssertionError("no act gets this far");
    }

    @Override
    public void copyOut(Contents contents, PieceCheck check, Region.Receiver receiver) {
        throw new AssertionError("no act gets this far");
    }

    @Override
    public Bulk bulk() {
        throw new AssertionError("no act gets this far");
    }

    @Override
    public DeviceCipher cipher() {
        throw new AssertionError("no act gets this far");
    }

    @Override
    public CompletableFuture<Void> copyInStreamOrder(Tensor source, List<Tensor> parts, List<Span> targets) {
        return start(queued);
    }

    @Override
    public CompletableFuture<Measurement> measure(Contents contents) {
        return start(captures);
    }

    @Override
    public List<Measurement> nodes(Contents contents) {
        throw new AssertionError("no act gets this far");
    }

    @Override
    public SlotMemory allocateSlot(long sizeBytes) {
        return new SlotMemory() {
            @Override
            public long address() {
                return 1 << 30;
            }

            @Override
            public long sizeBytes() {
                return sizeBytes;
            }

            @Override
            public MemorySegment hostView() {
                throw new IllegalStateException("the slot is on a GPU");
            }

            @Override
            public CompletableFuture<Void> wipe() {
                return start(wipes);
            }

            @Override
            public CompletableFuture<Void> free() {
                return CompletableFuture.completedFuture(null);
            }
        };
    }

    @Override
    public void close() {
        closes.incrementAndGet();
    }

    private static <T> CompletableFuture<T> start(List<CompletableFuture<T>> work) {
        CompletableFuture<T> future = new CompletableFuture<>();
        work.add(future);
        return future;
    }
}
