import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

long address;
long stream;

void main() throws Exception {
try (Egress egress = Egress.builder()
        .backend(Backends.cuda(0))
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .build()) {
    Held held = egress.hold(Tensor.onDevice(address, F32, 8, 384).after(stream), Intent.to("partner"));
    // The model may now queue its next step on that stream, into the same buffer.
    IO.println(held.release().join() instanceof Outcome.Released);
}
}
