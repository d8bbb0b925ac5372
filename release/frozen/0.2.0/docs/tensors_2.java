import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

Egress egress;

void main() throws Exception {
ByteBuffer response = ByteBuffer.allocate(64);
Tensor logits = Tensor.of(new float[] {0.1f, 3.14159f, -2f, 1.41421f});
Held held = egress.hold(logits, Intent.to("client").into(Destination.buffer(response)));
Outcome.Released released = held.release().join().orElseThrow();
Map<Part.Role, Integer> at = new HashMap<>();
for (Part part : released.parts()) {
    at.put(part.role(), (int) (released.offset().orElseThrow() + part.offset()));
}
IO.println("token " + response.getInt(at.get(Part.Role.INDICES))
        + " has " + response.getFloat(at.get(Part.Role.VALUES)));
}
