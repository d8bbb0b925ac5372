import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
try (Egress egress = Egress.builder()
        .backend(Backends.cpu())                          // or cuda(0), to hold it on the GPU
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .build()) {
    Intent intent = Intent.to("partner").purpose("search").model("minilm").tenant("acme");
    Held held = egress.hold(Tensor.of(new float[] {0.5f, -1.25f, 3f}), intent);
    switch (held.release().join()) {
        case Outcome.Released released -> IO.println(released.path().orElseThrow());
        case Outcome other -> IO.println(other);          // Denied, Pending or InDoubt
    }
}
}
