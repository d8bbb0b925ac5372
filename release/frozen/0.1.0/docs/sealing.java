import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
PoolLimits oneOutput = PoolLimits.defaults().capacityBytes(4096);
try (Egress egress = Egress.builder()
        .backend(Backends.cpu(oneOutput))
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .build()) {
    List<Held> waiting = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
        Held held = egress.hold(Tensor.of(new float[1024]), Intent.to("archive").purpose("backup"));
        held.park(Duration.ofHours(8)).join().ifPresent(IO::println);   // An outcome, if it could not be parked.
        waiting.add(held);
    }
    for (Held held : waiting) {
        IO.println(held.release().join() instanceof Outcome.Released);
    }
}
}
