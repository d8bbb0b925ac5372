import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
try (EmbeddedPed ped = EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state"))) {
    ped.revoke(Revocation.tenant("acme"), "ann", "Unpaid invoice");
    IO.println(ped.revocations());    // [tenant 'acme']
    ped.lift(Revocation.tenant("acme"), "bob", "Paid");
}
}
