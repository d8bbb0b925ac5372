package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.COPY;
import static dev.holdgate.region.internal.cuda.Layouts.DIMENSION;
import static dev.holdgate.region.internal.cuda.Layouts.GATHER;
import static dev.holdgate.region.internal.cuda.Layouts.offset;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.Kernel;
import dev.holdgate.data.Strides;
import dev.holdgate.region.internal.device.Span;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Queues copies of tensors, dense or strided, into their spans. It keeps nothing for them, so any thread may call. */
final class Gatherer {
    private static final long RUN = offset(GATHER, "run");
    private static final long RANK = offset(GATHER, "rank");
    private static final long DIMENSIONS = offset(GATHER, "dimensions");
    private static final long COPIES = offset(GATHER, "copies");
    private static final long EXTENT = offset(DIMENSION, "extent");
    private static final long STRIDE = offset(DIMENSION, "stride");
    private static final long SOURCE = offset(COPY, "source");
    private static final long TARGET = offset(COPY, "target");
    private static final long LENGTH = offset(COPY, "length");

    private final Kernel kernel;

    private record Copy(long source, Span target) {}

    Gatherer(Gpu gpu) {
        this.kernel = gpu.kernel("gather");
    }

    /** Queues the copies of parts of a tensor. Those with the same strides share launches. */
    void queue(long stream, Source source, Tensor whole, List<Tensor> parts, List<Span> targets) {
        Map<Strides, List<Copy>> groups = new LinkedHashMap<>();
        for (int i = 0; i < parts.size(); i++) {
            if (targets.get(i).sizeBytes() > 0) {
                groups.computeIfAbsent(parts.get(i).strides(), _ -> new ArrayList<>())
                        .add(new Copy(source.addressOf(parts.get(i), whole), targets.get(i)));
            }
        }
        groups.forEach((strides, copies) -> {
            for (int done = 0; done < copies.size(); done += Layouts.GATHER_COPIES) {
                launch(stream, strides, copies.subList(done, Math.min(copies.size(), done + Layouts.GATHER_COPIES)));
            }
        });
    }

    private void launch(long stream, Strides strides, List<Copy> copies) {
        MemorySegment views = MemorySegment.ofArray(new long[(int) (GATHER.byteSize() / Long.BYTES)]);
        views.set(JAVA_LONG, RUN, strides.runBytes());
        views.set(JAVA_LONG, RANK, strides.dimensions().size());
        for (int i = 0; i < strides.dimensions().size(); i++) {
            long at = DIMENSIONS + i * DIMENSION.byteSize();
            views.set(JAVA_LONG, at + EXTENT, strides.dimensions().get(i).extent());
            views.set(JAVA_LONG, at + STRIDE, strides.dimensions().get(i).strideBytes());
        }
        long longest = 0;
        for (int i = 0; i < copies.size(); i++) {
            long at = COPIES + i * COPY.byteSize();
            Span target = copies.get(i).target();
            views.set(JAVA_LONG, at + SOURCE, copies.get(i).source());
            views.set(JAVA_LONG, at + TARGET, target.address());
            views.set(JAVA_LONG, at + LENGTH, target.sizeBytes());
            longest = Math.max(longest, target.sizeBytes());
        }
        kernel.launch(stream, Math.toIntExact(Math.ceilDiv(longest, Layouts.GATHER_BYTES)), copies.size(), views);
    }
}
