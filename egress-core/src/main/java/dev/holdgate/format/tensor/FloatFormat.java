package dev.holdgate.format.tensor;

import dev.holdgate.DType;

/**
 * A floating-point type, worked on as integers so that no compiler or processor mode can change a result. {@code
 * floats.cuh} is its twin. A magnitude is an element without its sign bit.
 *
 * @param largest the magnitude of the largest finite value
 * @param lastNumber the greatest magnitude that is not NaN: infinity, if the type has it
 * @param nan the one quiet NaN
 */
public record FloatFormat(int bytes, int fractionBits, int bias, long largest, long lastNumber, long nan) {
    /** An I8 has at most seven significant bits, as a float with this many in its fraction does. */
    public static final int I8_MANTISSA_BITS = 6;

    static final int I8_NAN = -128;
    private static final int I8_LARGEST = 127;

    /** A scale is a normal F32, and so has no fraction, and 127 times it is finite. */
    private static final int LEAST_SCALE = -126;

    private static final int GREATEST_SCALE = 121;

    /** Takes a type whose precision is measured. */
    public static FloatFormat of(DType dtype) {
        int fractionBits = dtype.fractionBits();
        int exponentBits = dtype.bits() - 1 - fractionBits;
        int bytes = dtype.bits() / Byte.SIZE;
        int bias = (1 << (exponentBits - 1)) - 1;
        if (dtype == DType.F8_E4M3) {
            return new FloatFormat(bytes, fractionBits, bias, 0x7E, 0x7E, 0x7F);
        }
        long infinity = ((1L << exponentBits) - 1) << fractionBits;
        return new FloatFormat(bytes, fractionBits, bias, infinity - 1, infinity, infinity | 1L << (fractionBits - 1));
    }

    /** Rounds once, to another format with all but the top bits of its fraction clear. */
    public long convert(long element, FloatFormat to, int keptBits) {
        long magnitude = magnitude(element);
        if (magnitude > lastNumber) {
            return to.nan;
        }
        long sign = magnitude == element ? 0 : to.signBit();
        if (magnitude == 0 || magnitude > largest) {
            return sign | (magnitude == 0 ? 0 : to.lastNumber);
        }
        int exponent = Math.max(log2(magnitude), 1 - to.bias);
        int droppedBits = to.fractionBits - keptBits;
        // The leading one of a normal value, and any carry out of the fraction, add themselves to the exponent.
        long rounded = ((long) (exponent + to.bias - 1) << to.fractionBits)
                + (inUnits(magnitude, exponent - keptBits) << droppedBits);
        return sign | Math.min(rounded, to.largest >>> droppedBits << droppedBits);
    }

    /** Returns a number that is greater for a greater value, the same for both zeros, and least for NaN. */
    long rank(long element) {
        long magnitude = magnitude(element);
        if (magnitude > lastNumber) {
            return Long.MIN_VALUE;
        }
        return magnitude == element ? magnitude : -magnitude;
    }

    long finiteMagnitude(long element) {
        long magnitude = magnitude(element);
        return magnitude > largest ? 0 : magnitude;
    }

    /** Returns the exponent of the least scale under which a finite magnitude rounds to an I8. */
    int scaleFor(long magnitude) {
        if (magnitude == 0) {
            return LEAST_SCALE;
        }
        int scale = log2(magnitude) - I8_MANTISSA_BITS;
        return Math.clamp(inUnits(magnitude, scale) > I8_LARGEST ? scale + 1L : scale, LEAST_SCALE, GREATEST_SCALE);
    }

    int quantise(long element, int scale) {
        long magnitude = magnitude(element);
        if (magnitude > lastNumber) {
            return I8_NAN;
        }
        if (magnitude == 0) {
            return 0;
        }
        boolean beyond = magnitude > largest || log2(magnitude) > scale + I8_MANTISSA_BITS;
        int units = beyond ? I8_LARGEST : (int) Math.min(inUnits(magnitude, scale), I8_LARGEST);
        return magnitude == element ? units : -units;
    }

    private long signBit() {
        return 1L << (bytes * Byte.SIZE - 1);
    }

    private long magnitude(long element) {
        return element & ~signBit();
    }

    private long significand(long magnitude) {
        long one = 1L << fractionBits;
        return magnitude < one ? magnitude : (magnitude & (one - 1)) | one;
    }

    /** Returns the power of two that the significand's lowest bit stands for. */
    private int unit(long magnitude) {
        return Math.max((int) (magnitude >>> fractionBits), 1) - bias - fractionBits;
    }

    private int log2(long magnitude) {
        return unit(magnitude) + Long.SIZE - 1 - Long.numberOfLeadingZeros(significand(magnitude));
    }

    /** Divides by a power of two, and rounds to the nearest even whole number, which must fit. */
    private long inUnits(long magnitude, int power) {
        long significand = significand(magnitude);
        int shift = Math.min(power - unit(magnitude), Long.SIZE - 2);
        if (shift <= 0) {
            return significand << -shift;
        }
        return (significand + (1L << (shift - 1)) - 1 + (significand >>> shift & 1)) >>> shift;
    }
}
