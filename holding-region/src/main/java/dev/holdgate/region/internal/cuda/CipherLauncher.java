package dev.holdgate.region.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.format.age.ChunkKey;
import dev.holdgate.region.internal.host.HostMemory;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Runs the cipher's kernel. One thread at a time uses it, for one batch at a time. */
final class CipherLauncher {
    private static final long STAMP_STEP = 2;

    private final Kernel kernel;
    private final PinnedMemory records;
    private final MemorySegment messages;
    private final MemorySegment stamps;
    private long stamp;
    private int launched;

    CipherLauncher(Gpu gpu, int maxMessages) {
        this.kernel = gpu.kernel("chacha20_poly1305");
        this.records = gpu.pinnedMemory(maxMessages * (Message.LAYOUT.byteSize() + Long.BYTES));
        this.messages = records.host().fill((byte) 0).asSlice(0, maxMessages * Message.LAYOUT.byteSize());
        this.stamps = records.host().asSlice(messages.byteSize());
    }

    /** Queues a batch. Even if this throws, {@link #wipe} must follow once the stream has passed it. */
    void launch(Stream stream, List<Message> batch, ChunkKey key) {
        stamp += STAMP_STEP;
        launched = batch.size();
        for (int i = 0; i < launched; i++) {
            batch.get(i).write(messages.asSlice(i * Message.LAYOUT.byteSize(), Message.LAYOUT), key, stamp);
        }
        kernel.launch(stream, launched, 1, records.deviceAddressOf(messages), records.deviceAddressOf(stamps));
    }

    /** Returns whether every tag that the batch checked was right. The kernel must have finished. */
    boolean collect() {
        int count = launched;
        wipe();
        boolean authentic = true;
        for (int i = 0; i < count; i++) {
            long found = stamps.getAtIndex(JAVA_LONG, i);
            Records.requireFresh(found & -STAMP_STEP, stamp);
            authentic &= found == stamp;
        }
        return authentic;
    }

    /** Wipes the batch's copies of the key. */
    void wipe() {
        HostMemory.zero(messages, 0, launched * Message.LAYOUT.byteSize());
        launched = 0;
    }
}
