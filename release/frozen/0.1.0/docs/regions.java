import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
PoolLimits limits = PoolLimits.defaults().capacityBytes(64 << 20).tenantBytes(16 << 20);
try (Egress egress = Egress.builder()
        .backend(Backends.cpu(limits))
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .build()) {
    switch (egress.reserve(F32.sizeBytes(384), Intent.to("partner").tenant("acme"))) {
        case Outcome.Denied denied -> IO.println(denied);
        case Landing slot -> {
            MemorySegment output = slot.memory();                  // on a GPU, slot.address()
            var model = CompletableFuture.runAsync(() -> output.fill((byte) 0x3f));
            Held held = slot.hold(Tensor.onHost(output, F32, 384).after(new Producer.Task(model)));
            IO.println(held.release().join() instanceof Outcome.Released);
        }
    }
}
}
