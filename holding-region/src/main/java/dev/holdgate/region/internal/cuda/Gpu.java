package dev.holdgate.region.internal.cuda;

import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.DeviceMemory;
import dev.holdgate.cuda.internal.driver.Event;
import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.cuda.internal.driver.Program;
import dev.holdgate.cuda.internal.driver.Resource;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.kernels.internal.Ptx;
import dev.holdgate.platform.Clock;
import dev.holdgate.region.internal.host.HostMemory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Owns what the device takes from the driver. It is taken while the device opens, by one thread, because
 * allocating may wait for everything else on the GPU. Only {@link CudaSamplers} takes more, under its lock. Any thread may
 * wait for work.
 */
final class Gpu {
    /** How long Holdgate's own work may stay unfinished. It takes milliseconds, but may queue behind a model's. */
    static final Duration DEADLINE = Duration.ofSeconds(30);

    private final Context context;
    private final Clock clock;
    private final List<Resource> resources = new ArrayList<>();
    private @Nullable Program program;
    private @Nullable Streams streams;

    Gpu(Context context, Clock clock) {
        this.context = context;
        this.clock = clock;
    }

    Context context() {
        return context;
    }

    long nanos() {
        return clock.nanos();
    }

    Kernel kernel(String name) {
        if (program == null) {
            program = own(new Program(context, Ptx.text()));
        }
        Kernel kernel = program.kernel(name, Layouts.THREADS);
        if (kernel.localBytes() > 0) {
            throw new IllegalStateException("this driver compiles the kernel " + name + " to use " + kernel.localBytes()
                    + " bytes of local memory, where outputs and keys would stay unwiped");
        }
        return kernel;
    }

    Streams streams() {
        if (streams == null) {
            streams = new Streams(
                    own(new Stream(context, true)),
                    own(new Stream(context, false)),
                    own(new Stream(context, false)),
                    own(new Stream(context, false)));
        }
        return streams;
    }

    Fence fence(Stream stream) {
        return new Fence(this, stream, own(new Event(context)));
    }

    long deviceMemory(long sizeBytes) {
        return own(new DeviceMemory(context, sizeBytes)).address();
    }

    PinnedMemory pinnedMemory(long sizeBytes) {
        PinnedMemory memory = own(new PinnedMemory(context, sizeBytes));
        // The kernel refuses only for a device's own mapping, which it never dumps.
        var _ = HostMemory.keepOutOfCoreDumps(memory.host());
        return memory;
    }

    <T extends Resource> T own(T resource) {
        resources.add(resource);
        return resource;
    }

    /** Waits for work, or throws if it is overdue. */
    void await(BooleanSupplier finished) {
        if (!finishesInTime(finished)) {
            throw overdue();
        }
    }

    static IllegalStateException overdue() {
        return new IllegalStateException("the GPU did not finish its work within " + DEADLINE.toSeconds() + " s");
    }

    /** Waits for work until its deadline. Neither an interrupt nor a shortage ends the wait: the work would go on using its memory. */
    boolean finishesInTime(BooleanSupplier finished) {
        long startNanos = nanos();
        for (long waitedNanos = 0; ; waitedNanos = nanos() - startNanos) {
            try {
                if (finished.getAsBoolean()) {
                    return true;
                }
                if (waitedNanos > DEADLINE.toNanos()) {
                    return false;
                }
            } catch (RuntimeException | Error failure) {
                if (!Health.isShortage(failure)) {
                    throw failure;
                }
            }
            LockSupport.parkNanos(Polling.pauseNanos(waitedNanos));
        }
    }

    /** Zeroes all pinned memory, which takes nothing of the GPU. */
    void wipePinnedMemory() {
        for (Resource resource : resources) {
            if (resource instanceof PinnedMemory pinned) {
                pinned.host().fill((byte) 0);
            }
        }
    }

    /** Waits for all its streams. */
    void settle() {
        for (Resource resource : resources) {
            if (resource instanceof Stream stream) {
                await(stream::isIdle);
            }
        }
    }

    /** Frees all that it can, and then throws the first failure. No work may be in flight. */
    void free() {
        try (context) {
            RuntimeException first = null;
            for (Resource resource : resources.reversed()) {
                try {
                    resource.close();
                } catch (RuntimeException e) {
                    first = first == null ? e : first;
                }
            }
            if (first != null) {
                throw first;
            }
        }
    }
}
