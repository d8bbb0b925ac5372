import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

Egress egress;
Tensor tensor;
ByteBuffer response;

void main() throws Exception {
Held held = egress.hold(tensor, Intent.to("partner").into(Destination.buffer(response)));
held.release().join().orElseThrow();
}
