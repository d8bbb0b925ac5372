package dev.holdgate.region.internal.cuda;

import dev.holdgate.Refusal;
import dev.holdgate.format.age.ChunkKey;
import dev.holdgate.format.age.Chunks;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.DeviceCipher;
import dev.holdgate.region.internal.device.PieceCheck;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.region.internal.host.HostMemory;
import dev.holdgate.spi.backend.Region.DirectReceiver;
import dev.holdgate.spi.backend.Region.Receiver;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Brings regions to the host on the calling thread, in the clear or sealed, through a fixed set of staging buffers. */
final class Downloads implements DeviceCipher {
    /** While the receiver reads one window, the next crosses the bus and the one after is hashed. */
    private static final int WINDOWS_IN_FLIGHT = 3;

    private static final int BUFFERS = 8;

    private static final int LEFT_FOR_OTHERS = 3;

    private final Registrations registrations;

    /** Receivers read these in place, and may stall on them, so nobody waits for one. */
    private final Size.Both<ResourcePool<StagingBuffer>> lent;

    /** No receiver sees these, so a thread may wait its turn. */
    private final Size.Both<ResourcePool<StagingBuffer>> spare;

    Downloads(Gpu gpu, Health health, Registrations registrations) {
        this.registrations = registrations;
        this.lent = Size.Both.of(size -> new ResourcePool<>(BUFFERS, () -> new StagingBuffer(gpu, health, size)));
        this.spare = Size.Both.of(size -> new ResourcePool<>(1, () -> new StagingBuffer(gpu, health, size)));
    }

    @Override
    public void seal(byte[] head, Contents contents, @Nullable PieceCheck check, ChunkKey key, Receiver receiver)
            throws IOException, Refusal {
        key.beginSealing();
        run(new Transfer(contents, check, head, key), receiver);
    }

    void run(Transfer transfer, Receiver receiver) throws IOException, Refusal {
        // The buffers are wiped, and so every copy has landed, before the registration is given back.
        try (Registrations.Use use = registrations.use(receiver)) {
            Transfer piped = use == null ? transfer : transfer.direct();
            ResourcePool<StagingBuffer> pool = lent.get(transfer.contents().span());
            List<StagingBuffer> buffers = pool.tryTake(Math.min(WINDOWS_IN_FLIGHT, piped.windows()), LEFT_FOR_OTHERS);
            if (buffers.isEmpty()) {
                relay(transfer, receiver);
                return;
            }
            try {
                pipeline(piped, buffers, receiver, use == null ? null : use.receiver());
            } finally {
                // The last window's buffer goes first, so that one wait covers them all. An iterator would need heap.
                for (int i = 1; i <= buffers.size(); i++) {
                    StagingBuffer buffer = buffers.get((piped.windows() - i) % buffers.size());
                    buffer.wipe();
                    pool.giveBack(buffer);
                }
            }
        }
    }

    private static void pipeline(
            Transfer transfer, List<StagingBuffer> buffers, Receiver receiver, @Nullable DirectReceiver direct)
            throws IOException, Refusal {
        int depth = buffers.size();
        for (int window = 0; window < depth; window++) {
            buffers.get(window).stage(transfer, window);
        }
        int copying = 0;
        for (int window = 0; window < transfer.windows(); window++) {
            // The next copy is queued behind this one, so that the bus never idles.
            for (; copying < Math.min(transfer.windows(), window + Math.min(2, depth)); copying++) {
                StagingBuffer next = buffers.get(copying % depth);
                long bytes = transfer.outputBytes(copying);
                next.check(transfer);
                next.startCopy(transfer, direct == null ? next.host(bytes) : direct.next(bytes));
            }
            StagingBuffer buffer = buffers.get(window % depth);
            buffer.awaitCopy();
            if (window + depth < transfer.windows()) {
                buffer.stage(transfer, window + depth);
            } else {
                buffer.startWipe();
            }
            if (direct == null) {
                receiver.accept(buffer.host(transfer.outputBytes(window)));
            }
        }
    }

    /** Delivers from ordinary memory, at the cost of one more copy, when other receivers have every buffer. */
    private void relay(Transfer transfer, Receiver receiver) throws IOException, Refusal {
        ResourcePool<StagingBuffer> pool = spare.get(transfer.contents().span());
        long mostBytes = Math.max(transfer.outputBytes(0), transfer.outputBytes(transfer.windows() - 1));
        try (HostMemory relayed = relayMemory(mostBytes)) {
            try {
                for (int window = 0; window < transfer.windows(); window++) {
                    MemorySegment bytes = relayed.all().asSlice(0, transfer.outputBytes(window));
                    StagingBuffer buffer = pool.take();
                    try {
                        buffer.stage(transfer, window);
                        buffer.check(transfer);
                        buffer.startCopy(transfer, buffer.host(bytes.byteSize()));
                        buffer.awaitCopy();
                        bytes.copyFrom(buffer.host(bytes.byteSize()));
                    } finally {
                        buffer.wipe();
                        pool.giveBack(buffer);
                    }
                    receiver.accept(bytes);
                }
            } finally {
                relayed.zero(0, mostBytes);
            }
        }
    }

    private static HostMemory relayMemory(long sizeBytes) {
        try {
            return new HostMemory(sizeBytes);
        } catch (IllegalStateException _) {
            throw new OutOfMemoryError("the host has no room to stage " + sizeBytes + " bytes");
        }
    }

    @Override
    public boolean open(MemorySegment sealed, ChunkKey key, Span span) {
        long count = new Chunks(span.sizeBytes()).count();
        for (long chunk = 0; chunk < count; chunk += Size.of(span).copyBytes / Chunks.PLAIN_BYTES) {
            long first = chunk;
            if (!borrow(spare.get(span), buffer -> buffer.open(sealed, key, span, first))) {
                return false;
            }
        }
        return true;
    }

    /** Reads measurements that kernels have left in device memory. */
    List<Measurement> measurements(long address, int count) {
        long recordBytes = Layouts.RESULT.byteSize();
        List<Measurement> found = new ArrayList<>(count);
        while (found.size() < count) {
            int some = (int) Math.min(count - found.size(), Size.LARGE.copyBytes / recordBytes);
            long from = address + found.size() * recordBytes;
            found.addAll(borrow(spare.large(), buffer -> {
                MemorySegment records = buffer.read(from, some * recordBytes);
                return IntStream.range(0, some)
                        .mapToObj(i -> Result.measurementIn(records, i))
                        .toList();
            }));
        }
        return found;
    }

    private static <R> R borrow(ResourcePool<StagingBuffer> pool, Function<StagingBuffer, R> work) {
        return pool.borrow(buffer -> {
            try {
                return work.apply(buffer);
            } finally {
                buffer.wipe();
            }
        });
    }
}
