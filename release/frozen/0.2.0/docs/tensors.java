import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
try (Egress egress = Egress.builder()
        .backend(Backends.cpu())
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .build()) {
    Held held = egress.hold(Tensor.of(new float[384]), Intent.to("partner").tenant("acme"));
    switch (held.release().join()) {
        case Outcome.Released released -> IO.println(released.path().orElseThrow());
        case Outcome other -> IO.println(other);
    }
}
}
