package dev.holdgate.region.internal.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FreeListTest {
    private static final int CAPACITY = 2000;

    @Test
    void findsTheGapThatABitmapFindsAndJoinsThemAllAgain() {
        Random random = new Random(7);
        FreeList free = new FreeList(CAPACITY);
        BitSet used = new BitSet();
        List<int[]> taken = new ArrayList<>();
        for (int step = 0; step < 5000; step++) {
            if (taken.isEmpty() || random.nextInt(5) < 3) {
                int size = 1 + random.nextInt(30);
                boolean lowest = random.nextBoolean();
                int[] fits = IntStream.rangeClosed(0, CAPACITY - size)
                        .filter(at -> used.previousSetBit(at + size - 1) < at)
                        .toArray();
                int expected = fits.length == 0 ? (int) FreeList.NONE : fits[lowest ? 0 : fits.length - 1];

                assertThat(lowest ? free.takeLowest(size) : free.takeHighest(size))
                        .isEqualTo(expected);

                if (fits.length > 0) {
                    used.set(expected, expected + size);
                    taken.add(new int[] {expected, size});
                }
            } else {
                int[] range = taken.remove(random.nextInt(taken.size()));
                used.clear(range[0], range[0] + range[1]);
                free.giveBack(range[0], range[1]);
            }
        }
        taken.forEach(range -> free.giveBack(range[0], range[1]));
        assertThat(free.takeLowest(CAPACITY)).isZero();
    }

    @Test
    void memoryGivenBackTwiceIsAFault() {
        FreeList free = new FreeList(CAPACITY);
        long offset = free.takeHighest(10);
        free.giveBack(offset, 10);

        assertThatIllegalStateException().isThrownBy(() -> free.giveBack(offset, 10));
        assertThatIllegalStateException().isThrownBy(() -> free.giveBack(0, 10));
    }
}
