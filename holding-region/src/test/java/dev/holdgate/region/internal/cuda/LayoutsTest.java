package dev.holdgate.region.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.DType;
import dev.holdgate.Reduction;
import dev.holdgate.format.age.Chunks;
import dev.holdgate.format.digest.Pieces;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.kernels.internal.Ptx;
import dev.holdgate.spi.backend.Regions;
import dev.holdgate.testing.DriverDouble;
import java.lang.foreign.StructLayout;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("double")
class LayoutsTest {
    @BeforeAll
    static void requireDriver() {
        CudaRig.requireDriver();
    }

    @Test
    void javaAndTheKernelsAgreeOnEverySizeAndOffset() {
        for (StructLayout struct : List.of(
                Layouts.JOB,
                Layouts.RESULT,
                Layouts.SPAN,
                Layouts.DIMENSION,
                Layouts.COPY,
                Layouts.GATHER,
                Message.LAYOUT,
                Layouts.FORMAT,
                Layouts.REDUCTION,
                Layouts.SAMPLE_STEP,
                Layouts.SAMPLE_JOB,
                Layouts.SAMPLE_PERMIT,
                Layouts.SAMPLE_OUTBOX)) {
            String name = struct.name().orElseThrow();
            assertThat(struct.byteSize()).as(name).isEqualTo(DriverDouble.layout(name));
            struct.memberLayouts().stream()
                    .flatMap(member -> member.name().stream())
                    .forEach(field -> assertThat(Layouts.offset(struct, field))
                            .as("%s.%s", name, field)
                            .isEqualTo(DriverDouble.layout(name + "." + field)));
        }
    }

    @Test
    void javaAndTheKernelsAgreeOnEveryLimit() {
        assertThat(DriverDouble.layout("Node")).isEqualTo(Layouts.NODE_BYTES);
        assertThat(DriverDouble.layout("THREADS")).isEqualTo(Layouts.THREADS);
        assertThat(DriverDouble.layout("PIECE_BYTES")).isEqualTo(Pieces.BYTES);
        assertThat(DriverDouble.layout("GATHER_BYTES")).isEqualTo(Layouts.GATHER_BYTES);
        assertThat(DriverDouble.layout("SMALL_BYTES")).isEqualTo(Regions.SMALL_BYTES);
        assertThat(DriverDouble.layout("MESSAGE_BYTES")).isEqualTo(Chunks.PLAIN_BYTES);
        assertThat(DriverDouble.layout("TILE_ELEMENTS")).isEqualTo(Layouts.TILE_ELEMENTS);
        assertThat(DriverDouble.layout("MAX_TOP_K")).isEqualTo(Reduction.MAX_TOP_K);
    }

    @Test
    void javaAndTheKernelsAgreeOnASharesLayoutAndTheTypesOfLogits() {
        assertThat(DriverDouble.layout("SampleShare")).isEqualTo(Share.BYTES);
        assertThat(DriverDouble.layout("SampleShare.token")).isEqualTo(Share.TOKEN);
        assertThat(DriverDouble.layout("SampleShare.position")).isEqualTo(Share.POSITION);
        assertThat(DriverDouble.layout("SampleShare.entries")).isEqualTo(Share.ENTRIES);
        assertThat(DriverDouble.layout("SampleShare.logprob")).isEqualTo(Share.LOGPROB);
        assertThat(DriverDouble.layout("SampleShare.alternatives")).isEqualTo(Share.ALTERNATIVES);
        for (DType type : Layouts.LOGIT_TYPES) {
            assertThat(DriverDouble.layout("LOGITS_" + type)).isEqualTo(Layouts.LOGIT_TYPES.indexOf(type));
        }
    }

    /** The double is built by another compiler, so this holds the shipped PTX to the same job size. */
    @Test
    void thePtxTakesAJobOfTheSameSize() {
        assertThat(Ptx.text()).contains(".param .align 8 .b8 measure_large_param_0[" + Layouts.JOB.byteSize() + "]");
    }
}
