import dev.holdgate.Destination;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.djl.GovernedPredictor;

dev.holdgate.Egress egress;
ai.djl.repository.zoo.ZooModel<String, ?> model;
SocketChannel socket;

void main() throws Exception {
// model is a ZooModel<String, ?>, and egress is the controller.
try (GovernedPredictor<String> predictor = new GovernedPredictor<>(
        egress, model, model.getTranslator(), (inputs, outputs) -> outputs.getFirst().get(":, -1"))) {
    Intent intent = Intent.to("client").tenant("public").into(Destination.channel(socket));
    Outcome outcome = predictor.predict("She moved from Los Angeles to New", intent).release().join();
}
}
