import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
try (Egress egress = Egress.builder()
        .backend(Backends.cpu())
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .build()) {
    Tensor states = Tensor.of(new float[4 * 16 * 384], 4, 16, 384);    // [batch, tokens, hidden]
    Batch batch = egress.hold(states, List.of(
            Rows.range(0, 2, Intent.to("acme").tenant("acme")),
            Rows.at(2, Intent.to("globex").tenant("globex")).positions(0, 9),    // 9 tokens, then padding
            Rows.at(3, Intent.to("acme").tenant("initech"))));
    for (Release release : batch.release()) {
        switch (release.join()) {
            case Outcome.Released released -> IO.println(released.parts().getFirst());
            case Outcome.Denied denied -> IO.println(denied.code().id());
            case Outcome other -> IO.println(other);
        }
    }
}
}
