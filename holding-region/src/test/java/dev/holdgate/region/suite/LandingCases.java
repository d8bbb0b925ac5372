package dev.holdgate.region.suite;

import static dev.holdgate.region.suite.Expected.assertDenied;
import static dev.holdgate.region.suite.Expected.assertRefused;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static dev.holdgate.region.suite.Harness.LIMITS;
import static dev.holdgate.region.suite.Harness.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdgate.Code;
import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Landing;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A landing slot is snapshotted like any source, and is never reused under its producer. */
public interface LandingCases extends Cases {
    @ParameterizedTest
    @ValueSource(ints = {0, SMALL, LARGE})
    default void aTensorInASlotArrivesAndTheSlotIsFreeBeforeItsRelease(int size) {
        Harness h = harness();
        byte[] written = h.randomBytes(size + 24);
        Landing slot = h.reserve(MIB / 2, CHANNEL);
        Landing neighbour =
                h.reserve(1, CHANNEL); // Now there is room for another like it only once the slot has ended.
        h.rig().write(slot.address(), written);

        Held held = slot.hold(h.rig().tensorAt(slot.address() + 16, Producer.FINISHED, DType.U8, size));

        Landing next = h.reserve(MIB / 2, CHANNEL);
        assertThat(next.address()).isEqualTo(slot.address());
        Harness.assertZero(h.rig().read(next.address(), MIB / 2));
        h.rig().write(next.address(), h.randomBytes(MIB / 2));
        assertThat(held.custody()).isEqualTo(h.rig().custody());
        h.assertArrives(held, Arrays.copyOfRange(written, 16, 16 + size));
        next.cancel(Producer.FINISHED);
        neighbour.cancel(Producer.FINISHED);
    }

    @Test
    default void aSlotIsHeldOnlyOnceItsProducerHasFinished() {
        Harness h = harness();
        byte[] bytes = h.randomBytes(SMALL);
        Landing slot = h.reserve(SMALL, CHANNEL);
        Rig.SlowProducer slow = h.rig().writeLater(slot.address(), bytes);

        Held held = slot.hold(h.rig().tensorAt(slot.address(), slow.producer(), DType.U8, SMALL));

        assertThat(held.sourceReusable()).isNotDone();
        slow.finish();
        h.assertArrives(held, bytes);
    }

    @Test
    default void aCancelledSlotIsNotReusedUntilItsProducerHasFinished() {
        Harness h = harness();
        Landing slot = h.reserve(MIB, CHANNEL);
        Rig.SlowProducer slow = h.rig().writeLater(slot.address(), h.randomBytes(MIB));

        slot.cancel(slow.producer());

        assertRefused(h.egress().reserve(1, CHANNEL), "pool:capacity");
        slow.finish();
    }

    @Test
    default void theSlotOfACancelledActIsNotReusedUntilItsProducerHasFinished() {
        Harness h = harness();
        Landing slot = h.reserve(MIB / 2, CHANNEL);
        Rig.SlowProducer slow = h.rig().writeLater(slot.address(), h.randomBytes(SMALL));
        Held held = slot.hold(h.rig().tensorAt(slot.address(), slow.producer(), DType.U8, SMALL));

        held.cancel();

        assertDenied(held.release().join(), Code.NO_FINALITY_AUTHORITY);
        assertRefused(h.egress().reserve(MIB / 2 + 1, CHANNEL), "pool:capacity");
        slow.finish();
        h.assertNothingLeft();
    }

    @Test
    default void aSlotWhoseSnapshotIsRefusedStillWaitsForItsProducer() {
        Harness h = harness();
        h.start(LIMITS);
        Landing slot = h.reserve(MIB, CHANNEL);
        Rig.SlowProducer slow = h.rig().writeLater(slot.address(), h.randomBytes(SMALL));

        Held held = slot.hold(h.rig().tensorAt(slot.address(), slow.producer(), DType.U8, SMALL));

        assertRefused(held.release().join(), "pool:capacity");
        assertRefused(h.egress().reserve(1, CHANNEL), "pool:capacity");
        slow.finish();
        h.assertNothingLeft();
    }

    @Test
    default void aTensorThatLiesElsewhereLeavesTheSlotReserved() {
        Harness h = harness();
        byte[] bytes = h.randomBytes(SMALL);
        Landing neighbour = h.reserve(SMALL, CHANNEL);
        Landing slot = h.reserve(SMALL, CHANNEL);
        h.rig().write(slot.address(), bytes);

        for (Tensor elsewhere : List.of(
                h.source(bytes),
                Tensor.of(new float[1]),
                h.rig().tensorAt(neighbour.address(), Producer.FINISHED, DType.U8, 1),
                h.rig().tensorAt(slot.address() - 1, Producer.FINISHED, DType.U8, 2),
                h.rig().tensorAt(slot.address() + 1, Producer.FINISHED, DType.U8, SMALL))) {
            assertThatIllegalArgumentException().isThrownBy(() -> slot.hold(elsewhere));
        }

        h.assertArrives(slot.hold(h.rig().tensorAt(slot.address(), Producer.FINISHED, DType.U8, SMALL)), bytes);
        neighbour.cancel(Producer.FINISHED);
    }

    @Test
    default void aSlotCanBeHeldWhileOthersWaitForItsPlace() {
        Harness h = harness();
        h.start(LIMITS.maxRegions(1).maxWait(PATIENCE));
        byte[] bytes = h.randomBytes(SMALL);
        Landing slot = h.reserve(SMALL, CHANNEL);
        h.rig().write(slot.address(), bytes);
        CompletableFuture<Held> waiting = h.holdOnceThereIsRoom(bytes, CHANNEL);

        h.assertArrives(slot.hold(h.rig().tensorAt(slot.address(), Producer.FINISHED, DType.U8, SMALL)), bytes);

        h.assertArrives(waiting.join(), bytes);
    }
}
