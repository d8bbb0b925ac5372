import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

Egress egress;
long address;
long stream;

void main() throws Exception {
ByteBuffer responses = ByteBuffer.allocateDirect(64 << 20);
try (Registration _ = egress.register(responses)) {                  // once, since registering is slow
    Destination response = Destination.buffer(responses.slice(0, 1 << 20));
    Held held = egress.hold(Tensor.onDevice(address, F32, 512, 512).after(stream), Intent.to("client").into(response));
    IO.println(held.release().join() instanceof Outcome.Released);
}
}
