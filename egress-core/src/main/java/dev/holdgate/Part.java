package dev.holdgate;

import java.util.Arrays;
import java.util.List;

/**
 * One dense array among the bytes of a released tensor. The parts of an act follow one another with no gap, those with
 * the widest elements first, so each is aligned if the first is.
 *
 * @param offset where it starts within the act's raw bytes
 */
public record Part(Role role, DType dtype, List<Long> shape, long offset) {
    /** What a part holds. */
    public enum Role {
        /** The tensor's elements. Every tensor has them. */
        VALUES,
        /** Where along the last dimension each of the top k values was. */
        INDICES,
        /** What to multiply I8 values by. Its last dimension is 1. */
        SCALE
    }

    /** Copies the shape. */
    public Part {
        shape = List.copyOf(shape);
    }

    /** Returns the size of its elements together. */
    public long sizeBytes() {
        long[] dimensions = new long[shape.size()];
        Arrays.setAll(dimensions, shape::get);
        return dtype.sizeBytes(dimensions);
    }
}
