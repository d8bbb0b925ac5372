import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
try (Egress egress = Egress.builder()
        .backend(Backends.cpu())
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .build()) {
    egress.addListener(event -> IO.println(event.intent().destination() + ": " + event.deliveredBytes()));
    egress.hold(Tensor.of(new float[4]), Intent.to("nowhere"));
}
}
