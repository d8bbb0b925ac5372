package dev.holdgate.region.internal.cuda;

import dev.holdgate.Refusal;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.region.internal.device.StepRows;
import dev.holdgate.spi.backend.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One step's shares in GPU memory. */
final class CudaSamples implements Samples {
    /** This many shares are a multiple of {@link Span#ALIGNMENT}, so that a wipe reaches no other step's. */
    private static final int ROW_UNIT = 16;

    private final CompletableFuture<List<@Nullable Measurement>> measured = new CompletableFuture<>();
    private final CudaSamplers device;
    private final SamplerMemory memory;
    private final StepRows open;
    private final List<@Nullable Draw> draws;
    private final int room;
    private final int first;

    CudaSamples(CudaSamplers device, SamplerMemory memory, StepRows open, List<@Nullable Draw> draws) throws Refusal {
        this.device = device;
        this.memory = memory;
        this.open = open;
        this.draws = draws;
        this.room = Math.ceilDiv(Math.max(1, draws.size()), ROW_UNIT) * ROW_UNIT;
        this.first = open.take(room);
    }

    /** Returns where its first row's share lies. */
    long address() {
        return memory.shares().address() + (long) first * Share.BYTES;
    }

    @Override
    public CompletableFuture<List<@Nullable Measurement>> measured() {
        return measured;
    }

    @Override
    public List<@Nullable Sample> copyOut(List<RowPermit> permits) {
        if (measured.state() != Future.State.SUCCESS) {
            throw new IllegalStateException("a step was to be copied out before it had been measured");
        }
        List<ShareCopier.Copy> copies = new ArrayList<>(permits.size());
        for (RowPermit permit : permits) {
            Draw draw = draws.get(permit.row());
            if (draw == null) {
                throw new IllegalArgumentException("row " + permit.row() + " had no draw");
            }
            copies.add(new ShareCopier.Copy(address() + (long) permit.row() * Share.BYTES, draw, permit));
        }
        return copies.isEmpty()
                ? List.of()
                : device.health.guard(() -> memory.copier().run(copies));
    }

    @Override
    public void close() {
        device.wipeAfter(measured, new Span(0, address(), (long) room * Share.BYTES), () -> open.giveBack(first, room));
    }
}
