package dev.holdgate.format.tensor;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Carries out a plan on the calling thread. {@code reduce.cuh} is its twin, and gives the same bits. */
public final class Reducer {
    private final Plan plan;
    private final FloatFormat from;
    private final FloatFormat to;
    private final MemorySegment source;
    private final MemorySegment values;
    private final MemorySegment indices;
    private final MemorySegment scales;
    private final boolean quantises;
    private final @Nullable Leaders leaders;

    private Reducer(Plan plan, MemorySegment source, MemorySegment values, MemorySegment aside) {
        this.plan = plan;
        this.from = FloatFormat.of(plan.source());
        this.to = FloatFormat.of(plan.rounded());
        this.source = source;
        this.values = values;
        this.indices = aside;
        this.scales = aside.asSlice(plan.indicesBytes());
        this.quantises = plan.quantises();
        this.leaders = plan.ranks() ? new Leaders(to, (int) plan.kept()) : null;
    }

    /** Writes the result to memory that does not overlap the source. */
    public static void reduce(Plan plan, MemorySegment source, MemorySegment target) {
        new Reducer(plan, source, target.asSlice(plan.values().offset()), target.asSlice(plan.asideOffset())).run();
    }

    /** Writes the result over the front of a source that it {@linkplain Plan#fitsInPlace fits}. */
    public static void reduceInPlace(Plan plan, MemorySegment region) {
        if (plan.parts().size() == 1) {
            new Reducer(plan, region, region, MemorySegment.NULL).run();
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment aside = arena.allocate(plan.asideBytes());
            try {
                new Reducer(plan, region, region, aside).run();
                if (plan.values().offset() > 0) {
                    MemorySegment.copy(
                            region,
                            0,
                            region,
                            plan.values().offset(),
                            plan.values().sizeBytes());
                }
                region.asSlice(plan.asideOffset()).copyFrom(aside);
            } finally {
                aside.fill((byte) 0);
            }
        }
    }

    private void run() {
        for (long row = 0; row < plan.rows(); row++) {
            if (leaders != null) {
                rank(row, leaders);
            }
            if (quantises) {
                quantise(row);
            } else {
                for (long place = 0; place < plan.kept(); place++) {
                    Elements.write(values, (row * plan.kept() + place) * to.bytes(), to.bytes(), kept(row, place));
                }
            }
            if (leaders != null) {
                leaders.wipe();
            }
        }
    }

    private void rank(long row, Leaders best) {
        // Rounding keeps order, so a value that is no greater than one that lost need not be rounded.
        long beaten = Long.MIN_VALUE;
        for (int column = 0; column < plan.window(); column++) {
            long exact = exact(row, column);
            long rank = from.rank(exact);
            if ((rank > beaten || column < plan.kept()) && !best.offer(round(exact), column)) {
                beaten = rank;
            }
        }
        for (long place = 0; place < plan.kept(); place++) {
            Elements.write(indices, (row * plan.kept() + place) * Integer.BYTES, Integer.BYTES, best.column(place));
        }
    }

    private void quantise(long row) {
        long greatest = 0;
        for (long place = 0; place < plan.kept(); place++) {
            greatest = Math.max(greatest, to.finiteMagnitude(kept(row, place)));
        }
        int scale = to.scaleFor(greatest);
        Elements.write(scales, row * Float.BYTES, Float.BYTES, Float.floatToRawIntBits(Math.scalb(1f, scale)));
        for (long place = 0; place < plan.kept(); place++) {
            Elements.write(values, row * plan.kept() + place, Byte.BYTES, to.quantise(kept(row, place), scale));
        }
    }

    private long kept(long row, long place) {
        return leaders == null ? round(exact(row, place)) : leaders.element(place);
    }

    private long exact(long row, long column) {
        return Elements.read(source, (row * plan.columns() + column) * from.bytes(), from.bytes());
    }

    private long round(long element) {
        return from.convert(element, to, plan.roundedBits());
    }
}
