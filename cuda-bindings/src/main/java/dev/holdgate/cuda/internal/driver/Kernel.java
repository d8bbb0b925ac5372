package dev.holdgate.cuda.internal.driver;

import static dev.holdgate.cuda.internal.ffm.Library.C_LONG_LONG;
import static dev.holdgate.cuda.internal.ffm.Library.C_POINTER;
import static dev.holdgate.cuda.internal.ffm.ModuleApi.cuLaunchKernel;
import static java.lang.foreign.MemorySegment.NULL;

import java.lang.foreign.MemorySegment;

/** A kernel of a {@link Program}, valid until that is closed. The driver copies its arguments during a launch. */
public final class Kernel {
    private final Context context;
    private final MemorySegment handle;
    private final int threads;
    private final int localBytes;

    Kernel(Context context, MemorySegment handle, int threads, int localBytes) {
        this.context = context;
        this.handle = handle;
        this.threads = threads;
        this.localBytes = localBytes;
    }

    /** Returns how much device memory each thread uses for what does not fit its registers. */
    public int localBytes() {
        return localBytes;
    }

    /** Queues a kernel whose parameters are all 64-bit words. */
    public void launch(Stream stream, int columns, int rows, long... words) {
        launch(stream, columns, rows, NULL, words);
    }

    /** Queues a kernel whose parameters are a struct, given here on the heap or in native memory, and then 64-bit words. */
    public void launch(Stream stream, int columns, int rows, MemorySegment struct, long... words) {
        launch(stream.handle(), columns, rows, struct, words);
    }

    /** Does the same on somebody's stream in the kernel's context. */
    public void launch(long stream, int columns, int rows, MemorySegment struct, long... words) {
        context.run("cuLaunchKernel", arena -> {
            int first = struct.equals(NULL) ? 0 : 1;
            MemorySegment values = arena.allocateFrom(C_LONG_LONG, words);
            MemorySegment arguments = arena.allocate(C_POINTER, words.length + 1L);
            arguments.set(
                    C_POINTER,
                    0,
                    struct.isNative()
                            ? struct
                            : arena.allocate(struct.byteSize(), Long.BYTES).copyFrom(struct));
            for (int i = 0; i < words.length; i++) {
                arguments.setAtIndex(C_POINTER, (long) first + i, values.asSlice(i * C_LONG_LONG.byteSize()));
            }
            return cuLaunchKernel(
                    handle, columns, rows, 1, threads, 1, 1, 0, MemorySegment.ofAddress(stream), arguments, NULL);
        });
    }
}
