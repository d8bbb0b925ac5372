package dev.holdgate.region.internal.host;

import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.digest.Blake3;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.digest.Pieces;
import dev.holdgate.format.tensor.Mantissas;
import dev.holdgate.region.internal.device.Bulk;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.DeviceCipher;
import dev.holdgate.region.internal.device.PieceCheck;
import dev.holdgate.region.internal.device.SlotMemory;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.spi.backend.Region;
import dev.holdgate.spi.backend.Regions;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A device whose memory is the host's. It does all its work on the calling thread, before the call returns.
 *
 * <p>No destination reads a region. Each span has private staging at the same offset of a second mapping, of which it uses
 * a few pieces at most. Bytes are hashed once they are there, and leave from there.
 */
public abstract sealed class HostDevice implements Device permits CpuDevice, EmulatedDevice {
    static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    /** A tensor of fewer pieces is hashed before another thread would be much help. */
    private static final int MIN_SHARED_PIECES = 16;

    /** How many pieces of a large tensor are staged at once. */
    private static final int STAGED_PIECES =
            Math.min(MIN_SHARED_PIECES, 4 * Runtime.getRuntime().availableProcessors());

    /** It stands for any other thread. */
    private static final Thread OTHER =
            Thread.ofVirtual().inheritInheritableThreadLocals(false).unstarted(() -> {});

    private final HostMemory pool;
    private final HostMemory staging;

    /** See {@link Contents#firstNode}. A region's future publishes its entries. */
    private final Measurement[] nodes;

    HostDevice(long capacityBytes) {
        this.pool = new HostMemory(capacityBytes);
        try {
            this.staging = new HostMemory(capacityBytes);
        } catch (IllegalStateException noRoom) {
            pool.close();
            throw noRoom;
        }
        this.nodes = new Measurement[Contents.nodeCapacity(capacityBytes)];
    }

    /** Returns the bytes of a source that {@link #custodyOf} has accepted. */
    abstract MemorySegment bytesOf(Tensor source);

    /** Returns a span's bytes. */
    public MemorySegment view(Span span) {
        return pool.at(offsetOf(span), span.sizeBytes());
    }

    private long offsetOf(Span span) {
        return span.address() - pool.address();
    }

    @Override
    public long base() {
        return pool.address();
    }

    @Override
    public CompletableFuture<Measurement> capture(Tensor source, Contents target) {
        try {
            return CompletableFuture.completedFuture(copyAndMeasure(source, target));
        } catch (IllegalStateException | InternalError _) {
            // The JVM's words for an arena that was closed, and for a mapped file that was cut short.
            return CompletableFuture.failedFuture(Device.unreadableSource());
        }
    }

    @Override
    public CompletableFuture<Void> copyInStreamOrder(Tensor source, List<Tensor> parts, List<Span> targets) {
        try {
            for (int i = 0; i < parts.size(); i++) {
                gather(parts.get(i), targets.get(i));
            }
            return DONE;
        } catch (IllegalStateException | InternalError _) {
            return CompletableFuture.failedFuture(Device.unreadableSource());
        }
    }

    @Override
    public CompletableFuture<Measurement> measure(Contents contents) {
        return CompletableFuture.completedFuture(measureFirst(null, contents));
    }

    List<Measurement> capture(List<Tensor> sources, List<Contents> targets) throws Refusal {
        try {
            if (!targets.stream().allMatch(Contents::isSmall)) {
                return IntStream.range(0, sources.size())
                        .mapToObj(i -> copyAndMeasure(sources.get(i), targets.get(i)))
                        .toList();
            }
            for (int i = 0; i < sources.size(); i++) {
                gather(sources.get(i), targets.get(i).span());
            }
            return measureSmall(pool, targets);
        } catch (IllegalStateException | InternalError _) {
            throw Device.unreadableSource();
        }
    }

    private Measurement copyAndMeasure(Tensor source, Contents target) {
        if (source.strides().isDense()) {
            return measureFirst(bytesOf(source), target);
        }
        gather(source, target.span());
        return measureFirst(null, target);
    }

    private void gather(Tensor source, Span target) {
        source.strides().gather(bytesOf(source), 0, view(target));
    }

    List<Measurement> measureFirst(List<Contents> batch) {
        if (batch.size() == 1) {
            return List.of(measureFirst(null, batch.getFirst()));
        }
        Iterator<Measurement> small = measureSmall(
                        pool, batch.stream().filter(Contents::isSmall).toList())
                .iterator();
        List<Measurement> found = new ArrayList<>(batch.size());
        batch.forEach(contents -> found.add(contents.isSmall() ? small.next() : measureFirst(null, contents)));
        return found;
    }

    private List<Measurement> measureSmall(HostMemory memory, List<Contents> batch) {
        List<Measurement> found = Blake3.measure(memory.all(), base(), batch);
        for (int i = 0; i < batch.size(); i++) {
            Span span = batch.get(i).span();
            Mantissas mantissas = batch.get(i).mantissas();
            if (mantissas != null) {
                found.set(i, mantissas.correct(found.get(i), memory.at(offsetOf(span), span.sizeBytes()), 0));
            }
        }
        return found;
    }

