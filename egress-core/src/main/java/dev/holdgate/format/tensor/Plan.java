package dev.holdgate.format.tensor;

import static java.util.Comparator.comparingInt;

import dev.holdgate.Code;
import dev.holdgate.DType;
import dev.holdgate.Part;
import dev.holdgate.Part.Role;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import java.util.ArrayList;
import java.util.List;

/**
 * One reduction of one type and shape. The source is {@code rows} runs of {@code columns} values. Of each, the first
 * {@code window} are looked at, and {@code kept} of those come out.
 *
 * @param rounded the type that values are rounded in: the result's, or before a cast to I8 the source's
 * @param roundedBits how much of that type's fraction is kept
 * @param parts the result, in the order of its bytes
 */
public record Plan(
        DType source,
        long rows,
        long columns,
        long window,
        long kept,
        DType rounded,
        int roundedBits,
        List<Part> parts) {

    /** The most room that a device sets aside for the indices and scales of a result that replaces its source. */
    public static final long MAX_ASIDE_BYTES = 4L << 20;

    /** Plans a reduction. A scalar counts as one run of one value. */
    public static Plan of(DType source, List<Long> shape, Reduction reduction) throws Refusal {
        if (source.fractionBits() == 0) {
            throw impossible("a tensor of type " + source + " cannot be reduced", "Hold it as a floating-point type.");
        }
        long columns = shape.isEmpty() ? 1 : shape.getLast();
        long window = Math.min(columns, reduction.firstN().orElse(Long.MAX_VALUE));
        boolean ranks = reduction.topK().isPresent();
        if (ranks && window > Integer.MAX_VALUE) {
            throw impossible("I32 indices cannot count " + window + " values", "Shorten the last dimension.");
        }
        long kept = ranks ? Math.min(window, reduction.topK().getAsInt()) : window;
        long elements = shape.stream().reduce(1L, (product, dimension) -> product * dimension);
        DType result = reduction.cast().orElse(source);
        DType rounded = result == DType.I8 ? source : result;
        return new Plan(
                source,
                elements == 0 ? 0 : elements / columns,
                columns,
                window,
                kept,
                rounded,
                Math.min(rounded.fractionBits(), roundedBits(reduction)),
                layOut(result, shape, kept, ranks));
    }

    /** A cast to I8 rounds by itself. Values are rounded before it only to fewer bits than it has, or to be ranked. */
    private static int roundedBits(Reduction reduction) {
        int bits = reduction.mantissaBits().orElse(Integer.MAX_VALUE);
        if (reduction.cast().orElse(null) != DType.I8 || bits < FloatFormat.I8_MANTISSA_BITS) {
            return bits;
        }
        return reduction.topK().isPresent() ? FloatFormat.I8_MANTISSA_BITS : Integer.MAX_VALUE;
    }

    private static List<Part> layOut(DType result, List<Long> shape, long kept, boolean ranks) {
        List<Part> parts = new ArrayList<>();
        parts.add(new Part(Role.VALUES, result, endingIn(kept, shape), 0));
        if (ranks) {
            parts.add(new Part(Role.INDICES, DType.I32, endingIn(kept, shape), 0));
        }
        if (result == DType.I8) {
            parts.add(new Part(Role.SCALE, DType.F32, endingIn(Math.min(1, kept), shape), 0));
        }
        parts.sort(comparingInt(part -> -part.dtype().bits()));
        for (int i = 1; i < parts.size(); i++) {
            Part before = parts.get(i - 1);
            Part part = parts.get(i);
            parts.set(i, new Part(part.role(), part.dtype(), part.shape(), before.offset() + before.sizeBytes()));
        }
        return List.copyOf(parts);
    }

    private static List<Long> endingIn(long last, List<Long> shape) {
        List<Long> changed = new ArrayList<>(shape);
        if (!changed.isEmpty()) {
            changed.set(changed.size() - 1, last);
        }
        return changed;
    }

    private static Refusal impossible(String reason, String remedy) {
        return new Refusal(Code.PRECISION_MISMATCH, "reduction:tensor", reason, remedy);
    }

    public Part values() {
        return parts.getFirst().role() == Role.VALUES ? parts.getFirst() : parts.getLast();
    }

    public boolean ranks() {
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i).role() == Role.INDICES) {
                return true;
            }
        }
        return false;
    }

    public boolean quantises() {
        return values().dtype() == DType.I8;
    }

    public long sizeBytes() {
        return parts.getLast().offset() + parts.getLast().sizeBytes();
    }

    /** Returns the size of the indices and then the scales, which lie together before or after the values. */
    public long asideBytes() {
        return sizeBytes() - values().sizeBytes();
    }

    public long asideOffset() {
        return values().offset() == 0 ? values().sizeBytes() : 0;
    }

    /** Returns where the scales start, counted from {@link #asideOffset}. */
    public long indicesBytes() {
        return ranks() ? rows * kept * Integer.BYTES : 0;
    }

    /** Returns whether each element comes out just where it went in, so that no second region is of any use. */
    public boolean isElementwise() {
        return parts.size() == 1 && kept == columns && values().dtype().bits() == source.bits();
    }

    /** Returns whether the result can be written over its source, from front to back. */
    public boolean fitsInPlace() {
        return values().dtype().bits() <= source.bits()
                && sizeBytes() <= source.sizeBytes(rows, columns)
                && asideBytes() <= MAX_ASIDE_BYTES;
    }

    /** Returns what the result's precision is read from. Indices have none, and a scale adds its own to an I8's. */
    public Mantissas mantissas() {
        if (quantises()) {
            return new Mantissas(DType.F32, indicesBytes(), asideBytes(), FloatFormat.I8_MANTISSA_BITS);
        }
        Part values = values();
        return new Mantissas(values.dtype(), values.offset(), values.offset() + values.sizeBytes(), 0);
    }
}
