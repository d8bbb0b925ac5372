package dev.holdgate.cudaipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdgate.Backend;
import dev.holdgate.DType;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Landing;
import dev.holdgate.Producer;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import dev.holdgate.region.Backends;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("cuda")
class MisuseTest extends OnExporter {
    @Test
    void aSlotNeverChangesTenant() {
        ExportedSlot slot = export(1);
        ExportedSlot nobodys = as(ExportedSlot.class, exporter.export(1, Intent.to("client")));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> slot.reserve(GLOBEX))
                .withMessageContaining("another tenant");
        assertThatIllegalArgumentException().isThrownBy(() -> slot.reserve(Intent.to("client")));
        assertThatIllegalArgumentException().isThrownBy(() -> nobodys.reserve(ACME));

        Landing landing = as(Landing.class, slot.reserve(ACME.purpose("another purpose")));
        Tensor batch = Tensor.onDevice(landing.address(), DType.U8, 2, 16).after(Producer.FINISHED);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> landing.hold(batch, List.of(Rows.at(0, ACME), Rows.at(1, GLOBEX))))
                .withMessageContaining("another tenant");
        assertThat(egress.status().acts()).isZero();
        landing.cancel(Producer.FINISHED);
    }

    @Test
    void aTensorMustLieInTheSlotWhichOtherwiseStaysReserved() {
        Landing landing = reserve(export(1));
        Landing another = reserve(export(1));

        for (Tensor outside : List.of(
                bytesIn(another, 64, Producer.FINISHED),
                bytesIn(landing, 2 * MIB + 1, Producer.FINISHED),
                Tensor.onDevice(landing.address() - 1, DType.U8, 2).after(Producer.FINISHED),
                Tensor.onDevice(landing.address() + 2 * MIB - 1, DType.U8, 2).after(Producer.FINISHED),
                Tensor.onHost(MemorySegment.ofAddress(landing.address()), DType.U8, 0))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> landing.hold(outside))
                    .withMessageContaining("within");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> landing.hold(outside, List.of()))
                    .withMessageContaining("within");
        }

        Tensor last =
                Tensor.onDevice(landing.address() + 2 * MIB - 2, DType.U8, 2).after(Producer.FINISHED);
        assertThat(released(landing.hold(last))).containsExactly(0, 0);
        another.cancel(Producer.FINISHED);
    }

    @Test
    void aStreamOrEventCannotStandForAnotherProcess() {
        ExportedSlot slot = export(1);
        Landing landing = reserve(slot);

        for (Producer local : List.of(new Producer.Stream(0), new Producer.Event(0))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> landing.hold(bytesIn(landing, 64, local)))
                    .withMessageContaining("name a task");
            assertThatIllegalArgumentException().isThrownBy(() -> landing.hold(bytesIn(landing, 64, local), List.of()));
            assertThatIllegalArgumentException().isThrownBy(() -> landing.cancel(local));
        }

        assertRefused(slot.reserve(ACME), "ipc:busy");
        landing.cancel(Producer.FINISHED);
    }

    @Test
    void aLandingEndsOnceAndHasNoHostMemory() {
        ExportedSlot slot = export(1);
        Landing old = reserve(slot);
        Tensor tensor = bytesIn(old, 64, Producer.FINISHED);
        assertThatIllegalStateException().isThrownBy(old::memory);
        released(old.hold(tensor));
        Landing next = reserve(slot);

        assertThatIllegalStateException().isThrownBy(() -> old.hold(tensor));
        assertThatIllegalStateException().isThrownBy(() -> old.hold(tensor, List.of()));
        old.cancel(Producer.FINISHED);

        assertRefused(slot.reserve(ACME), "ipc:busy");
        next.cancel(Producer.FINISHED);
    }

    @Test
    void theControllerMustHoldOnTheSameGpu() throws IOException {
        for (Backend backend : List.of(Backends.cpu(), Backends.emulated())) {
            try (Egress onHost = controller(backend)) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> Exporter.open(onHost, 0, 1, 2 * MIB))
                        .withMessageContaining("Backends.cuda(0)");
            }
        }
    }

    @Test
    void sizesAndDevicesAreChecked() {
        assertThatIllegalArgumentException().isThrownBy(() -> exporter.export(0, ACME));
        assertThatIllegalArgumentException().isThrownBy(() -> exporter.export(-1, ACME));
        assertThatIllegalArgumentException().isThrownBy(() -> Exporter.open(egress, 0, 0, 2 * MIB));
        assertThatIllegalArgumentException().isThrownBy(() -> Exporter.open(egress, 0, 1, 2 * MIB - 1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Exporter.open(egress, 1, 1, 2 * MIB))
                .withMessageContaining("Backends.cuda(1)");
    }
}
