import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
ByteBuffer client = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
try (Egress egress = Egress.builder()
        .backend(Backends.cpu())
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .destination("client", Destination.buffer(client))
        .build()) {
    Tensor logits = Tensor.of(new float[] {0.1f, 3.14159f, -2f, 1.41421f});
    for (Tensor output : List.of(logits, logits.reduced(Reduction.topK(1)))) {    // the caller may ask for less
        if (egress.hold(output, Intent.to("client")).release().join() instanceof Outcome.Released released) {
            int start = (int) released.offset().orElseThrow();
            int values = start + (int) released.parts().get(0).offset();
            int indices = start + (int) released.parts().get(1).offset();
            IO.println(released.reduction().orElseThrow() + ": token " + client.getInt(indices)
                    + " has " + client.getFloat(values));
        }
    }
}
}
