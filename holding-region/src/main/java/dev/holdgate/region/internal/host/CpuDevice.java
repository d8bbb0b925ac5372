package dev.holdgate.region.internal.host;

import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.spi.backend.Sampler;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/** Holds host tensors off the heap. */
public final class CpuDevice extends HostDevice {
    public CpuDevice(long capacityBytes) {
        super(capacityBytes);
    }

    @Override
    public Custody custodyOf(Tensor source) {
        if (source.isOnDevice()) {
            throw new IllegalArgumentException(
                    "the CPU backend cannot read a GPU address: use Backends.cuda, or Backends.emulated in tests");
        }
        if (source.producer() instanceof Producer.Stream || source.producer() instanceof Producer.Event) {
            throw cannotWait();
        }
        return Custody.HOST;
    }

    @Override
    public Sampler sampler() {
        return new HostSampler();
    }

    @Override
    public CompletableFuture<Void> whenFinished(Producer producer) {
        throw cannotWait();
    }

    private static IllegalArgumentException cannotWait() {
        return new IllegalArgumentException(
                "the CPU backend cannot wait for a CUDA stream or event: use Backends.cuda, or Producer.Task");
    }

    @Override
    MemorySegment bytesOf(Tensor source) {
        return source.memory();
    }
}
