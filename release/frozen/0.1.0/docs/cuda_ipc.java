import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import dev.holdgate.cudaipc.*;

interface Model {
    void open(String handle);
    CompletableFuture<Void> infer();
    void closeHandle();
}
Model model;

void main() throws Exception {
Intent intent = Intent.to("partner").tenant("acme");
try (Egress egress = Egress.builder()
                .backend(Backends.cuda(0))
                .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
                .build();
        Exporter exporter = Exporter.open(egress, 0, 16, 64 << 20)) {    // GPU 0; at most 16 slots, in 64 MiB
    switch (exporter.export(F32.sizeBytes(8, 384), intent)) {
        case Export.Refused refused -> IO.println(refused.denied());
        case ExportedSlot slot -> {
            model.open(slot.handleBase64());                             // once; handle() has the raw 64 bytes
            switch (slot.reserve(intent)) {                              // for each output
                case Outcome.Denied denied -> IO.println(denied);
                case Landing landing -> {
                    Producer written = new Producer.Task(model.infer());
                    Held held = landing.hold(Tensor.onDevice(landing.address(), F32, 8, 384).after(written));
                    IO.println(held.release().join() instanceof Outcome.Released);
                }
            }
            model.closeHandle();                                         // before the slot is closed
        }
    }
}
}
