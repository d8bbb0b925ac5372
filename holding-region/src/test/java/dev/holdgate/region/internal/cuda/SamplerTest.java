package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.suite.FakeEngine.draw;
import static dev.holdgate.region.suite.FakeEngine.finish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.Event;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Logits;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.region.suite.FakeEngine;
import dev.holdgate.region.suite.Rig;
import dev.holdgate.spi.backend.Samples;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.LogitRows;
import dev.holdgate.testing.VirtualRange;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The sampling kernel against the CPU, and its place on the engine's stream. */
@Tag("cuda")
class SamplerTest extends OnCuda {
    private static final List<DType> TYPES = List.of(DType.F32, DType.F16, DType.BF16);
    private static final List<LogitRows> KINDS = List.of(LogitRows.values());
    private static final List<Draw> GREEDY = List.of(draw(0, 0, 1, 1, -1));

    private final SplittableRandom random = new SplittableRandom(16);
    private FakeEngine engine;

    @BeforeEach
    void open() {
        engine = new FakeEngine(rig);
    }

    @AfterEach
    void close() {
        engine.close();
    }

    private Draw randomDraw() {
        float temperature = new float[] {0, Float.MIN_VALUE, 0.3f, 0.7f, 1, 1, 2, 100}[random.nextInt(8)];
        int topK = new int[] {0, 0, 0, 1, 5, 40, 128, 129, 300, 2000}[random.nextInt(10)];
        float topP = new float[] {1, 1, 1, 0, 0.5f, 0.9f, 0.999f}[random.nextInt(7)];
        LogprobLimit limit =
                random.nextBoolean() ? LogprobLimit.NONE : new LogprobLimit(random.nextInt(21), random.nextInt(24));
        return new Draw(
                temperature,
                topK,
                topP,
                random.nextLong(),
                random.nextInt(1 << 20),
                limit,
                FakeEngine.key(random.nextLong()));
    }

    private void assertAgreement(DType dtype, FakeEngine.View view, int count, int columns) throws Refusal {
        float[][] rows = new float[count][];
        List<Draw> draws = new ArrayList<>();
        for (int row = 0; row < count; row++) {
            rows[row] = KINDS.get(row % KINDS.size()).make(random, columns);
            draws.add(randomDraw());
        }
        engine.assertAgreesWithTheCpu(dtype, view, rows, draws);
    }

    /** When a stream's work runs has no bearing on the arithmetic, so the double's second run is short. */
    private static boolean isRepeat() {
        return DriverDouble.isInUse() && DriverDouble.isEager();
    }

    @Test
    void aHundredThousandDrawsAreTheCpusBitForBit() throws Refusal {
        for (int step = 0; step < 25; step++) {
            assertAgreement(TYPES.get(step % 3), FakeEngine.View.DENSE, isRepeat() ? 10 : 4000, 2 + step);
        }
    }

    @Test
    void soAreDrawsFromMoreTokensThanABlockHasThreads() throws Refusal {
        for (int step = 0; step < 9; step++) {
            assertAgreement(
                    TYPES.get(step % 3),
                    List.of(FakeEngine.View.values()).get(step / 3),
                    isRepeat() ? 10 : 100,
                    255 + step * step * 150);
        }
    }

    @ParameterizedTest
    @EnumSource
    void soAreDrawsFromTheLongestRows(FakeEngine.View view) throws Refusal {
        List<Draw> draws = List.of(draw(1, 0, 0.95f, 1, 20), draw(0.7f, 5000, 1, 2, 5), draw(1, 0, 1, 3, 20));
        int columns = isRepeat() ? 10_000 : Logits.MAX_COLUMNS;
        float[][] rows = {
            LogitRows.FLAT.make(random, columns),
            LogitRows.STRIPED.make(random, columns),
            LogitRows.EQUAL.make(random, columns)
        };
        for (DType dtype : TYPES) {
            engine.assertAgreesWithTheCpu(dtype, view, rows, draws);
        }
    }

    /** Returns a row in which this token is the likeliest. */
    private static byte[] favouring(int token) {
        float[] row = new float[16];
        row[token] = 1;
        return MemorySegment.ofArray(row).toArray(ValueLayout.JAVA_BYTE);
    }

