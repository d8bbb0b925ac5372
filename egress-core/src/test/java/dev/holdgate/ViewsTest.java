package dev.holdgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ViewsTest {
    private static final MemorySegment MEMORY = MemorySegment.ofArray(new byte[1024]);

    @Test
    void stridesThatChangeNothingGiveADenseTensor() {
        Tensor tensor = Tensor.onHost(MEMORY, DType.F4, new long[] {2, 1, 4}, new long[] {4, -99, 1});

        assertThat(tensor.strides().isDense()).isTrue();
        assertThat(tensor.memory().byteSize()).isEqualTo(4);
    }

    @Test
    void aViewThatCannotBeFollowedIsNamed() {
        assertMisuse(DType.F32, new long[] {2, 2}, new long[] {1}, "as many strides");
        assertMisuse(DType.F32, new long[] {2}, new long[] {256}, "with the strides [256] spans 1028 bytes");
        assertMisuse(DType.F4, new long[] {2}, new long[] {2}, "contiguous");
        assertMisuse(
                DType.U8,
                LongStream.generate(() -> 2).limit(9).toArray(),
                LongStream.range(2, 11).toArray(),
                "not 9");
    }

    private static void assertMisuse(DType dtype, long[] shape, long[] strides, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.onHost(MEMORY, dtype, shape, strides))
                .withMessageContaining(cause);
    }
}
