import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
EmbeddedPed ped = EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state"));
try (Egress egress = Egress.builder().backend(Backends.cpu()).ped(ped).reviewTimeout(Duration.ofHours(8)).build()) {
    Held held = egress.hold(Tensor.of(new float[1024]), Intent.to("partner"));
    if (held.release().join() instanceof Outcome.Pending pending) {
        Review review = ped.reviews().getFirst();
        IO.println(review.rules() + " " + review.act().get("bytes"));
        ped.approve(review.id(), Approval.by("ann"));     // or ped.deny(id, "ann", reason)
        IO.println(pending.afterReview().join() instanceof Outcome.Released);
    }
}
}
