import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
try (Egress egress = Egress.builder()
        .backend(Backends.cpu())
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .build()) {
    Intent intent = Intent.to("tools").agent("support");
    for (String arguments : List.of("{ \"amount\": 5e1 }", "{\"amount\": 5000}", "{\"amount\": -5000}")) {
        try {
            IO.println(egress.<String>invoke("refund", arguments, intent, approved -> "refunded " + approved));
        } catch (NotReleasedException refused) {
            IO.println(refused.outcome());
        }
    }
}
}
