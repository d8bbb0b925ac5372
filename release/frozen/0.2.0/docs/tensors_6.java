import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

Egress egress;

void main() throws Exception {
Held held = egress.hold(Tensor.of(new float[1024]), Intent.to("partner").tenant("acme"));
held.park(Duration.ofHours(8)).join().ifPresent(IO::println);      // prints a denial if there is no room
IO.println(held.release().join() instanceof Outcome.Released);     // hours later
}
