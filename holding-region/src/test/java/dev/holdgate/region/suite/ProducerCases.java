package dev.holdgate.region.suite;

import static dev.holdgate.region.suite.Expected.assertDenied;
import static dev.holdgate.region.suite.Expected.assertRefused;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.DType;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Outcome;
import dev.holdgate.Producer;
import dev.holdgate.Release;
import dev.holdgate.Tensor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A snapshot waits for its producer, and for nothing else. */
public interface ProducerCases extends Cases {
    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    default void aHoldWaitsForASlowProducerAndHoldsUpNoOtherAct(int size) {
        Harness h = harness();
        Egress egress = h.egress();
        byte[] bytes = h.randomBytes(size);
        byte[] otherBytes = h.randomBytes(size);
        Tensor other = h.source(otherBytes);
        long address = h.upload(new byte[size]);
        Rig.SlowProducer slow = h.rig().writeLater(address, bytes);

        Held held = egress.hold(h.rig().tensorAt(address, slow.producer(), DType.U8, size), CHANNEL);
        Release release = held.release();
        h.assertArrives(egress.hold(other, CHANNEL), otherBytes);

        assertThat(held.sourceReusable()).isNotDone();
        assertThat(release.future()).isNotDone();
        slow.finish();
        h.assertArrives(held, bytes);
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    default void aTaskMayProduceDeviceOrHostMemory(int size) {
        Harness h = harness();
        byte[] bytes = h.randomBytes(size);
        long address = h.upload(new byte[size]);
        Rig.SlowProducer task = h.rig().taskWriting(address, bytes);
        MemorySegment host = MemorySegment.ofArray(new byte[size]);
        Held onDevice = h.egress().hold(h.rig().tensorAt(address, task.producer(), DType.U8, size), CHANNEL);
        Held onHost = h.egress().hold(Tensor.onHost(host, DType.U8, size).after(task.producer()), CHANNEL);

        host.copyFrom(MemorySegment.ofArray(bytes));
        task.finish();

        h.assertArrives(onDevice, bytes);
        h.assertArrives(onHost, bytes);
    }

    @Test
    default void aTaskThatFailsDeniesItsActWithoutBeingQuoted() {
        Harness h = harness();
        CompletableFuture<Void> task = new CompletableFuture<>();
        Tensor tensor = h.source(h.randomBytes(SMALL)).after(new Producer.Task(task));
        Held failsLater = h.egress().hold(tensor, CHANNEL);

        task.completeExceptionally(new IllegalStateException("the secret"));

        for (Held held : List.of(failsLater, h.egress().hold(tensor, CHANNEL))) {
            Outcome outcome = held.release().join();
            assertRefused(outcome, "region:producer");
            assertThat(outcome.toString()).doesNotContain("secret");
        }
        h.assertNothingLeft();
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    default void cancellingDoesNotWaitForTheProducerAndDropsTheSnapshot(int size) {
        Harness h = harness();
        Egress egress = h.egress();
        long address = h.upload(new byte[size]);
        Rig.SlowProducer slow = h.rig().taskWriting(address, h.randomBytes(size));
        Held held = egress.hold(h.rig().tensorAt(address, slow.producer(), DType.U8, size), CHANNEL);

        held.cancel();

        assertDenied(held.release().join(), Code.NO_FINALITY_AUTHORITY);
        held.sourceReusable().join();
        h.assertPoolIsWhole();
        slow.finish();
        h.assertNothingLeft();
    }

    @Test
    default void aMissingIntentIsMisuseAndHarmsNothing() {
        Harness h = harness();

        assertThatNullPointerException().isThrownBy(() -> h.hold(new byte[8], null));
        assertThatNullPointerException().isThrownBy(() -> h.egress().reserve(8, null));

        h.assertArrives(h.hold(new byte[8], CHANNEL), new byte[8]);
    }

    @Test
    default void aSourceThatIsClosedOrConfinedIsMisuse() {
        Harness h = harness();
        Egress egress = h.egress();
        Tensor tensor;
        try (Arena arena = Arena.ofConfined()) {
            tensor = Tensor.onHost(arena.allocate(8), DType.U8, 8);
            Tensor later = tensor.after(new Producer.Task(new CompletableFuture<>()));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> egress.hold(later, CHANNEL))
                    .withMessageContaining("shared arena");
            assertThatThrownBy(CompletableFuture.supplyAsync(
                            () -> egress.hold(tensor, CHANNEL), Thread.ofPlatform()::start)::join)
                    .cause()
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("another thread");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> egress.hold(tensor, CHANNEL))
                .withMessageContaining("closed");
        h.assertNothingLeft();
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    default void aSourceFreedBeforeItsSnapshotIsADenial(int size) {
        Harness h = harness();
        CompletableFuture<Void> task = new CompletableFuture<>();
        Held held;
        try (Arena arena = Arena.ofShared()) {
            Tensor tensor = Tensor.onHost(arena.allocate(size), DType.U8, size);
            held = h.egress().hold(tensor.after(new Producer.Task(task)), CHANNEL);
        }

        task.complete(null);

        assertRefused(held.release().join(), "region:source");
        h.assertNothingLeft();
    }
}
