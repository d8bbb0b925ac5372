package dev.holdgate.region.internal.host;

import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.internal.act.Refusal;
import dev.holdgate.internal.region.Owner;
import dev.holdgate.internal.region.Region;
import dev.holdgate.region.internal.device.Span;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Stands in for a GPU. Native host addresses are its device pointers, and as on a GPU no destination sees a region:
 * bytes leave through a staging buffer, of which there is one for each delivery that runs at the same time.
 */
public final class EmulatedDevice extends HostDevice {
    private final Arena staging = Arena.ofShared();
    private final Deque<MemorySegment> idleBuffers = new ConcurrentLinkedDeque<>();

    public EmulatedDevice(long capacityBytes) {
        super(capacityBytes);
    }

    @Override
    public Custody custodyOf(Tensor source) {
        Owner owner = source.owner();
        if (!source.isOnDevice()) {
            // The CPU is this backend's device, so what a framework computes there is in device memory.
            return owner == null ? Custody.HOST : Custody.EMULATED;
        }
        if (owner != null) {
            throw new IllegalArgumentException(
                    "the emulated backend cannot read a real GPU's memory: use Backends.cuda");
        }
        if (source.memory().address() == 0 && source.sizeBytes() > 0) {
            throw new IllegalArgumentException("the device address of " + source + " is null");
        }
        return Custody.EMULATED;
    }

    @Override
    public CompletableFuture<Void> whenFinished(Producer producer) {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    @SuppressWarnings("restricted") // Taking an address on trust is what this backend is asked for by name.
    MemorySegment bytesOf(Tensor source) {
        return source.isOnDevice() ? source.memory().reinterpret(source.extentBytes()) : source.memory();
    }

    @Override
    void deliver(MemorySegment piece, Region.Receiver receiver) throws IOException, Refusal {
        MemorySegment idle = idleBuffers.poll();
        MemorySegment buffer = idle == null ? staging.allocate(PIECE_BYTES, Span.ALIGNMENT) : idle;
        MemorySegment staged = buffer.asSlice(0, piece.byteSize());
        try {
            receiver.accept(staged.copyFrom(piece));
        } finally {
            staged.fill((byte) 0);
            idleBuffers.push(buffer);
        }
    }

    @Override
    public void close() {
        try (staging) {
            super.close();
        }
    }
}
