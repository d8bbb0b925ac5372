// src/main/java/Example.java
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import example.Sms;

void main() {
    try (Egress egress = Egress.builder()
            .backend(Backends.cpu())
            .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
            .build()) {
        for (String number : List.of("+447700900123", "+447700900123", "+447700900123", "+14155550100")) {
            try {
                IO.println(Sms.send(egress, (to, text) -> "sent to " + to, number, "See you at 10.", Intent.to("carrier")));
            } catch (NotReleasedException refused) {
                IO.println(refused.outcome() instanceof Outcome.Denied denied ? "denied by " + denied.rule() : "in doubt");
            }
        }
    }
}
