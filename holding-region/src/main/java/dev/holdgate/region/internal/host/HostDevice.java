package dev.holdgate.region.internal.host;

import dev.holdgate.Tensor;
import dev.holdgate.internal.act.Refusal;
import dev.holdgate.internal.digest.Blake3;
import dev.holdgate.internal.digest.Measurement;
import dev.holdgate.internal.reduction.Mantissas;
import dev.holdgate.internal.region.Region;
import dev.holdgate.region.internal.device.Bulk;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.DeviceCipher;
import dev.holdgate.region.internal.device.Span;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A device whose memory is the host's. It does all its work on the calling thread, before the call returns. */
abstract sealed class HostDevice implements Device permits CpuDevice, EmulatedDevice {
    /** A delivery looks at its deadline and the epochs between pieces of this size. */
    static final long PIECE_BYTES = 1024 * 1024;

    private static final CompletableFuture<Void> WIPED = CompletableFuture.completedFuture(null);

    private final HostMemory pool;

    HostDevice(long capacityBytes) {
        this.pool = new HostMemory(capacityBytes);
    }

    /** Returns the bytes of a source that {@link #custodyOf} has accepted. */
    abstract MemorySegment bytesOf(Tensor source);

    /** Hands the receiver one piece of a region. */
    abstract void deliver(MemorySegment piece, Region.Receiver receiver) throws IOException, Refusal;

    @Override
    public long base() {
        return pool.address();
    }

    @Override
    public CompletableFuture<Measurement> capture(Tensor source, Contents target) {
        MemorySegment region = hostView(target.span());
        try {
            if (!source.strides().isDense()) {
                source.strides().gather(bytesOf(source), 0, region);
                return CompletableFuture.completedFuture(measure(target));
            }
            return CompletableFuture.completedFuture(
                    Blake3.snapshot(target.key(), bytesOf(source), region, target.dtype()));
        } catch (IllegalStateException | InternalError _) {
            // The JVM's words for an arena that was closed, and for a mapped file that was cut short.
            return CompletableFuture.failedFuture(Device.unreadableSource());
        }
    }

    @Override
    public List<Measurement> measureAgain(List<Contents> batch, List<@Nullable Measurement> expected) {
        if (batch.size() == 1) {
            return List.of(measure(batch.getFirst()));
        }
        for (int i = 0; i < batch.size(); i++) {
            if (batch.get(i).mantissas() != null) {
                return batch.stream().map(this::measure).toList();
            }
        }
        return Blake3.measure(pool.all(), batch);
    }

    Measurement measure(Contents contents) {
        MemorySegment region = hostView(contents.span());
        Mantissas mantissas = contents.mantissas();
        return mantissas == null
                ? Blake3.measure(contents.key(), region, contents.dtype())
                : mantissas.measure(contents.key(), region);
    }

    @Override
    public Bulk bulk() {
        return new HostBulk(this);
    }

    @Override
    public void copyOut(Span span, Region.Receiver receiver) throws IOException, Refusal {
        for (long done = 0; done < span.sizeBytes(); done += PIECE_BYTES) {
            deliver(pool.at(span.address() + done, Math.min(PIECE_BYTES, span.sizeBytes() - done)), receiver);
        }
    }

    @Override
    public DeviceCipher cipher() {
        return new HostCipher(pool);
    }

    @Override
    public CompletableFuture<Void> wipe(Span span) {
        // In pieces, since one long fill would keep the JVM from its safepoints.
        for (long done = 0; done < span.paddedBytes(); done += PIECE_BYTES) {
            pool.zero(span.address() + done, Math.min(PIECE_BYTES, span.paddedBytes() - done));
        }
        return WIPED;
    }

    @Override
    public MemorySegment hostView(Span span) {
        return pool.at(span.address(), span.sizeBytes());
    }

    @Override
    public void close() {
        pool.close();
    }
}
