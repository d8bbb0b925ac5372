import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
Delegation coder = Delegation.of("ticket-81", "planner").onlyTo("partner").delegate("coder");
Intent intent = Intent.to("partner").delegation(coder).user("ann", Duration.ofSeconds(5), () -> true);
EmbeddedPed ped = EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state"));
try (Egress egress = Egress.builder().backend(Backends.cpu()).ped(ped).build()) {
    for (String source : List.of("user", "web")) {
        Held held = egress.hold(Tensor.of(new float[4]), intent.instructionSources(List.of(source)));
        IO.println(held.release().join() instanceof Outcome.Denied denied ? denied.code().id() : "released");
    }
}
}
