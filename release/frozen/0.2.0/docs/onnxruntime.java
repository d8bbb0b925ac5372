import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import ai.onnxruntime.*;
import dev.holdgate.onnxruntime.*;

Egress egress;

void main() throws Exception {
OrtEnvironment ort = OrtEnvironment.getEnvironment();
try (OrtSession session = ort.createSession("pooled.onnx");
        OnnxTensor ids = OnnxTensor.createTensor(ort, new long[][] {{101, 7592, 2088, 102}});
        OnnxTensor mask = OnnxTensor.createTensor(ort, new long[][] {{1, 1, 1, 1}});
        OnnxTensor types = OnnxTensor.createTensor(ort, new long[1][4])) {
    Map<String, Held> outputs = new GovernedSession(egress, session).run(
            Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", types),
            Intent.to("partner").tenant("acme"));
    IO.println(outputs.get("embedding").release().join() instanceof Outcome.Released);
}
}
