import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

Egress egress;
long pointer;

void main() throws Exception {
Held held;
try (ManagedTensor output = ManagedTensor.fromDLPack(pointer, Producer.FINISHED)) {
    held = egress.hold(output.tensor().named("logits"), Intent.to("partner").tenant("acme"));
}
IO.println(held.release().join() instanceof Outcome.Released);
}
