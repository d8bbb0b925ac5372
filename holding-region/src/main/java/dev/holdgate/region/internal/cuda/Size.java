package dev.holdgate.region.internal.cuda;

import dev.holdgate.format.digest.Pieces;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.spi.backend.Regions;
import java.util.function.Function;

/** Small and large acts share no buffer or queue, and no stream but the one for wipes, so that a large one never stands in a small one's way. */
enum Size {
    SMALL(Layouts.LAUNCH_ACTS, Regions.SMALL_BYTES),
    LARGE(1, 8L * Pieces.BYTES);

    /** The most acts that share a launch without having been held together. */
    final int batchActs;

    /** The most bytes in one copy through pinned memory. */
    final long copyBytes;

    Size(int batchActs, long copyBytes) {
        this.batchActs = batchActs;
        this.copyBytes = copyBytes;
    }

    static Size of(Span span) {
        return span.sizeBytes() <= Regions.SMALL_BYTES ? SMALL : LARGE;
    }

    /** One of something for each size. */
    record Both<T>(T small, T large) {
        static <T> Both<T> of(Function<Size, T> maker) {
            return new Both<>(maker.apply(SMALL), maker.apply(LARGE));
        }

        T get(Span span) {
            return Size.of(span) == SMALL ? small : large;
        }
    }
}