    /** With a source, it fills the region from that as it goes. */
    private Measurement measureFirst(@Nullable MemorySegment source, Contents contents) {
        MemorySegment region = view(contents.span());
        if (contents.pieces() == 1) {
            return measurePiece(contents, 0, source, region);
        }
        int first = contents.firstNode(base());
        IntConsumer measure = piece -> nodes[first + piece] =
                measurePiece(contents, piece, source == null ? null : pieceOf(source, piece), pieceOf(region, piece));
        // The JVM may report a mapped file that was cut short only after the turn that read it has ended.
        if (contents.pieces() >= MIN_SHARED_PIECES
                && (source == null || (source.isAccessibleBy(OTHER) && !source.isMapped()))) {
            SharedLoop.run(contents.pieces(), measure);
        } else {
            IntStream.range(0, contents.pieces()).forEach(measure);
        }
        return Pieces.merge(contents.key(), nodes(contents));
    }

    private static Measurement measurePiece(
            Contents contents, int piece, @Nullable MemorySegment source, MemorySegment bytes) {
        Measurement found =
                Blake3.measurePiece(contents.key(), source, bytes, piece, contents.pieces() == 1, contents.dtype());
        Mantissas mantissas = contents.mantissas();
        return mantissas == null ? found : mantissas.correct(found, bytes, Pieces.offset(piece));
    }

    private static MemorySegment pieceOf(MemorySegment whole, int piece) {
        return whole.asSlice(Pieces.offset(piece), Pieces.sizeBytes(piece, whole.byteSize()));
    }

    @Override
    public List<Measurement> nodes(Contents contents) {
        int first = contents.firstNode(base());
        return List.of(Arrays.copyOfRange(nodes, first, first + contents.pieces()));
    }

    @Override
    public List<Measurement> measureAgain(List<Contents> batch, List<@Nullable Measurement> expected) {
        if (batch.size() == 1) {
            return List.of(stageSmall(batch.getFirst()));
        }
        for (int i = 0; i < batch.size(); i++) {
            Span span = batch.get(i).span();
            MemorySegment.copy(pool.all(), offsetOf(span), staging.all(), offsetOf(span), span.sizeBytes());
        }
        return measureSmall(staging, batch);
    }

    private Measurement stageSmall(Contents contents) {
        Span span = contents.span();
        return measurePiece(contents, 0, view(span), staging.at(offsetOf(span), span.sizeBytes()));
    }

    @Override
    public void copyOut(Contents contents, PieceCheck check, Region.Receiver receiver) throws IOException, Refusal {
        Span span = contents.span();
        if (contents.isSmall()) {
            if (span.sizeBytes() > 0) {
                receiver.accept(staging.at(offsetOf(span), span.sizeBytes()));
            }
            return;
        }
        MemorySegment region = view(span);
        Measurement[] found = new Measurement[contents.pieces() < MIN_SHARED_PIECES ? 1 : STAGED_PIECES];
        long stagedBytes = Math.min(span.sizeBytes(), Pieces.offset(found.length));
        try {
            for (int first = 0; first < contents.pieces(); first += found.length) {
                int from = first;
                int count = Math.min(found.length, contents.pieces() - from);
                MemorySegment staged =
                        staging.at(offsetOf(span), Math.min(stagedBytes, span.sizeBytes() - Pieces.offset(from)));
                SharedLoop.run(
                        count,
                        i -> found[i] =
                                measurePiece(contents, from + i, pieceOf(region, from + i), pieceOf(staged, i)));
                for (int i = 0; i < count; i++) {
                    check.require(from + i, found[i]);
                    receiver.accept(pieceOf(staged, i));
                }
            }
        } finally {
            staging.zero(offsetOf(span), stagedBytes);
        }
    }

    @Override
    public Bulk bulk() {
        return new HostBulk(this);
    }

    @Override
    public DeviceCipher cipher() {
        return new HostCipher(this);
    }

    @Override
    public CompletableFuture<Void> wipe(Span span) {
        int pieces = Pieces.count(span.paddedBytes());
        if (pieces < MIN_SHARED_PIECES || !zeroOnAllCores(span, pieces)) {
            pool.zero(offsetOf(span), span.paddedBytes());
        }
        if (span.sizeBytes() <= Regions.SMALL_BYTES) {
            staging.zero(offsetOf(span), span.sizeBytes());
        }
        return DONE;
    }

    /** Returns false if there is no heap for that. */
    private boolean zeroOnAllCores(Span span, int pieces) {
        try {
            SharedLoop.run(
                    pieces, i -> pool.zero(offsetOf(span) + Pieces.offset(i), Pieces.sizeBytes(i, span.paddedBytes())));
            return true;
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    @Override
    public SlotMemory allocateSlot(long sizeBytes) throws Refusal {
        try {
            return new HostSlot(new HostMemory(sizeBytes));
        } catch (IllegalStateException _) {
            throw Device.noMemoryForSlot(sizeBytes);
        }
    }

    @Override
    public void close() {
        try (pool) {
            staging.close();
        }
    }
}
