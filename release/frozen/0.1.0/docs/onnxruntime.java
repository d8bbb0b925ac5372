import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import ai.onnxruntime.*;
import dev.holdgate.onnxruntime.*;

Egress egress;
OrtSession session;
Map<String, OnnxTensor> inputs;

void main() throws Exception {
GovernedSession governed = new GovernedSession(egress, session);
Intent intent = Intent.to("partner").purpose("search").model("minilm");

Map<String, Held> all = governed.run(inputs, intent);
Map<String, Held> some = governed.run(inputs, Map.of("logits", intent));
Batch rows = governed.run(inputs, "logits", List.of(Rows.at(0, intent.tenant("a")), Rows.at(1, intent.tenant("b"))));

Outcome outcome = some.get("logits").release().join();
}
