package dev.holdgate.region.suite;

import static dev.holdgate.region.suite.Harness.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Landing;
import dev.holdgate.Outcome;
import dev.holdgate.Producer;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A strided view is gathered in its snapshot, and nothing between its elements is held. */
public interface ViewCases extends Cases {
    /** Returns a view's bytes in row-major order, an element at a time. */
    static byte[] gathered(byte[] memory, int offset, int width, long[] shape, long[] strides) {
        long count = LongStream.of(shape).reduce(1, Math::multiplyExact);
        ByteBuffer dense = ByteBuffer.allocate((int) count * width);
        for (long element = 0; element < count; element++) {
            long at = 0;
            long rest = element;
            for (int i = shape.length - 1; i >= 0; rest /= shape[i--]) {
                at += rest % shape[i] * strides[i];
            }
            dense.put(memory, offset + (int) at * width, width);
        }
        return dense.array();
    }

    /** Gives the view on the device, on any stream that the device has, and on the heap. */
    private static List<Tensor> everywhere(
            Harness h, byte[] memory, int offset, DType dtype, long[] shape, long[] strides) {
        Tensor onDevice = h.rig().viewAt(h.upload(memory) + offset, dtype, shape, strides);
        Tensor onHeap = Tensor.onHost(MemorySegment.ofArray(memory).asSlice(offset), dtype, shape, strides);
        return onDevice.isOnDevice()
                ? List.of(onDevice, onDevice.after(new Producer.Stream(0)), onHeap)
                : List.of(onDevice, onHeap);
    }

    @ParameterizedTest
    @ValueSource(ints = {384, 50_257, 128_256})
    default void aDecodersLastPositionArrives(int vocabulary) {
        Harness h = harness();
        byte[] logits = h.randomBytes(2 * 3 * vocabulary * 4);
        long[] shape = {2, vocabulary};
        long[] strides = {3L * vocabulary, 1};
        int last = 2 * vocabulary * 4;

        for (Tensor view : everywhere(h, logits, last, DType.F32, shape, strides)) {
            h.assertArrives(h.egress().hold(view, CHANNEL), gathered(logits, last, 4, shape, strides));
        }
    }

    @Test
    default void anyViewArrivesAsItsElementsInRowMajorOrder() {
        Harness h = harness();
        Random random = new Random(12);
        List<DType> types = List.of(DType.U8, DType.BF16, DType.F32, DType.I64);
        for (int round = 0; round < 40; round++) {
            DType dtype = types.get(round % types.size());
            int width = dtype.bits() / 8;
            long[] shape =
                    random.longs(random.nextInt(6), round == 7 ? 0 : 1, 7).toArray();
            long[] strides = random.longs(shape.length, 0, 40)
                    .map(stride -> stride < 10 ? stride / 5 : stride)
                    .toArray();
            int offset = random.nextInt(17);
            long reach = IntStream.range(0, shape.length)
                    .mapToLong(i -> Math.max(0, shape[i] - 1) * strides[i])
                    .sum();
            byte[] memory = h.randomBytes(offset + (int) (reach + 1) * width);

            for (Tensor view : everywhere(h, memory, offset, dtype, shape, strides)) {
                h.assertArrives(h.egress().hold(view, CHANNEL), gathered(memory, offset, width, shape, strides));
            }
        }
    }

    @Test
    default void whatLiesBetweenTheElementsDoesNotCountAsPrecision() {
        Harness h = harness();
        ByteBuffer pairs = ByteBuffer.allocate(8 * 100).order(ByteOrder.LITTLE_ENDIAN);
        while (pairs.hasRemaining()) {
            pairs.putFloat(1.5f).putFloat((float) Math.PI);
        }

        for (Tensor view : everywhere(h, pairs.array(), 0, DType.F32, new long[] {100}, new long[] {2})) {
            assertThat(h.egress().hold(view, CHANNEL).release().join()).isInstanceOf(Outcome.Released.class);
            assertThat(h.measuredMantissaBits()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 20_000})
    default void eachRowOfAViewGetsItsOwnElements(int columns) {
        Harness h = harness();
        long[] shape = {4, 3, columns};
        long[] strides = {1, 4, 13};
        byte[] memory = h.randomBytes(2 * 13 * columns);
        byte[] dense = gathered(memory, 0, 2, shape, strides);
        int position = 2 * columns;
        List<Rows> rows = List.of(
                Rows.at(0, CHANNEL),
                Rows.at(1, CHANNEL).positions(2, 3),
                Rows.range(2, 4, CHANNEL),
                Rows.range(4, 4, CHANNEL));

        for (Tensor view : everywhere(h, memory, 0, DType.F16, shape, strides)) {
            List<Held> acts = h.egress().hold(view, rows).acts();

            h.assertArrives(acts.get(0), Arrays.copyOfRange(dense, 0, 3 * position));
            h.assertArrives(acts.get(1), Arrays.copyOfRange(dense, 5 * position, 6 * position));
            h.assertArrives(acts.get(2), Arrays.copyOfRange(dense, 6 * position, 12 * position));
            h.assertArrives(acts.get(3), new byte[0]);
        }
    }

    @Test
    default void aViewThatReachesOutOfItsSlotIsMisuse() {
        Harness h = harness();
        Landing slot = h.reserve(SMALL, CHANNEL);

        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> slot.hold(h.rig().viewAt(slot.address(), DType.U8, new long[] {2}, new long[] {SMALL})))
                .withMessageContaining("landing slot");

        h.assertArrives(
                slot.hold(h.rig().viewAt(slot.address(), DType.U8, new long[] {2}, new long[] {SMALL - 1})),
                new byte[2]);
    }
}
