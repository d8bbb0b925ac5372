package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_JOB;
import static dev.holdgate.region.internal.cuda.Layouts.SAMPLE_STEP;
import static dev.holdgate.region.internal.cuda.Layouts.offset;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.holdgate.Custody;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Logits;
import dev.holdgate.format.sampling.RowSampler;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What {@code sample_rows} is told of the engine's tensors. Every address in it has been checked for its whole tensor. */
final class SampleStep {
    private static final long LOGITS = offset(SAMPLE_STEP, "logits");
    private static final long ROW_STRIDE = offset(SAMPLE_STEP, "row_stride");
    private static final long COLUMN_STRIDE = offset(SAMPLE_STEP, "column_stride");
    private static final long TOKENS = offset(SAMPLE_STEP, "tokens");
    private static final long JOBS = offset(SAMPLE_STEP, "jobs");
    private static final long RESULTS = offset(SAMPLE_STEP, "results");
    private static final long SHARES = offset(SAMPLE_STEP, "shares");
    private static final long COLUMNS = offset(SAMPLE_STEP, "columns");
    private static final long TYPE = offset(SAMPLE_STEP, "type");
    private static final long TOKEN_BYTES = offset(SAMPLE_STEP, "token_bytes");
    private static final long GIVEN = offset(SAMPLE_STEP, "given");

    private static final long SEQUENCE = offset(SAMPLE_JOB, "sequence");
    private static final long SEED = offset(SAMPLE_JOB, "seed");
    private static final long KEY = offset(SAMPLE_JOB, "key");
    private static final long SCALE = offset(SAMPLE_JOB, "scale");
    private static final long TOP_K = offset(SAMPLE_JOB, "top_k");
    private static final long TOP_P = offset(SAMPLE_JOB, "top_p");
    private static final long POSITION = offset(SAMPLE_JOB, "position");
    private static final long ALTERNATIVES = offset(SAMPLE_JOB, "alternatives");
    private static final long MANTISSA_BITS = offset(SAMPLE_JOB, "mantissa_bits");

    private final MemorySegment step = MemorySegment.ofArray(new long[(int) (SAMPLE_STEP.byteSize() / Long.BYTES)]);
    private final int columns;

    /**
     * Throws {@link IllegalArgumentException} for a tensor that the kernel could not use.
     *
     * @param given whether the tokens are the engine's own, or are to be written
     */
    SampleStep(Context context, Tensor tokens, boolean given, @Nullable Tensor logits, int vocabularySize) {
        step.set(JAVA_LONG, TOKENS, addressOf(context, tokens, !given));
        step.set(JAVA_INT, TOKEN_BYTES, tokens.dtype().bits() / Byte.SIZE);
        step.set(JAVA_INT, GIVEN, given ? 1 : 0);
        if (logits == null) {
            this.columns = Math.max(0, vocabularySize);
        } else {
            Logits layout = Logits.of(logits);
            this.columns = layout.columns();
            step.set(JAVA_LONG, LOGITS, addressOf(context, logits, false));
            step.set(JAVA_LONG, ROW_STRIDE, layout.rowStrideBytes());
            step.set(JAVA_LONG, COLUMN_STRIDE, layout.columnStrideBytes());
            step.set(JAVA_INT, TYPE, Layouts.LOGIT_TYPES.indexOf(layout.dtype()));
        }
        step.set(JAVA_INT, COLUMNS, columns);
    }

    private static long addressOf(Context context, Tensor tensor, boolean written) {
        Source source = tensor.isOnDevice() ? Source.of(context, tensor) : null;
        if (source == null || source.custody() != Custody.DEVICE) {
            throw new IllegalArgumentException(
                    tensor + " is in memory that the host can read, but this decoder samples in GPU memory");
        }
        if (written && !source.writable()) {
            throw new IllegalArgumentException("the memory for the next tokens is read-only");
        }
        int elementBytes = tensor.dtype().bits() / Byte.SIZE;
        if (source.deviceAddress() % elementBytes != 0) {
            throw new IllegalArgumentException("the address of " + tensor + " is not a multiple of " + elementBytes);
        }
        return source.deviceAddress();
    }

    /** Returns the kernel's parameter, given the device addresses of the first row's records. */
    MemorySegment parameter(long jobs, long results, long shares) {
        step.set(JAVA_LONG, JOBS, jobs);
        step.set(JAVA_LONG, RESULTS, results);
        step.set(JAVA_LONG, SHARES, shares);
        return step;
    }

    /** Fills a zeroed job, which as it stands is that of a row with no draw. */
    void writeJob(MemorySegment jobs, int row, Draw draw, long sequence) {
        long at = row * SAMPLE_JOB.byteSize();
        jobs.set(JAVA_LONG, at + SEQUENCE, sequence);
        jobs.set(JAVA_LONG, at + SEED, draw.seed());
        Records.putKey(jobs, at + KEY, draw.key());
        jobs.set(JAVA_FLOAT, at + SCALE, RowSampler.scale(draw));
        jobs.set(JAVA_INT, at + TOP_K, RowSampler.topK(draw, columns));
        jobs.set(JAVA_INT, at + TOP_P, RowSampler.topP(draw));
        jobs.set(JAVA_INT, at + POSITION, draw.position());
        jobs.set(JAVA_INT, at + ALTERNATIVES, draw.logprobs().top());
        jobs.set(JAVA_INT, at + MANTISSA_BITS, draw.logprobs().mantissaBits());
    }
}
