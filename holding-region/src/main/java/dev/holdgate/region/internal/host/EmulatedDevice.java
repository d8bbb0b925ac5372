package dev.holdgate.region.internal.host;

import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.data.Owner;
import dev.holdgate.spi.backend.Sampler;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/** Stands in for a GPU. Native host addresses are its device pointers, and its streams are always idle. */
public final class EmulatedDevice extends HostDevice {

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
    public Sampler sampler() {
        return new HostSampler(this);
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
}
