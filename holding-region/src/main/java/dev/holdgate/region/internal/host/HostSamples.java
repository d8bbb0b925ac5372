package dev.holdgate.region.internal.host;

import dev.holdgate.Refusal;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.internal.device.StepRows;
import dev.holdgate.spi.backend.Samples;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One step's shares in host memory. */
public final class HostSamples implements Samples {
    private final CompletableFuture<List<@Nullable Measurement>> measured = new CompletableFuture<>();
    private final StepRows rows;
    private final List<@Nullable Draw> draws;
    private final int first;
    private final MemorySegment shares;

    HostSamples(MemorySegment memory, StepRows rows, List<@Nullable Draw> draws) throws Refusal {
        this.rows = rows;
        this.draws = new ArrayList<>(draws);
        this.first = rows.take(draws.size());
        this.shares = memory.asSlice((long) first * Share.BYTES, (long) draws.size() * Share.BYTES);
    }

    /** Returns the memory of its shares. */
    public MemorySegment shares() {
        return shares;
    }

    void measure() {
        List<@Nullable Measurement> found = new ArrayList<>(draws.size());
        for (int row = 0; row < draws.size(); row++) {
            Draw draw = draws.get(row);
            found.add(draw == null ? null : Share.measure(share(row), draw.key()));
        }
        measured.complete(Collections.unmodifiableList(found));
    }

    private MemorySegment share(int row) {
        return shares.asSlice((long) row * Share.BYTES, Share.BYTES);
    }

    @Override
    public CompletableFuture<List<@Nullable Measurement>> measured() {
        return measured;
    }

    @Override
    public List<@Nullable Sample> copyOut(List<RowPermit> permits) {
        List<@Nullable Sample> samples = new ArrayList<>(permits.size());
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment staged = arena.allocate(Share.BYTES, Long.BYTES);
            try {
                for (RowPermit permit : permits) {
                    Draw draw = draws.get(permit.row());
                    if (draw == null) {
                        throw new IllegalArgumentException("row " + permit.row() + " had no draw");
                    }
                    staged.copyFrom(share(permit.row()));
                    boolean matches = Share.measure(staged, draw.key()).equals(permit.expected());
                    samples.add(matches ? Share.read(staged, permit.logprobs()) : null);
                }
            } finally {
                HostMemory.zero(staged, 0, Share.BYTES);
            }
        }
        return samples;
    }

    @Override
    public void close() {
        HostMemory.zero(shares, 0, shares.byteSize());
        rows.giveBack(first, draws.size());
    }
}
