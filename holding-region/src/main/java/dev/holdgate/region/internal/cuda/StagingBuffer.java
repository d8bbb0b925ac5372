package dev.holdgate.region.internal.cuda;

import static dev.holdgate.format.age.Chunks.PLAIN_BYTES;
import static dev.holdgate.format.age.Chunks.SEALED_BYTES;

import dev.holdgate.Refusal;
import dev.holdgate.cuda.internal.driver.CudaException;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.format.age.ChunkKey;
import dev.holdgate.format.age.Chunks;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.digest.Pieces;
import dev.holdgate.region.internal.device.PieceCheck;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.region.internal.host.HostMemory;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Private memory that one window of a {@link Transfer} passes through. Its pieces are measured as they are copied to the
 * buffer's device memory, and sealed from there. Nothing crosses to the host until they have passed their check.
 *
 * <p>One thread at a time uses it: {@link #stage}, {@link #check} and {@link #startCopy} for each window, and at the end
 * {@link #wipe}.
 */
final class StagingBuffer {
    private final Gpu gpu;
    private final Health health;
    private final Fence kernels;
    private final Fence copy;
    private final PieceLauncher pieces;
    private final CipherLauncher cipher;
    private final long plain;
    private final long sealed;
    private final MemorySegment host;
    private final PinnedMemory head;

    /** Made in advance, since the heap may be full when it is needed. */
    private final BooleanSupplier deviceIsWiped = this::wipeDevice;

    // How much has been used since the last wipe.
    private long plainBytes;
    private long hostBytes;

    StagingBuffer(Gpu gpu, Health health, Size size) {
        long plainCapacity = size.copyBytes + (size == Size.SMALL ? 0 : Pieces.BYTES);
        int chunks = (int) (size.copyBytes / PLAIN_BYTES) + 1;
        long sealedCapacity = (long) chunks * SEALED_BYTES;
        this.gpu = gpu;
        this.health = health;
        this.kernels = gpu.fence(gpu.streams().forKernels(size));
        this.copy = gpu.fence(gpu.streams().forCopies(size));
        this.pieces = new PieceLauncher(gpu, Pieces.count(2 * size.copyBytes));
        this.cipher = new CipherLauncher(gpu, chunks);
        this.plain = gpu.deviceMemory(plainCapacity + sealedCapacity); // In one run, for Transfer.direct.
        this.sealed = plain + plainCapacity;
        this.host = gpu.pinnedMemory(sealedCapacity).host();
        this.head = gpu.pinnedMemory(PLAIN_BYTES);
    }

    /** Queues a window's kernels. The copy of the window before must have finished. */
    void stage(Transfer transfer, int window) {
        health.run(() -> kernels.queue(() -> {
            long body = transfer.contents().address();
            if (transfer.check() != null) {
                int first = transfer.firstPiece(window);
                plainBytes = Math.max(plainBytes, transfer.offset(window + 1) - Pieces.offset(first));
                pieces.launch(kernels.stream(), transfer.contents(), first, transfer.endPiece(window) - first, plain);
                body = plain - Pieces.offset(first);
            }
            ChunkKey key = transfer.key();
            if (key != null) {
                cipher.launch(kernels.stream(), messages(transfer, window, body), key);
            }
        }));
    }

    /** Describes a window's chunks, given where the region's first byte would lie. */
    private List<Message> messages(Transfer transfer, int window, long body) {
        int headBytes = transfer.head().length;
        if (window == 0) {
            head.host().copyFrom(MemorySegment.ofArray(transfer.head()));
        }
        Chunks chunks = transfer.chunks();
        List<Message> batch = new ArrayList<>();
        for (long chunk = transfer.firstChunk(window); chunk < transfer.firstChunk(window + 1); chunk++) {
            int start = chunk == 0 ? headBytes : 0;
            batch.add(new Message(
                    false,
                    MemorySegment.ofArray(chunks.nonceOf(chunk)),
                    head.deviceAddressOf(head.host()),
                    start,
                    body + chunk * PLAIN_BYTES + start - headBytes,
                    chunks.plainBytesOf(chunk) - start,
                    sealed + (long) batch.size() * SEALED_BYTES));
        }
        return batch;
    }

    /** Waits for the window's kernels, and returns only if each of its pieces has passed. */
    void check(Transfer transfer) throws Refusal {
        health.run(() -> {
            kernels.await();
            var _ = cipher.collect();
        });
        PieceCheck check = transfer.check();
        if (check != null) {
            int piece = pieces.first();
            for (Measurement found : health.guard(pieces::collect)) {
                check.require(piece++, found);
            }
        }
    }

    /** Returns this much of its own pinned memory, which stays valid until the next copy. */
    MemorySegment host(long bytes) {
        hostBytes = Math.max(hostBytes, bytes);
        return host.asSlice(0, bytes);
    }

    /** Queues the copy of a checked window, to {@link #host} or to a registered buffer. */
    void startCopy(Transfer transfer, MemorySegment target) throws IOException {
        boolean queued = health.guard(() -> {
            try {
                copy.queue(() -> copy.stream().copyToHost(transfer.key() == null ? plain : sealed, target));
                return true;
            } catch (IllegalStateException failure) {
                if (failure instanceof CudaException || target.scope().isAlive()) {
                    throw failure;
                }
                return false;
            }
        });
        if (!queued) {
            throw new IOException("the destination's buffer has been freed");
        }
    }

    void awaitCopy() {
        health.run(copy::await);
    }

    /** Reads records that are no part of an output. */
    MemorySegment read(long address, long bytes) {
        MemorySegment records = host(bytes);
        health.run(() -> copy.run(() -> copy.stream().copyToHost(address, records)));
        return records;
    }

    /** Decrypts one window's worth of a parked region into its place, and returns whether it was unchanged. */
    boolean open(MemorySegment ciphertext, ChunkKey key, Span span, long firstChunk) {
        Chunks chunks = new Chunks(span.sizeBytes());
        long endChunk = Math.min(chunks.count(), firstChunk + Size.of(span).copyBytes / PLAIN_BYTES);
        List<Message> batch = new ArrayList<>();
        for (long chunk = firstChunk; chunk < endChunk; chunk++) {
            batch.add(new Message(
                    true,
                    MemorySegment.ofArray(chunks.nonceOf(chunk)),
                    0,
                    0,
                    sealed + (chunk - firstChunk) * SEALED_BYTES,
                    chunks.plainBytesOf(chunk),
                    span.address() + chunk * PLAIN_BYTES));
        }
        long start = firstChunk * SEALED_BYTES;
        long bytes = Math.min(chunks.sealedBytes(), endChunk * SEALED_BYTES) - start;
        MemorySegment pinned = host(bytes).copyFrom(ciphertext.asSlice(start, bytes));
        return health.guard(() -> {
            kernels.run(() -> {
                kernels.stream().copyToDevice(pinned, sealed);
                cipher.launch(kernels.stream(), batch, key);
            });
            return cipher.collect();
        });
    }

    /** Gives {@link #wipe} a head start, once the last copy has finished. It leaves to that whatever fails here. */
    void startWipe() {
        try {
            zeroPlain();
        } catch (RuntimeException | Error failure) {
            health.fail(failure);
        }
    }

    /** Waits for all its work, and zeroes what that used. It runs after a failure too, which it must not hide. */
    void wipe() {
        try {
            gpu.await(deviceIsWiped);
        } catch (RuntimeException fault) {
            health.fail(fault);
        } finally {
            cipher.wipe();
            HostMemory.zero(host, 0, hostBytes);
            plainBytes = 0;
            hostBytes = 0;
        }
    }

    /** Takes the next step of the wipe on the GPU, and returns whether that is over. */
    private boolean wipeDevice() {
        if (!copy.isReached()) {
            return false;
        }
        zeroPlain();
        return kernels.isReached();
    }

    private void zeroPlain() {
        if (plainBytes > 0) {
            kernels.queue(() -> kernels.stream().zero(plain, plainBytes));
            plainBytes = 0;
        }
    }
}
