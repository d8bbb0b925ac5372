package dev.holdgate.data;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Where a tensor's bytes lie, in the fewest dimensions that say so. The bytes come in unbroken runs of one length. A dense
 * tensor is one run with no dimensions.
 *
 * @param dimensions those that step from run to run, the innermost first. The outermost has no end, so that a tensor and
 *     its first rows have equal strides.
 */
public record Strides(long runBytes, List<Dimension> dimensions) {
    public static final int MAX_DIMENSIONS = 8;

    private static final long ENDLESS = 1L << 62;

    public static final Strides DENSE = new Strides(ENDLESS, List.of());

    public record Dimension(long extent, long strideBytes) {}

    /**
     * Takes a stride for each dimension of a shape, counted in elements.
     *
     * @throws IllegalArgumentException if a snapshot could not follow them
     */
    public static Strides of(int elementBits, long[] shape, long[] strides) {
        if (strides.length != shape.length) {
            throw new IllegalArgumentException(
                    "a shape of " + shape.length + " dimensions needs as many strides, not " + strides.length);
        }
        if (Arrays.stream(shape).anyMatch(extent -> extent == 0)) {
            return DENSE;
        }
        try {
            return merged(elementBits, shape, strides);
        } catch (ArithmeticException overflow) {
            throw new IllegalArgumentException("the strides " + Arrays.toString(strides) + " are too large", overflow);
        }
    }

    private static Strides merged(int elementBits, long[] shape, long[] strides) {
        int elementBytes = Math.ceilDiv(elementBits, Byte.SIZE);
        long runBytes = elementBytes;
        long reach = elementBytes;
        List<Dimension> outer = new ArrayList<>();
        for (int i = shape.length - 1; i >= 0; i--) {
            if (shape[i] == 1) {
                continue; // Frameworks give any stride for a dimension that is never stepped along.
            }
            if (strides[i] < 0) {
                throw new IllegalArgumentException("dimension " + i + " has a negative stride: hold a contiguous copy");
            }
            long strideBytes = Math.multiplyExact(strides[i], elementBytes);
            reach = Math.addExact(reach, Math.multiplyExact(strideBytes, shape[i]));
            if (outer.isEmpty() && strideBytes == runBytes) {
                runBytes *= shape[i];
            } else if (!outer.isEmpty() && strideBytes == outer.getLast().extent * outer.getLast().strideBytes) {
                Dimension inner = outer.removeLast();
                outer.add(new Dimension(inner.extent * shape[i], inner.strideBytes));
            } else {
                outer.add(new Dimension(shape[i], strideBytes));
            }
        }
        if (outer.isEmpty()) {
            return DENSE;
        }
        if (elementBits % Byte.SIZE != 0) {
            throw new IllegalArgumentException(
                    "elements of " + elementBits + " bits share bytes, so they must be contiguous");
        }
        if (outer.size() > MAX_DIMENSIONS) {
            throw new IllegalArgumentException("a view may have " + MAX_DIMENSIONS
                    + " dimensions that are not contiguous, not " + outer.size() + ": hold a contiguous copy");
        }
        outer.add(new Dimension(ENDLESS, outer.removeLast().strideBytes));
        return new Strides(runBytes, List.copyOf(outer));
    }

    public boolean isDense() {
        return dimensions.isEmpty();
    }

    /** Returns the distance from a tensor's first byte to just past its last. */
    public long extentBytes(long sizeBytes) {
        return isDense() || sizeBytes == 0 ? sizeBytes : locate(sizeBytes - 1) + 1;
    }

    /** Fills the target with the tensor's bytes in row-major order, starting at the byte {@code from} of that order. */
    public void gather(MemorySegment source, long from, MemorySegment target) {
        for (long done = 0, count; done < target.byteSize(); done += count) {
            count = Math.min(runBytes - (from + done) % runBytes, target.byteSize() - done);
            MemorySegment.copy(source, locate(from + done), target, done, count);
        }
    }

    /** Returns where the byte with this place in row-major order lies. {@code gather.cuh} is the twin of this method. */
    public long locate(long place) {
        long offset = place % runBytes;
        long index = place / runBytes;
        for (int i = 0; i < dimensions.size(); i++) {
            offset += index % dimensions.get(i).extent * dimensions.get(i).strideBytes;
            index /= dimensions.get(i).extent;
        }
        return offset;
    }
}
