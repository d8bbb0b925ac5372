package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.suite.Expected.assertDenied;
import static dev.holdgate.region.suite.Expected.assertRefused;
import static dev.holdgate.region.suite.Harness.BUFFER;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Batch;
import dev.holdgate.Code;
import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Producer;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.region.suite.Rig;
import dev.holdgate.testing.Framework;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A producer that gave its stream goes on using it, and its buffer, without waiting for anything. */
@Tag("cuda")
class StreamOrderTest extends OnCuda {
    private long stream;

    @BeforeEach
    void start() {
        h.egress();
        stream = rig.own(new Stream(rig.context, false)).handle();
    }

    @Test
    void theBytesThatWereThereAtTheHoldAreReleasedFiftyTimesOfFifty() {
        long address = rig.allocate(SMALL);
        for (int round = 0; round < 50; round++) {
            fill(address, 1, SMALL);
            Held held = h.egress().hold(at(address, SMALL), BUFFER);
            fill(address, 2, SMALL);

            h.assertArrivesInBuffer(held, filled(1, SMALL));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void everyStepOfAModelThatReusesItsBufferIsReleased(int size) {
        long address = rig.allocate(size);
        List<Held> steps = new ArrayList<>();
        for (int step = 1; step <= 4; step++) {
            fill(address, step, size);
            steps.add(h.egress().hold(at(address, size), CHANNEL));
        }
        fill(address, 9, size);

        for (int step = 1; step <= 4; step++) {
            h.assertArrives(steps.get(step - 1), filled(step, size));
        }
    }

    @Test
    void soIsEveryRowOfABatch() {
        int count = 400;
        long address = rig.allocate(count * 64L);
        byte[] bytes = h.randomBytes(count * 64);
        rig.write(address, bytes);

        Batch batch = h.egress()
                .hold(
                        Tensor.onDevice(address, DType.U8, count, 64).after(stream),
                        IntStream.range(0, count)
                                .mapToObj(row -> Rows.at(row, BUFFER))
                                .toList());
        fill(address, 2, count * 64);

        batch.release();
        for (int row = 0; row < count; row++) {
            h.assertArrivesInBuffer(batch.acts().get(row), Arrays.copyOfRange(bytes, row * 64, row * 64 + 64));
        }
    }

    @Test
    void pinnedHostMemoryIsReadInStreamOrderToo() {
        long address = rig.allocate(SMALL);
        MemorySegment pinned = rig.own(new PinnedMemory(rig.context, SMALL)).host();
        fill(address, 1, SMALL);
        Framework.call("cuMemcpyDtoHAsync_v2", pinned.address(), address, SMALL, stream);

        Held held = h.egress().hold(Tensor.onHost(pinned, DType.U8, SMALL).after(new Producer.Stream(stream)), CHANNEL);
        fill(address, 2, SMALL);
        Framework.call("cuMemcpyDtoHAsync_v2", pinned.address(), address, SMALL, stream);

        h.assertArrives(held, filled(1, SMALL));
        assertThat(held.custody()).isEqualTo(Custody.HOST);
    }

    @Test
    void otherHostMemoryIsReadBeforeTheHoldReturns() {
        byte[] bytes = filled(1, SMALL);
        Rig.SlowProducer slow = rig.writeLater(stream, rig.allocate(8), new byte[8]);
        CompletableFuture<Held> held = CompletableFuture.supplyAsync(
                () -> h.egress()
                        .hold(
                                Tensor.onHost(MemorySegment.ofArray(bytes), DType.U8, SMALL)
                                        .after(slow.producer()),
                                CHANNEL),
                Thread.ofPlatform()::start);
        h.assertArrives(h.hold(new byte[8], CHANNEL), new byte[8]);
        assertThat(held).isNotDone();
        Arrays.fill(bytes, (byte) 2);

        slow.finish();
        held.join();
        Arrays.fill(bytes, (byte) 3);

        h.assertArrives(held.join(), filled(2, SMALL));
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void theSourceMayBeFreedOnTheStreamStraightAfterTheHold(int size) {
        long address = Framework.allocateAsync(size, stream);
        fill(address, 1, size);

        Held held = h.egress().hold(at(address, size), CHANNEL);
        Framework.freeAsync(address, stream);
        long next = Framework.allocateAsync(size, stream);
        fill(next, 2, size);
        Framework.freeAsync(next, stream);

        h.assertArrives(held, filled(1, size));
        assertThat(held.custody()).isEqualTo(Custody.DEVICE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCancelledActKeepsItsRegionUntilItsSnapshotHasRun(boolean asRow) {
        int size = MIB / 2 + 1;
        long address = rig.allocate(size);
        byte[] own = h.randomBytes(size);
        Tensor other = h.source(own);
        Rig.SlowProducer slow = rig.writeLater(stream, address, h.randomBytes(size));
        Tensor tensor = Tensor.onDevice(address, DType.U8, 1, size).after(stream);
        Held held = asRow
                ? h.egress().hold(tensor, List.of(Rows.at(0, CHANNEL))).acts().getFirst()
                : h.egress().hold(tensor, CHANNEL);

        held.cancel();

        assertDenied(held.release().join(), Code.NO_FINALITY_AUTHORITY);
        assertRefused(h.egress().hold(other, CHANNEL).release().join(), "pool:capacity");
        assertThat(held.sourceReusable()).isNotDone();
        slow.finish();
        held.sourceReusable().join();
        h.assertPoolIsWhole();
        h.assertArrives(h.egress().hold(other, CHANNEL), own);
    }

    private void fill(long address, int value, int size) {
        Framework.call("cuMemsetD8Async", address, value, size, stream);
    }

    private Tensor at(long address, int size) {
        return Tensor.onDevice(address, DType.U8, size).after(stream);
    }

    private static byte[] filled(int value, int size) {
        byte[] bytes = new byte[size];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }
}
