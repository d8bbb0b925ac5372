package dev.holdgate.region.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.backend.BackendProvider;
import dev.holdgate.spi.backend.Regions;
import dev.holdgate.spi.backend.Sampler;
import dev.holdgate.spi.backend.Samples;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;

/** Drives a backend's own sampler, as a model and the core would. */
public final class FakeEngine implements AutoCloseable {
    public final List<Throwable> faults = new CopyOnWriteArrayList<>();
    public final Regions regions;
    public final Sampler sampler;
    private final Rig rig;
    private Sampler cpu;

    /** How logits lie in their memory. What lies between them is NaN, which would spoil any row that read it. */
    public enum View {
        DENSE,
        /** The last of three positions, one element into the memory, so that rows start at odd addresses. */
        LAST_POSITION,
        TRANSPOSED;

        long[] strides(int rows, int columns) {
            return this == TRANSPOSED ? new long[] {1, rows} : new long[] {this == DENSE ? columns : 3L * columns, 1};
        }

        int start(int columns) {
            return this == LAST_POSITION ? 2 * columns + 1 : 0;
        }
    }

    public FakeEngine(Rig rig) {
        this.rig = rig;
        this.regions = ((BackendProvider) rig.backend(Harness.LIMITS)).open(Platform.system(), faults::add);
        this.sampler = regions.sampler(false);
    }

    /** Takes -1 alternatives for no log probabilities. */
    public static Draw draw(float temperature, int topK, float topP, long seed, int alternatives) {
        LogprobLimit limit = alternatives < 0 ? LogprobLimit.NONE : new LogprobLimit(alternatives, 23);
        return new Draw(temperature, topK, topP, seed, 3, limit, key(seed));
    }

    public static DigestKey key(long seed) {
        byte[] bytes = new byte[DigestKey.BYTES];
        new SplittableRandom(seed).nextBytes(bytes);
        return new DigestKey(bytes);
    }

    private static byte[] encode(DType dtype, View view, float[][] rows) {
        int columns = rows[0].length;
        int width = dtype.bits() / Byte.SIZE;
        long[] strides = view.strides(rows.length, columns);
        byte[] bytes =
                new byte[(view == View.LAST_POSITION ? 3 * rows.length * columns + 1 : rows.length * columns) * width];
        Arrays.fill(bytes, (byte) -1);
        ByteBuffer out = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int row = 0; row < rows.length; row++) {
            for (int column = 0; column < columns; column++) {
                int at = (int) (view.start(columns) + row * strides[0] + column * strides[1]) * width;
                float logit = rows[row][column];
                switch (dtype) {
                    case F32 -> out.putFloat(at, logit);
                    case F16 -> out.putShort(at, Float.floatToFloat16(logit));
                    default -> out.putShort(at, (short) (Float.floatToIntBits(logit) >>> Short.SIZE));
                }
            }
        }
        return bytes;
    }

    private long upload(byte[] bytes) {
        long address = rig.allocate(bytes.length);
        rig.write(address, bytes);
        return address;
    }

    public Producer producer() {
        return rig.custody() == Custody.HOST ? Producer.FINISHED : new Producer.Stream(0);
    }

    public Tensor logits(float[]... rows) {
        return logits(DType.F32, View.DENSE, rows, encode(DType.F32, View.DENSE, rows));
    }

    private Tensor logits(DType dtype, View view, float[][] rows, byte[] bytes) {
        int columns = rows[0].length;
        long address = upload(bytes) + (long) view.start(columns) * dtype.bits() / Byte.SIZE;
        return rig.viewAt(address, dtype, new long[] {rows.length, columns}, view.strides(rows.length, columns))
                .after(producer());
    }

    public Tensor tokens(DType dtype, long... values) {
        ByteBuffer out =
                ByteBuffer.allocate((int) dtype.sizeBytes(values.length)).order(ByteOrder.LITTLE_ENDIAN);
        for (long value : values) {
            var _ = dtype == DType.I32 ? out.putInt((int) value) : out.putLong(value);
        }
        return rig.tensorAt(upload(out.array()), producer(), dtype, values.length);
    }

    /** Returns a buffer for the next tokens that is full of -7. */
    public Tensor buffer(DType dtype, int rows) {
        long[] values = new long[rows];
        Arrays.fill(values, -7);
        return tokens(dtype, values);
    }

    public long[] read(Tensor tokens) {
        ByteBuffer in = ByteBuffer.wrap(rig.read(tokens.memory().address(), (int) tokens.sizeBytes()))
                .order(ByteOrder.LITTLE_ENDIAN);
        long[] values = new long[(int) tokens.shape()[0]];
        Arrays.setAll(values, _ -> tokens.dtype() == DType.I32 ? in.getInt() : in.getLong());
        return values;
    }

    /** Copies out every row that had a draw, and closes the step. The other rows are null. */
    public static List<Sample> finish(Samples step) {
        try (step) {
            List<Measurement> measured = step.measured().join();
            List<Samples.RowPermit> permits = new ArrayList<>();
            for (int row = 0; row < measured.size(); row++) {
                if (measured.get(row) != null) {
                    permits.add(new Samples.RowPermit(row, measured.get(row), true));
                }
            }
            List<Sample> copied = step.copyOut(permits);
            assertThat(copied).doesNotContainNull();
            Iterator<Sample> samples = copied.iterator();
            return measured.stream()
                    .map(each -> each == null ? null : samples.next())
                    .toList();
        }
    }

    /** Samples the same rows here and on the host, and compares tokens, log probabilities and measurements. */
    public void assertAgreesWithTheCpu(DType dtype, View view, float[][] rows, List<Draw> draws) throws Refusal {
        cpu = cpu == null ? regions.sampler(true) : cpu;
        int[] expectedTokens = new int[rows.length];
        Samples expected = cpu.sample(
                Tensor.onHost(
                        MemorySegment.ofArray(encode(dtype, View.DENSE, rows)), dtype, rows.length, rows[0].length),
                draws,
                Tensor.onHost(MemorySegment.ofArray(expectedTokens), DType.I32, rows.length));
        Tensor next = buffer(DType.I32, rows.length);

        Samples found = sampler.sample(logits(dtype, view, rows, encode(dtype, view, rows)), draws, next);

        List<Measurement> measured = found.measured().join();
        List<Sample> samples = finish(found);
        List<Sample> expectedSamples = finish(expected);
        for (int row = 0; row < rows.length; row++) {
            if (!Objects.equals(samples.get(row), expectedSamples.get(row))) {
                assertThat(describe(samples.get(row)))
                        .as("row %d of %d %s logits, %s, %s", row, rows[0].length, dtype, view, draws.get(row))
                        .isEqualTo(describe(expectedSamples.get(row)));
            }
        }
        assertThat(measured).isEqualTo(expected.measured().join());
        assertThat(read(next))
                .isEqualTo(Arrays.stream(expectedTokens).asLongStream().toArray());
    }

    private static String describe(Sample sample) {
        return sample == null ? "none" : sample.token() + " " + sample.logprob() + " " + sample.alternatives();
    }

    @Override
    public void close() {
        try (regions;
                var _ = cpu) {
            sampler.close();
        }
        assertThat(faults).isEmpty();
    }
}
