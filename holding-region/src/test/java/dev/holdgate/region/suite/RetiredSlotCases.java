package dev.holdgate.region.suite;

import static dev.holdgate.region.suite.Expected.assertRefused;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Landing;
import dev.holdgate.Producer;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A task that fails may leave its model running. What that writes later reaches nobody else. */
public interface RetiredSlotCases extends Cases {
    /** The ways in which a slot can end with a task. */
    enum Ending {
        HELD,
        HELD_AS_ROWS,
        CANCELLED;

        /** Ends the slot with a task that then times out. */
        void timeOut(Harness h, Landing slot, int size) {
            CompletableFuture<Void> task = new CompletableFuture<>();
            Tensor tensor = h.rig().tensorAt(slot.address(), new Producer.Task(task), DType.U8, 1, size);
            List<Held> acts = switch (this) {
                case HELD -> List.of(slot.hold(tensor));
                case HELD_AS_ROWS ->
                    slot.hold(tensor, List.of(Rows.at(0, CHANNEL.tenant("a")))).acts();
                case CANCELLED -> {
                    slot.cancel(tensor.producer());
                    yield List.of();
                }
            };
            task.completeExceptionally(new TimeoutException());
            acts.forEach(held -> assertRefused(held.release().join(), "region:producer"));
        }
    }

    @ParameterizedTest
    @EnumSource
    default void aModelThatWritesAfterItsTimeoutReachesNoOtherTenant(Ending ending) {
        Harness h = harness();
        Landing late = h.reserve(SMALL, CHANNEL.tenant("a"));
        ending.timeOut(h, late, SMALL);
        Harness.await(() -> h.egress().status().poolBytes() == 0);
        byte[] own = h.randomBytes(SMALL);
        Landing next = h.reserve(SMALL, CHANNEL.tenant("b"));
        h.rig().write(next.address(), own);

        h.rig().write(late.address(), h.randomBytes(SMALL));

        h.assertArrives(next.hold(h.rig().tensorAt(next.address(), Producer.FINISHED, DType.U8, SMALL)), own);
        late.reclaim();
    }

    @Test
    default void timeoutsDoNotUseUpThePool() {
        Harness h = harness();
        List<Landing> late = new ArrayList<>();
        for (int round = 0; round < 24; round++) {
            late.add(h.reserve(MIB / 2, CHANNEL));
            Ending.values()[round % 3].timeOut(h, late.getLast(), SMALL);
        }
        byte[] bytes = h.randomBytes(MIB);
        Held whole = h.hold(bytes, CHANNEL);

        late.forEach(slot -> h.rig().write(slot.address(), h.randomBytes(MIB / 2)));

        assertThat(late.stream().map(Landing::address)).doesNotHaveDuplicates();
        h.assertArrives(whole, bytes);
        late.forEach(Landing::reclaim);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void aSlotThatIsReclaimedIsWipedAndLentAgain(boolean beforeTheTimeout) {
        Harness h = harness();
        Landing late = h.reserve(MIB / 2, CHANNEL);
        if (beforeTheTimeout) {
            late.reclaim();
        }
        Ending.HELD.timeOut(h, late, SMALL);
        if (!beforeTheTimeout) {
            h.rig().write(late.address(), h.randomBytes(MIB / 2));
            late.reclaim();
        }
        late.reclaim();

        Harness.await(() -> {
            List<Landing> slots = List.of(h.reserve(MIB / 2, CHANNEL), h.reserve(MIB / 2, CHANNEL));
            slots.forEach(slot -> Harness.assertZero(h.rig().read(slot.address(), MIB / 2)));
            slots.forEach(slot -> slot.cancel(Producer.FINISHED));
            assertThat(slots.stream().map(Landing::address)).doesNotHaveDuplicates();
            return slots.stream().anyMatch(slot -> slot.address() == late.address());
        });
    }

    @Test
    default void aModelMayStillWriteAfterTheControllerHasClosed() {
        Harness h = harness();
        Landing late = h.reserve(SMALL, CHANNEL);
        Ending.HELD.timeOut(h, late, SMALL);
        byte[] bytes = h.randomBytes(SMALL);

        h.egress().close();
        h.rig().write(late.address(), bytes);

        assertThat(h.rig().read(late.address(), SMALL)).isEqualTo(bytes);
        late.reclaim();
    }
}
