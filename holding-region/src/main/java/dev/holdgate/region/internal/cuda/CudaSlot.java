package dev.holdgate.region.internal.cuda;

import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.CudaException;
import dev.holdgate.cuda.internal.driver.DeviceMemory;
import dev.holdgate.cuda.internal.driver.Driver;
import dev.holdgate.internal.act.Refusal;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.SlotMemory;
import dev.holdgate.region.internal.device.Span;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * A landing slot in an allocation of its own. It has its own hold on the context too, so that it can be freed, or stay
 * allocated, after its device has closed.
 */
final class CudaSlot implements SlotMemory {
    private final Context context;
    private final DeviceMemory memory;
    private final Span span;
    private final Device device;
    private final Executor workers;

    private CudaSlot(Context context, long sizeBytes, Device device, Executor workers) {
        this.context = context;
        this.memory = new DeviceMemory(context, sizeBytes);
        this.span = new Span(0, memory.address(), sizeBytes);
        this.device = device;
        this.workers = workers;
    }

    static CudaSlot allocate(int ordinal, long sizeBytes, Device device, Executor workers) throws Refusal {
        Context context = Driver.load().primaryContext(ordinal);
        CudaSlot slot;
        try {
            slot = new CudaSlot(context, sizeBytes, device, workers);
        } catch (CudaException e) {
            context.close();
            if (e.isOutOfMemory()) {
                throw Device.noMemoryForSlot(sizeBytes);
            }
            throw e;
        }
        slot.wipe().join();
        return slot;
    }

    @Override
    public long address() {
        return span.address();
    }

    @Override
    public long sizeBytes() {
        return span.sizeBytes();
    }

    @Override
    public MemorySegment hostView() {
        throw new IllegalStateException("the landing slot is in GPU memory: use its address");
    }

    @Override
    public CompletableFuture<Void> wipe() {
        return device.wipe(span);
    }

    /** The driver frees memory only once the GPU has paused, so a worker waits for that. */
    @Override
    public void free() {
        workers.execute(() -> {
            try (context) {
                memory.close();
            } catch (CudaException _) {
                // The context is dead, and its memory with it.
            }
        });
    }
}
