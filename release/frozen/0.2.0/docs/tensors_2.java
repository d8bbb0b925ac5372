import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

Egress egress;

void main() throws Exception {
ByteBuffer response = ByteBuffer.allocate(64);
Tensor logits = Tensor.of(new float[] {0.1f, 3.14159f, -2f, 1.41421f});
Held held = egress.hold(logits, Intent.to("client").into(Destination.buffer(response)));
List<Part> parts = held.release().join().orElseThrow().parts();
IO.println("token " + response.getInt((int) parts.get(1).offset())
        + " has " + response.getFloat((int) parts.get(0).offset()));
}
