package dev.holdgate.region.suite;

import static dev.holdgate.region.suite.Expected.assertRefused;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Producer;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import dev.holdgate.region.ManagedTensor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A framework's deleter is called exactly once, and never while Holdgate may still read the memory. */
public interface ManagedTensorCases extends Cases {
    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    default void aDeleterThatScribblesOverTheMemoryChangesNothing(int size) {
        Harness h = harness();
        byte[] bytes = h.randomBytes(size);
        long address = h.upload(new byte[size]);
        Rig.SlowProducer model = h.rig().writeLater(address, bytes);
        AtomicInteger deletions = new AtomicInteger();
        Held whole;
        Held row;
        try (ManagedTensor output = h.rig().lend(address, size, () -> {
            h.rig().write(address, new byte[size]);
            deletions.incrementAndGet();
        })) {
            Tensor tensor = output.tensor().named("logits").after(model.producer());
            whole = h.egress().hold(tensor, CHANNEL);
            row = h.egress().hold(tensor, List.of(Rows.at(0, CHANNEL))).acts().getFirst();
        }
        assertThat(deletions).hasValue(0);

        model.finish();

        h.assertArrives(whole, bytes);
        h.assertArrives(row, bytes);
        assertThat(whole.custody()).isEqualTo(h.rig().custody());
        Harness.await(() -> deletions.get() > 0);
        h.egress().close();
        assertThat(deletions).hasValue(1);
    }

    @Test
    default void anActThatIsRefusedOrMisusedStillGivesTheMemoryBack() {
        Harness h = harness();
        long address = h.upload(h.randomBytes(MIB + 1));

        List<Consumer<Tensor>> uses = List.of(
                _ -> {},
                tensor ->
                        assertRefused(h.egress().hold(tensor, CHANNEL).release().join(), "pool:capacity"),
                tensor -> h.egress().hold(tensor, Intent.to("nowhere")),
                tensor -> h.egress().hold(tensor, List.of()),
                tensor -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> h.egress().hold(tensor, List.of(Rows.at(1, CHANNEL)))),
                tensor -> {
                    h.egress().close();
                    h.egress().hold(tensor, CHANNEL);
                });
        AtomicInteger deletions = new AtomicInteger();

        for (Consumer<Tensor> use : uses) {
            int before = deletions.get();
            ManagedTensor output = h.rig().lend(address, MIB + 1, deletions::incrementAndGet);
            use.accept(output.tensor());
            assertThat(deletions).hasValue(before);
            output.close();
            output.close();
            Harness.await(() -> deletions.get() > before);
        }

        assertThat(deletions).hasValue(uses.size());
        h.assertNothingLeft();
    }

    /** Or the framework would give the memory to another request, and the late write would be released as that one's. */
    @Test
    default void anActThatEndsEarlyKeepsTheMemoryUntilItsProducerHasFinished() {
        Harness h = harness();
        long address = h.upload(new byte[MIB + 1]);
        List<Function<Tensor, Held>> endings = List.of(
                tensor -> h.egress().hold(tensor, CHANNEL),
                tensor -> h.egress().hold(tensor, Intent.to("nowhere")),
                tensor -> h.egress()
                        .hold(tensor, List.of(Rows.at(0, CHANNEL).positions(0, 8)))
                        .acts()
                        .getFirst());

        for (Function<Tensor, Held> ending : endings) {
            for (Rig.SlowProducer model :
                    List.of(h.rig().writeLater(address, new byte[8]), h.rig().taskWriting(address, new byte[8]))) {
                CompletableFuture<Void> deleted = new CompletableFuture<>();
                try (ManagedTensor output = h.rig().lend(address, MIB + 1, () -> deleted.complete(null))) {
                    Held held = ending.apply(output.tensor().after(model.producer()));
                    held.cancel();
                    assertThat(held.release().join()).isInstanceOf(Outcome.Denied.class);
                }
                h.assertArrives(h.egress().hold(Tensor.of(new float[0]), CHANNEL), new byte[0]);

                assertThat(deleted).isNotDone();
                model.finish();
                Harness.await(deleted::isDone);
            }
        }
    }

    @Test
    default void aTensorThatHasBeenGivenBackIsMisuse() {
        Harness h = harness();
        ManagedTensor output = h.rig().lend(h.upload(new byte[8]), 8, () -> {});
        output.close();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> h.egress().hold(output.tensor(), CHANNEL))
                .withMessageContaining("closed");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> h.egress().hold(output.tensor(), List.of(Rows.at(0, CHANNEL))));
    }

    @Test
    default void aTensorOnAnotherGpuIsMisuse() {
        Harness h = harness();
        try (ManagedTensor output = ManagedTensor.onCuda(
                5, h.upload(new byte[8]), DType.U8, new long[] {8}, new long[] {1}, Producer.FINISHED, () -> {})) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> h.egress().hold(output.tensor(), CHANNEL))
                    .withMessageMatching(".*(Backends.cuda|on CUDA device 5).*");
        }
    }
}
