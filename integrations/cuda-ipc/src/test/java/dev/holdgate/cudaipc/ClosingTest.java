package dev.holdgate.cudaipc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdgate.Held;
import dev.holdgate.Landing;
import dev.holdgate.Producer;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.Framework;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("double")
class ClosingTest extends OnExporter {
    private static final byte[] OUTPUT = "an output that was left in its slot".getBytes(UTF_8);

    @Test
    void everythingGoesBackToTheDriver() {
        long before = DriverDouble.resources();
        Exporter another = Exporter.open(egress, 0, 2, 4 * MIB);
        ExportedSlot slot = as(ExportedSlot.class, another.export(1, ACME));
        as(ExportedSlot.class, another.export(1, GLOBEX));
        reserve(slot).cancel(Producer.FINISHED);

        another.close();
        another.close();
        slot.close();

        assertThat(DriverDouble.resources()).isEqualTo(before);
    }

    @Test
    void aSlotTakesAnAllocationAndNoStream() {
        long before = DriverDouble.resources();

        export(1);
        export(1);

        assertThat(DriverDouble.resources()).isEqualTo(before + 2);
    }

    @Test
    void aSlotIsWipedBeforeItIsFreed() {
        ExportedSlot slot = export(1);
        written(slot).cancel(Producer.FINISHED);
        DriverDouble.fail("cuMemFree_v2", DriverDouble.OUT_OF_MEMORY);

        assertThatIllegalStateException().isThrownBy(slot::close).withMessageContaining("cuMemFree_v2");

        assertThat(DriverDouble.isInDeviceMemory(OUTPUT)).isFalse();
    }

    @Test
    void aSlotThatCannotBeWipedIsKeptForAnotherTryAndTheOthersAreFreed() {
        long before = DriverDouble.resources();
        written(export(1)).cancel(Producer.FINISHED);
        long each = DriverDouble.resources() - before;
        written(export(1)).cancel(Producer.FINISHED);
        DriverDouble.fail("cuMemsetD8Async", DriverDouble.OUT_OF_MEMORY);

        assertThatIllegalStateException().isThrownBy(exporter::close).withMessageContaining("cuMemsetD8Async");
        assertThat(DriverDouble.resources()).isEqualTo(before + each);

        exporter.close();
        assertThat(DriverDouble.resources())
                .as("less the stream and the hold on the context")
                .isEqualTo(before - 2);
    }

    @Test
    void aSlotInUseOutlastsItsProducerAndItsSnapshot() throws InterruptedException {
        long before = DriverDouble.resources();
        ExportedSlot slot = export(8 * MIB);
        Landing landing = written(slot);
        CompletableFuture<Void> reported = new CompletableFuture<>();
        DriverDouble.stall("measure_small");

        slot.close();
        Held held = landing.hold(bytesIn(landing, OUTPUT.length, new Producer.Task(reported)));
        slot.close();
        reported.complete(null);
        slot.close();
        assertRefused(exporter.export(1, ACME), "ipc:capacity");
        DriverDouble.resume();

        assertThat(released(held)).isEqualTo(OUTPUT);
        while (DriverDouble.resources() != before) {
            Thread.sleep(1);
        }
    }

    @Test
    void aSlotIsNotZeroedUnderItsSnapshot() {
        ExportedSlot slot = export(1);
        Landing landing = written(slot);
        DriverDouble.stall("measure_small");
        Held held = landing.hold(bytesIn(landing, OUTPUT.length, Producer.FINISHED));

        assertRefused(slot.reserve(ACME), "ipc:busy");

        DriverDouble.resume();
        assertThat(released(held)).isEqualTo(OUTPUT);
    }

    private static Landing written(ExportedSlot slot) {
        Landing landing = reserve(slot);
        try (Arena arena = Arena.ofConfined()) {
            long host = arena.allocateFrom(ValueLayout.JAVA_BYTE, OUTPUT).address();
            Framework.call("cuMemcpyHtoD_v2", landing.address(), host, OUTPUT.length);
        }
        Framework.call("cuStreamSynchronize", 0);
        assertThat(DriverDouble.isInDeviceMemory(OUTPUT)).isTrue();
        return landing;
    }
}
