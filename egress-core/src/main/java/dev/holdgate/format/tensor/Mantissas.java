package dev.holdgate.format.tensor;

import dev.holdgate.DType;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.digest.Precision;
import java.lang.foreign.MemorySegment;

/**
 * The elements of a region that its precision is measured on: the bytes from {@code start} to {@code end}.
 *
 * @param addedBits what the rest of the region adds, whatever it holds
 */
public record Mantissas(DType dtype, long start, long end, int addedBits) {

    /**
     * Corrects the precision of a piece that was measured as if it held nothing but elements.
     *
     * @param offset where the piece starts in its region
     */
    public Measurement correct(Measurement found, MemorySegment piece, long offset) {
        long from = Math.max(0, start - offset);
        long to = Math.min(piece.byteSize(), end - offset);
        if (from == 0 && to == piece.byteSize() && addedBits == 0) {
            return found;
        }
        int width = dtype.bits() / Byte.SIZE;
        long union = 0;
        for (long at = from; at < to; at += width) {
            union |= Elements.read(piece, at, width);
        }
        return new Measurement(found.digest(), Precision.mantissaBits(dtype, union) + addedBits);
    }
}
