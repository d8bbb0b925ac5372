package dev.holdgate.chat;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Released;
import dev.holdgate.Part;
import dev.holdgate.Release;
import dev.holdgate.Tensor;
import dev.holdgate.spi.Gate;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Releases embeddings to the caller, as one {@code F32[count, width]} act. */
public final class Embeddings {
    private static final int I8_NAN = Byte.MIN_VALUE;

    private Embeddings() {}

    /**
     * Spares the model a request whose vectors are sure to be denied.
     *
     * @throws NotReleasedException if they are
     */
    public static void check(Egress egress, Intent intent) {
        Gate.of(egress).precheck(DType.F32, null, intent).ifPresent(Outcome::orElseThrow);
    }

    /** Does the same for vectors whose width is known, so that a budget must have room for all of them. */
    public static void check(Egress egress, Intent intent, int count, int width) {
        Gate.of(egress).precheck(DType.F32, new long[] {count, width}, intent).ifPresent(Outcome::orElseThrow);
    }

    /**
     * Returns new vectors with the values that the policy lets through. They are shorter after {@code first_n}, and zero
     * where {@code top_k} has dropped a value. It waits for any review, from which an interrupt withdraws them.
     *
     * @throws NotReleasedException if they are not released
     */
    public static List<float[]> release(Egress egress, Intent intent, List<float[]> exact) {
        return release(egress, intent, exact, null);
    }

    /** Does the same, and names who gets them in the log and the receipt. */
    public static List<float[]> release(Egress egress, Intent intent, List<float[]> exact, @Nullable String recipient) {
        if (exact.isEmpty()) {
            return List.of();
        }
        int width = exact.getFirst().length;
        FloatBuffer values = FloatBuffer.allocate(Math.multiplyExact(exact.size(), width));
        for (float[] vector : exact) {
            if (vector.length != width) {
                throw new IllegalArgumentException("the model's vectors differ in length");
            }
            values.put(vector);
        }
        // The most that a reduction can come to is an index beside each value, and a scale for each vector.
        ByteBuffer inbox = ByteBuffer.allocate(Math.multiplyExact(2 * Float.BYTES, values.capacity() + exact.size()));
        Held held = egress.hold(
                Tensor.of(values.array(), exact.size(), width).named("embeddings"),
                intent.into(recipient == null ? Destination.buffer(inbox) : Destination.buffer(inbox, recipient)));
        Outcome outcome = held.release().join();
        Released released = (outcome instanceof Outcome.Pending pending ? await(pending.afterReview(), held) : outcome)
                .orElseThrow();
        return decode(released, inbox, exact.size(), width);
    }

    private static Outcome await(Release review, Held held) {
        try {
            return review.future().get();
        } catch (InterruptedException | ExecutionException _) {
            held.cancel();
            Thread.currentThread().interrupt();
            return review.join();
        }
    }

    private static List<float[]> decode(Released released, ByteBuffer bytes, int count, int width) {
        Map<Part.Role, Part> parts = released.parts().stream().collect(toMap(Part::role, part -> part));
        Part values = requireNonNull(parts.get(Part.Role.VALUES));
        Part indices = parts.get(Part.Role.INDICES);
        Part scale = parts.get(Part.Role.SCALE);
        int kept = values.shape().getLast().intValue();
        int length = (int) Math.min(
                width,
                released.reduction().map(made -> made.firstN().orElse(width)).orElse((long) width));
        List<float[]> vectors = new ArrayList<>();
        for (int row = 0; row < count; row++) {
            float[] vector = new float[length];
            for (int column = 0, at = row * kept; column < kept; column++, at++) {
                int place = indices == null ? column : bytes.getInt((int) indices.offset() + at * Integer.BYTES);
                vector[place] =
                        scale == null ? read(bytes, values, at) : read(bytes, values, at) * read(bytes, scale, row);
            }
            vectors.add(vector);
        }
        return vectors;
    }

    private static float read(ByteBuffer bytes, Part part, int index) {
        int at = (int) part.offset() + index * (part.dtype().bits() / Byte.SIZE);
        return switch (part.dtype()) {
            case F32 -> bytes.getFloat(at);
            case F16 -> Float.float16ToFloat(bytes.getShort(at));
            case BF16 -> Float.intBitsToFloat(bytes.getShort(at) << Short.SIZE);
            case I8 -> bytes.get(at) == I8_NAN ? Float.NaN : bytes.get(at);
            default -> throw new IllegalStateException("no reduction gives " + part.dtype());
        };
    }
}
