import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() {
    try (Egress egress = Egress.builder()
            .backend(Backends.cpu())
            .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
            .build()) {
        IO.println("ready, as process " + ProcessHandle.current().pid());
        for (String tenant; (tenant = IO.readln()) != null; ) {
            Intent intent = Intent.to("partner").purpose("search").tenant(tenant);
            Outcome outcome = egress.hold(Tensor.of(new float[] {1, 2}), intent).release().join();
            IO.println(outcome);
            if (outcome instanceof Outcome.Pending pending) {
                IO.println(pending.afterReview().join());
            }
            egress.fault().ifPresent(fault -> IO.println("not ready: " + fault.getMessage()));
        }
    }
}