    @Test
    void anEngineRunsAheadOfItsStreamWhileEarlierStepsLeave() throws Refusal {
        long stream = rig.own(new Stream(rig.context, false)).handle();
        long address = h.upload(favouring(15));
        Tensor logits = Tensor.onDevice(address, DType.F32, 1, 16).after(stream);
        Tensor next = engine.buffer(DType.I32, 1).after(Producer.FINISHED);
        Samples earlier = engine.sampler.sample(logits, GREEDY, next);
        var _ = earlier.measured().join();

        List<Rig.SlowProducer> passes = new ArrayList<>();
        List<Samples> steps = new ArrayList<>();
        for (int step = 0; step < 100; step++) {
            passes.add(rig.writeLater(stream, address, favouring(step % 16)));
            steps.add(engine.sampler.sample(logits, GREEDY, next));
        }

        assertThat(finish(earlier)).extracting(Sample::token).containsExactly(15);
        assertThat(steps).noneMatch(step -> step.measured().isDone());
        passes.forEach(Rig.SlowProducer::finish);
        for (int step = 0; step < 100; step++) {
            assertThat(finish(steps.get(step))).extracting(Sample::token).containsExactly(step % 16);
        }
    }

    @Test
    void logitsWithAnEventAreSampledOnTheTokensStreamOnceItIsReached() throws Refusal {
        long address = h.upload(favouring(0));
        Tensor next = engine.buffer(DType.I32, 1)
                .after(new Producer.Stream(
                        rig.own(new Stream(rig.context, false)).handle()));
        Event event = rig.own(new Event(rig.context));
        Rig.SlowProducer slow = rig.writeLater(address, favouring(9));
        event.recordOn(((Producer.Stream) slow.producer()).handle());

        Samples step = engine.sampler.sample(
                Tensor.onDevice(address, DType.F32, 1, 16).after(new Producer.Event(event.handle())), GREEDY, next);
        slow.finish();

        assertThat(finish(step)).extracting(Sample::token).containsExactly(9);
    }

    @Test
    void memoryAndStreamsThatTheKernelCouldNotUseAreMisuseAndHarmNothing() throws Refusal {
        long address = h.upload(new byte[2 * MIB]);
        long pinned = rig.own(new PinnedMemory(rig.context, 64)).host().address();
        Producer other =
                new Producer.Stream(rig.own(new Stream(rig.context, false)).handle());
        Tensor logits = engine.logits(new float[] {1, 2});
        Tensor next = engine.buffer(DType.I32, 1);

        assertMisuse(Tensor.onDevice(0, DType.F32, 1, 2).after(0), next, "not CUDA memory");
        assertMisuse(Tensor.onDevice(address + 2 * MIB - 4, DType.F32, 1, 2).after(0), next, "allocation ends");
        assertMisuse(Tensor.onDevice(address + 2, DType.F32, 1, 2).after(0), next, "not a multiple of 4");
        assertMisuse(Tensor.onDevice(pinned, DType.F32, 1, 2).after(0), next, "the host can read");
        assertMisuse(Tensor.of(new float[2], 1, 2), next, "the host can read");
        assertMisuse(logits, Tensor.onDevice(pinned, DType.I32, 1).after(0), "the host can read");
        assertMisuse(logits, Tensor.onDevice(address + 4, DType.I64, 1).after(0), "not a multiple of 8");
        assertMisuse(
                logits, Tensor.onDevice(address + 2 * MIB - 4, DType.I32, 2).after(0), "allocation ends");
        assertMisuse(logits, next.after(other), "name two");
        assertMisuse(logits.after(Producer.FINISHED), next.after(Producer.FINISHED), "name none");
        try (VirtualRange range = new VirtualRange(VirtualRange.Chunk.READ_WRITE, VirtualRange.Chunk.READ_ONLY)) {
            assertMisuse(
                    logits,
                    Tensor.onDevice(range.address() + range.chunkBytes() - 4, DType.I32, 2)
                            .after(0),
                    "read-only");
        }

        assertThat(finish(engine.sampler.sample(logits, GREEDY, next)))
                .extracting(Sample::token)
                .containsExactly(1);
    }

    private void assertMisuse(Tensor logits, Tensor next, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> engine.sampler.sample(logits, GREEDY, next))
                .withMessageContaining(cause);
    }
}
