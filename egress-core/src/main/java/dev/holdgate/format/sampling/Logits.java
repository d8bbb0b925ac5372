package dev.holdgate.format.sampling;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.holdgate.DType;
import dev.holdgate.Tensor;
import dev.holdgate.data.Strides;
import java.lang.foreign.MemorySegment;

/**
 * Where the elements of a batch of logits lie, from its first byte.
 *
 * @param dtype F32, F16 or BF16
 */
public record Logits(DType dtype, int columns, long rowStrideBytes, long columnStrideBytes) {
    public static final int MAX_COLUMNS = 1 << Rank.TOKEN_BITS;

    public Logits {
        if (dtype != DType.F32 && dtype != DType.F16 && dtype != DType.BF16) {
            throw new IllegalArgumentException("logits are F32, F16 or BF16, not " + dtype);
        }
        requireColumns(columns);
    }

    /** Describes a tensor of the shape {@code [batch, vocabulary]}. */
    public static Logits of(Tensor tensor) {
        long[] shape = tensor.shape();
        if (shape.length != 2) {
            throw new IllegalArgumentException("logits have the shape [batch, vocabulary], not " + tensor);
        }
        requireColumns(shape[1]);
        long bytes = tensor.dtype().bits() / Byte.SIZE;
        Strides strides = tensor.strides();
        return new Logits(tensor.dtype(), (int) shape[1], strides.locate(shape[1] * bytes), strides.locate(bytes));
    }

    private static void requireColumns(long columns) {
        if (columns < 1 || columns > MAX_COLUMNS) {
            throw new IllegalArgumentException("a row has 1 to " + MAX_COLUMNS + " logits, not " + columns);
        }
    }

    /** Reads a row as F32, which holds every value of the other two types. */
    void read(MemorySegment memory, int row, float[] values, short[] halves) {
        long start = row * rowStrideBytes;
        if (dtype == DType.F32) {
            readFloats(memory, start, values);
            return;
        }
        readHalves(memory, start, halves);
        if (dtype == DType.F16) {
            for (int i = 0; i < columns; i++) {
                values[i] = Float.float16ToFloat(halves[i]);
            }
        } else {
            for (int i = 0; i < columns; i++) {
                values[i] = Float.intBitsToFloat(halves[i] << Short.SIZE);
            }
        }
    }

    private void readFloats(MemorySegment memory, long start, float[] values) {
        if (columnStrideBytes == Float.BYTES) {
            MemorySegment.copy(memory, JAVA_FLOAT_UNALIGNED, start, values, 0, columns);
            return;
        }
        for (int i = 0; i < columns; i++) {
            values[i] = memory.get(JAVA_FLOAT_UNALIGNED, start + i * columnStrideBytes);
        }
    }

    private void readHalves(MemorySegment memory, long start, short[] halves) {
        if (columnStrideBytes == Short.BYTES) {
            MemorySegment.copy(memory, JAVA_SHORT_UNALIGNED, start, halves, 0, columns);
            return;
        }
        for (int i = 0; i < columns; i++) {
            halves[i] = memory.get(JAVA_SHORT_UNALIGNED, start + i * columnStrideBytes);
        }
    }
}
