import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

Egress egress;

void main() throws Exception {
Intent acme = Intent.to("partner").tenant("acme");
Tensor states = Tensor.of(new float[4 * 16 * 384], 4, 16, 384);    // [batch, tokens, hidden]
Batch batch = egress.hold(states, List.of(
        Rows.range(0, 2, acme),
        Rows.at(2, acme).positions(0, 9),                          // 9 tokens, then padding
        Rows.at(3, Intent.to("partner").tenant("initech"))));
for (Release release : batch.release()) {
    switch (release.join()) {
        case Outcome.Released released -> IO.println(released.parts().getFirst().shape());
        case Outcome.Denied denied -> IO.println(denied.code().id());
        case Outcome other -> IO.println(other);
    }
}
}
