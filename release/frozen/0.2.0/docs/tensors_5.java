import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

Egress egress;

void main() throws Exception {
switch (egress.reserve(F32.sizeBytes(384), Intent.to("partner").tenant("acme"))) {
    case Outcome.Denied denied -> IO.println(denied);
    case Landing slot -> {
        MemorySegment output = slot.memory();                      // on a GPU, slot.address()
        var model = CompletableFuture.runAsync(() -> output.fill((byte) 0x3f));
        Producer task = new Producer.Task(model.copy().orTimeout(5, TimeUnit.SECONDS));
        Held held = slot.hold(Tensor.onHost(output, F32, 384).after(task));
        model.whenComplete((_, _) -> slot.reclaim());
        IO.println(held.release().join() instanceof Outcome.Released);
    }
}
}
