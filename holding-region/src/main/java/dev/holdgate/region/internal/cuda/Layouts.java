package dev.holdgate.region.internal.cuda;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.DType;
import dev.holdgate.data.Strides;
import dev.holdgate.format.sampling.Share;
import java.lang.foreign.StructLayout;
import java.util.List;

/** The records and limits of {@code layout.cuh}, which says what they mean. */
final class Layouts {
    static final int THREADS = 256;
    static final long GATHER_BYTES = 16 * 1024;
    static final int GATHER_COPIES = 160;
    static final long NODE_BYTES = 40;
    static final int TILE_ELEMENTS = 8 * THREADS;

    /** The most records in one launch. The kernels set no such limit. */
    static final int LAUNCH_ACTS = 512;

    static final StructLayout JOB = structLayout(
                    JAVA_LONG.withName("sequence"),
                    JAVA_LONG.withName("source"),
                    JAVA_LONG.withName("length"),
                    JAVA_LONG.withName("snapshot"),
                    JAVA_LONG.withName("outbox"),
                    JAVA_LONG.withName("nodes"),
                    JAVA_LONG.withName("pieces"),
                    JAVA_LONG.withName("mantissas_start"),
                    JAVA_LONG.withName("mantissas_end"),
                    sequenceLayout(8, JAVA_INT).withName("key"),
                    sequenceLayout(8, JAVA_INT).withName("expected_digest"),
                    JAVA_INT.withName("expected_mantissa_bits"),
                    JAVA_INT.withName("element_bits"),
                    JAVA_INT.withName("fraction_bits"),
                    JAVA_INT.withName("added_bits"))
            .withName("Job");

    static final StructLayout RESULT = structLayout(
                    JAVA_LONG.withName("sequence"),
                    sequenceLayout(8, JAVA_INT).withName("digest"),
                    JAVA_INT.withName("mantissa_bits"),
                    JAVA_INT.withName("copied"))
            .withName("Result");

    static final StructLayout SPAN = structLayout(JAVA_LONG.withName("address"), JAVA_LONG.withName("length"))
            .withName("Span");

    static final StructLayout DIMENSION = structLayout(JAVA_LONG.withName("extent"), JAVA_LONG.withName("stride"))
            .withName("Dimension");

    static final StructLayout COPY = structLayout(
                    JAVA_LONG.withName("source"), JAVA_LONG.withName("target"), JAVA_LONG.withName("length"))
            .withName("Copy");

    static final StructLayout GATHER = structLayout(
                    JAVA_LONG.withName("run"),
                    JAVA_LONG.withName("rank"),
                    sequenceLayout(Strides.MAX_DIMENSIONS, DIMENSION).withName("dimensions"),
                    sequenceLayout(GATHER_COPIES, COPY).withName("copies"))
            .withName("Gather");

    static final StructLayout FORMAT = structLayout(
                    JAVA_LONG.withName("largest"),
                    JAVA_LONG.withName("last_number"),
                    JAVA_LONG.withName("nan"),
                    JAVA_INT.withName("bytes"),
                    JAVA_INT.withName("fraction_bits"),
                    JAVA_INT.withName("bias"),
                    paddingLayout(4))
            .withName("Format");

    static final StructLayout REDUCTION = structLayout(
                    JAVA_LONG.withName("sequence"),
                    JAVA_LONG.withName("source"),
                    JAVA_LONG.withName("values"),
                    JAVA_LONG.withName("aside"),
                    JAVA_LONG.withName("aside_home"),
                    JAVA_LONG.withName("aside_bytes"),
                    JAVA_LONG.withName("indices_bytes"),
                    JAVA_LONG.withName("rows"),
                    JAVA_LONG.withName("columns"),
                    JAVA_LONG.withName("window"),
                    JAVA_LONG.withName("kept"),
                    FORMAT.withName("from"),
                    FORMAT.withName("to"),
                    JAVA_INT.withName("shares"),
                    JAVA_INT.withName("blocks"),
                    JAVA_INT.withName("rounded_bits"),
                    JAVA_INT.withName("ranks"),
                    JAVA_INT.withName("quantises"),
                    paddingLayout(4))
            .withName("Reduction");

    /** The types of logits, in the order of {@code LogitType}. */
    static final List<DType> LOGIT_TYPES = List.of(DType.F32, DType.F16, DType.BF16);

    static final StructLayout SAMPLE_STEP = structLayout(
                    JAVA_LONG.withName("logits"),
                    JAVA_LONG.withName("row_stride"),
                    JAVA_LONG.withName("column_stride"),
                    JAVA_LONG.withName("tokens"),
                    JAVA_LONG.withName("jobs"),
                    JAVA_LONG.withName("results"),
                    JAVA_LONG.withName("shares"),
                    JAVA_INT.withName("columns"),
                    JAVA_INT.withName("type"),
                    JAVA_INT.withName("token_bytes"),
                    JAVA_INT.withName("given"))
            .withName("SampleStep");

    static final StructLayout SAMPLE_JOB = structLayout(
                    JAVA_LONG.withName("sequence"),
                    JAVA_LONG.withName("seed"),
                    sequenceLayout(8, JAVA_INT).withName("key"),
                    JAVA_FLOAT.withName("scale"),
                    JAVA_INT.withName("top_k"),
                    JAVA_INT.withName("top_p"),
                    JAVA_INT.withName("position"),
                    JAVA_INT.withName("alternatives"),
                    JAVA_INT.withName("mantissa_bits"))
            .withName("SampleJob");

    static final StructLayout SAMPLE_PERMIT = structLayout(
                    JAVA_LONG.withName("share"),
                    sequenceLayout(8, JAVA_INT).withName("key"),
                    sequenceLayout(8, JAVA_INT).withName("expected_digest"),
                    JAVA_INT.withName("expected_mantissa_bits"),
                    JAVA_INT.withName("logprobs"))
            .withName("SamplePermit");

    static final StructLayout SAMPLE_OUTBOX = structLayout(
                    JAVA_LONG.withName("sequence"),
                    JAVA_LONG.withName("copied"),
                    sequenceLayout(Share.BYTES, JAVA_BYTE).withName("share"))
            .withName("SampleOutbox");

    private Layouts() {}

    static long offset(StructLayout struct, String field) {
        return struct.byteOffset(groupElement(field));
    }
}
