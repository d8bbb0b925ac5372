import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import dev.holdgate.openai.*;

Egress egress;
String key;
Decoder decoder;
Engine engine;
interface Engine { int[] tokenize(List<Message> messages); void add(Generation generation, int[] prompt); }

void main() throws Exception {
OpenAiServer server = OpenAiServer.builder()
        .port(8080)
        .authenticator(Authenticator.ofKeys(Map.of(key, Intent.to("client").tenant("acme").label("tier", "free"))))
        .model("demo")
        .ready(egress::isReady)
        .chat((request, receiver) -> {
            int[] prompt = engine.tokenize(request.messages());
            if (prompt.length >= 8192) {
                throw ApiException.contextLengthExceeded(prompt.length, 8192);
            }
            Generation generation = decoder.open(request.intent(), request.sampling(), receiver);
            engine.add(generation, prompt);
            return new Answer(generation, prompt.length);
        })
        .start();
}
